package worker

import (
	"os"
	"os/exec"
)

// Console is a caller's own input and output.
type Console struct{ In, Out, Err *os.File }

// attach keeps the process in the caller's process group, since only that may read the terminal.
func (c *Console) attach(cmd *exec.Cmd) {
	if c != nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr.Setpgid = c.In, c.Out, c.Err, false
	}
}
