package worker

import "syscall"

// ownGroup starts a process in a group of its own. A forking parent notices by itself that the
// runner has died, and ends its child first; any other process must die with the runner.
func ownGroup(dieWithRunner bool) *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Setpgid: true}
	if dieWithRunner {
		attributes.Pdeathsig = syscall.SIGKILL
	}
	return attributes
}
