package subprocess

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func shell(t *testing.T, script string, out io.Writer) Command {
	return Command{Path: "/bin/sh", Args: []string{"-c", script}, Dir: t.TempDir(), Env: os.Environ(), Stdout: out}
}

func TestExitCodesAndOutput(t *testing.T) {
	for script, want := range map[string]int{"echo a; echo b >&2; exit 3": 3, "echo a; echo b; kill -TERM $$": 143, "echo a; cat; echo b": 0} {
		out := Capture{Limit: 100}
		if code, err := shell(t, script, &out).Run(t.Context()); err != nil || code != want || out.String() != "a\nb\n" {
			t.Errorf("%s gave %d, %v and %q", script, code, err, out.String())
		}
	}
}

// The child holds a pipe open, so reading it ends only when the child has.
func TestNoChildOutlivesTheProgram(t *testing.T) {
	for script, want := range map[string]error{"": nil, "wait": context.DeadlineExceeded} {
		command := shell(t, "exec 3>pipe; sleep 600 & "+script, io.Discard)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		pipe := filepath.Join(command.Dir, "pipe")
		if err := syscall.Mkfifo(pipe, 0o600); err != nil {
			t.Fatal(err)
		}
		closed := make(chan error)
		go func() {
			_, err := os.ReadFile(pipe)
			closed <- err
		}()
		if _, err := command.Run(ctx); !errors.Is(err, want) {
			t.Errorf("%q gave %v, want %v", script, err, want)
		}
		if err := <-closed; err != nil {
			t.Fatal(err)
		}
	}
}

func TestCaptureKeepsBothEnds(t *testing.T) {
	c := Capture{Limit: 8}
	for _, piece := range []string{"ab", "cdef", strings.Repeat("-", 100), "wx", "yz"} {
		_, _ = c.Write([]byte(piece))
	}
	if want := "abcd\n… [102 bytes cut] …\nwxyz"; c.String() != want || !c.IsCut() {
		t.Errorf("got %q, want %q", c.String(), want)
	}
}

// lateWriter lets the program go on, and then takes longer over its first write than Run waits for output.
type lateWriter struct {
	Capture
	gate string
}

func (w *lateWriter) Write(text []byte) (int, error) {
	if w.total == 0 {
		if err := os.WriteFile(w.gate, []byte("\n"), 0o600); err != nil {
			return 0, err
		}
		time.Sleep(4 * drainWait)
	}
	return w.Capture.Write(text)
}

func TestSlowDestinationGetsAllOutput(t *testing.T) {
	out := lateWriter{Capture: Capture{Limit: 100}}
	command := shell(t, "echo first; read -r _ <gate; echo last", &out)
	out.gate = filepath.Join(command.Dir, "gate")
	if err := syscall.Mkfifo(out.gate, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := command.Run(t.Context()); err != nil || out.String() != "first\nlast\n" {
		t.Errorf("got %q and %v", out.String(), err)
	}
}
