//go:build !linux

package worker

import "syscall"

// ownGroup starts a process in a group of its own. Only Linux can tie its life to the runner's.
func ownGroup(bool) *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
