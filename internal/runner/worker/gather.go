package worker

import (
	"bytes"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// Events are left to gather for gatherFor once they are minRush ahead of a pace of one in each rushPace.
	minRush   = 100
	rushPace  = time.Millisecond
	gatherFor = 10 * time.Millisecond
	// maxRush lets a rush outlast the gaps in which a busy machine does not run PHP, and no more.
	maxRush = 2 * minRush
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
	// caughtUp is when a steady pace would have reached the events so far.
	caughtUp time.Time
	// last is the size of the latest read.
	last int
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
	if g.inRush(time.Now()) && g.last < fullPipe && !g.midEvent {
		g.stopPolling()
		time.Sleep(gatherFor)
	}
	g.last, err = g.await(buffer)
	g.midEvent = g.last > 0 && buffer[g.last-1] != '\n'
	g.count(bytes.Count(buffer[:g.last], []byte("}\n")), time.Now())
	return g.last, err
}

func (g *gatherer) count(events int, now time.Time) {
	ahead := max(0, g.caughtUp.Sub(now)) + time.Duration(events)*rushPace
	g.caughtUp = now.Add(min(ahead, maxRush*rushPace))
}

func (g *gatherer) inRush(now time.Time) bool { return g.caughtUp.Sub(now) >= minRush*rushPace }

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
