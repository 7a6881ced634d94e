package subprocess

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
	"time"
)

const (
	// drainWait bounds the wait for output that a process outside the group holds open.
	drainWait = 200 * time.Millisecond
	// maxPipeBytes is the most that a pipe holds.
	maxPipeBytes = 1 << 20
)

// copier passes pipes on to writers.
type copier struct {
	readEnds, writeEnds []*os.File
	copying             sync.WaitGroup
}

func (c *copier) pipeTo(destination io.Writer) (*os.File, error) {
	read, write, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	c.readEnds, c.writeEnds = append(c.readEnds, read), append(c.writeEnds, write)
	c.copying.Go(func() {
		if _, err := io.Copy(destination, read); errors.Is(err, os.ErrDeadlineExceeded) {
			// A slow destination or a busy machine must not cost the end of the output.
			_, _ = destination.Write(unread(read))
		} else if err != nil {
			// A destination that fails must not leave the program blocked.
			_, _ = io.Copy(io.Discard, read)
		}
	})
	return write, nil
}

func (c *copier) finish() {
	for i, write := range c.writeEnds {
		_, _ = write.Close(), c.readEnds[i].SetReadDeadline(time.Now().Add(drainWait))
	}
	c.copying.Wait()
	for _, read := range c.readEnds {
		_ = read.Close()
	}
}

// unread returns what the pipe holds now, without waiting. A read that is past its deadline fails even then.
func unread(pipe *os.File) []byte {
	raw, err := pipe.SyscallConn()
	if err != nil {
		return nil
	}
	held, size := make([]byte, maxPipeBytes), 0
	_ = raw.Control(func(fd uintptr) { size, _ = syscall.Read(int(fd), held) })
	return held[:max(size, 0)]
}
