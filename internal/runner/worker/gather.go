package worker

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// After minRush reads in a row that each waited less than rushWait, events are left to gather for gatherFor.
	minRush   = 100
	rushWait  = 2 * time.Millisecond
	gatherFor = 10 * time.Millisecond
	// minGathered is how many bytes make a pause worth another.
	minGathered = 1 << 10
	// fullPipe is the least that a pipe holds. After such a read, the writer may be waiting.
	fullPipe = 16 << 10
)

// gatherer reads a pipe of events, in bulk while they come in a rush, as from thousands of data sets. Waking for each
// one would cost more than its test. It is not for concurrent use.
type gatherer struct {
	// pipe is a descriptor that never blocks, and that Go's poller does not watch.
	pipe int
	// polled is a copy of it on which to wait. There is none during a pause, since the poller would wake for each write.
	polled *os.File
	// rush counts the quick reads in a row, and last is the size of the latest.
	rush, last int
	// midEvent means that the latest read ended within a long event, whose writer would have to wait out a pause.
	midEvent bool
}

// newGatherer makes a pipe, and returns both ends.
func newGatherer() (reader *gatherer, writer *os.File, err error) {
	// No process may start before the ends are marked.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	var ends [2]int
	if err := syscall.Pipe(ends[:]); err != nil {
		return nil, nil, os.NewSyscallError("pipe", err)
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	// This cannot fail on a new pipe.
	_ = syscall.SetNonblock(ends[0], true)
	return &gatherer{pipe: ends[0]}, os.NewFile(uintptr(ends[1]), "|1"), nil
}

func (g *gatherer) Read(buffer []byte) (n int, err error) {
	paused := g.rush >= minRush && g.last < fullPipe && !g.midEvent
	if paused {
		g.stopPolling()
		time.Sleep(gatherFor)
	}
	began := time.Now()
	g.last, err = g.await(buffer)
	g.rush, g.midEvent = g.rush+1, g.last > 0 && buffer[g.last-1] != '\n'
	// Slow tests keep no rush going, though their events are there after each pause.
	if time.Since(began) >= rushWait || (paused && g.last < minGathered) {
		g.rush = 0
	}
	return g.last, err
}

// await returns once there is something to read. It never blocks in a system call, since Go's runtime then
// wakes dozens of times to look at the thread.
func (g *gatherer) await(buffer []byte) (n int, err error) {
	if g.polled == nil {
		if n, err := unix.Read(g.pipe, buffer); n > 0 && err == nil {
			return n, nil
		}
		copied, err := unix.FcntlInt(uintptr(g.pipe), unix.F_DUPFD_CLOEXEC, 0)
		if err != nil {
			return 0, os.NewSyscallError("fcntl", err)
		}
		g.polled = os.NewFile(uintptr(copied), "|0")
	}
	return g.polled.Read(buffer)
}

func (g *gatherer) stopPolling() {
	if g.polled != nil {
		_ = g.polled.Close()
		g.polled = nil
	}
}

func (g *gatherer) Close() error {
	g.stopPolling()
	return unix.Close(g.pipe)
}
