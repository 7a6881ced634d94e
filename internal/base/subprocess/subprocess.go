// Package subprocess runs other people's programs.
//
// Each gets a process group of its own, and nothing in that group outlives the program, its time limit or Probe.
package subprocess

import (
	"context"
	"io"
	"os/exec"
	"syscall"

	"probe/internal/base/environ"
)

// Command is a program to run. It has no input.
type Command struct {
	Path string
	Args []string
	Dir  string
	Env  environ.Env
	// Stderr is nil to have both in Stdout, in the order of writing.
	Stdout, Stderr io.Writer
}

// Run returns the exit code, which is 128 plus the signal's number if one ended the program.
func (c Command) Run(ctx context.Context) (int, error) {
	group, err := NewGroup()
	if err != nil {
		return 0, err
	}
	var output copier
	defer output.finish()
	defer group.End()

	cmd := exec.Command(c.Path, c.Args...)
	cmd.Dir, cmd.Env = c.Dir, c.Env.With("PWD="+c.Dir)
	group.Add(cmd)
	cmd.Stdout, err = output.pipeTo(c.Stdout)
	cmd.Stderr = cmd.Stdout
	if err == nil && c.Stderr != nil {
		cmd.Stderr, err = output.pipeTo(c.Stderr)
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return 0, err
	}
	// The program itself may have left the group.
	stop := context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })
	err = cmd.Wait()
	// One that leads a group of its own, as `timeout` does, may have left children there.
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	if !stop() {
		return 0, context.Cause(ctx)
	}
	if cmd.ProcessState == nil {
		return 0, err
	}
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}
