package worker

import (
	"io"
	"os"
	"syscall"
	"time"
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

// gatherer reads events in bulk while they come in a rush, as from thousands of data sets. Waking for each
// one would cost more than its test.
type gatherer struct {
	pipe io.Reader
	// rush counts the quick reads in a row, and last is the size of the latest.
	rush, last int
}

func (g *gatherer) Read(buffer []byte) (n int, err error) {
	paused := g.rush >= minRush && g.last < fullPipe
	if paused {
		time.Sleep(gatherFor)
	}
	began := time.Now()
	g.last, err = g.pipe.Read(buffer)
	g.rush++
	// Slow tests keep no rush going, though their events are there after each pause.
	if time.Since(began) >= rushWait || (paused && g.last < minGathered) {
		g.rush = 0
	}
	return g.last, err
}

// unpolledPipe is a pipe that Go's poller does not watch. The poller would wake for each write, even while nobody reads.
func unpolledPipe() (reader, writer *os.File, err error) {
	// No process may start before the ends are marked.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	var ends [2]int
	if err := syscall.Pipe(ends[:]); err != nil {
		return nil, nil, os.NewSyscallError("pipe", err)
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	return os.NewFile(uintptr(ends[0]), "|0"), os.NewFile(uintptr(ends[1]), "|1"), nil
}
