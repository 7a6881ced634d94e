package subprocess

import (
	"fmt"
	"os/exec"
	"syscall"
)

// Group is a process group that ends with this process, even under kill -9.
type Group struct{ leader sentinel }

// NewGroup starts an empty group. It must be ended.
func NewGroup() (*Group, error) {
	leader, err := startSentinel("kill -9 0")
	if err != nil {
		return nil, fmt.Errorf("start a process group: %w", err)
	}
	return &Group{leader}, nil
}

// Add has a command start in the group.
func (g *Group) Add(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.leader.shell.Process.Pid}
}

// End kills all that is in the group.
func (g *Group) End() { g.leader.dismiss() }
