package subprocess

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// Group is a process group that ends with this process, even under kill -9. Its leader is a shell
// that waits for its input to close, and then kills the group.
type Group struct {
	leader   *exec.Cmd
	lifeline io.Closer
}

// NewGroup starts an empty group. It must be ended.
func NewGroup() (*Group, error) {
	leader := exec.Command("/bin/sh", "-c", "trap '' HUP INT TERM; read -r _; kill -9 0")
	leader.Dir, leader.Env, leader.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := leader.StdinPipe()
	if err == nil {
		err = leader.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start a process group: %w", err)
	}
	return &Group{leader, lifeline}, nil
}

// Add has a command start in the group.
func (g *Group) Add(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.leader.Process.Pid}
}

// End kills all that is in the group.
func (g *Group) End() {
	_ = syscall.Kill(-g.leader.Process.Pid, syscall.SIGKILL)
	_, _ = g.lifeline.Close(), g.leader.Wait()
}
