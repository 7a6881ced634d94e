package registry

import (
	"probe/internal/project"
	"probe/internal/suite"
)

// Debugging returns a host that runs tests in the foreground. It has no coordinator, and needs no Stop.
func Debugging(p project.Project, open suite.Foreground) *Host {
	return &Host{runTests: suite.NewDebugger(p, open).Run}
}

// Debugs reports whether the call must run in the caller's own process.
func (in rerunInput) Debugs() bool { return in.Debug }
