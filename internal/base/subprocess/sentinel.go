package subprocess

import (
	"io"
	"os"
	"os/exec"
	"syscall"
)

// A sentinel is a shell that runs a script if this process ends first, even under kill -9.
// It waits for its input to close, and leads a process group of its own.
type sentinel struct {
	shell    *exec.Cmd
	lifeline io.Closer
}

func startSentinel(script string, args ...string) (sentinel, error) {
	shell := exec.Command("/bin/sh", append([]string{"-c", "trap '' HUP INT TERM; read -r _; " + script, "sh"}, args...)...)
	shell.Dir, shell.Env, shell.SysProcAttr = "/", []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}, &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := shell.StdinPipe()
	if err == nil {
		err = shell.Start()
	}
	return sentinel{shell, lifeline}, err
}

// dismiss kills the sentinel's group, so the script never runs.
func (s sentinel) dismiss() {
	_ = syscall.Kill(-s.shell.Process.Pid, syscall.SIGKILL)
	_, _ = s.lifeline.Close(), s.shell.Wait()
}
