// Package buildinfo identifies the installed Probe and finds its two binaries.
package buildinfo

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"probe/internal/base/fault"
)

// version is set by the linker.
var version = "dev"

// Version is the release's name.
func Version() string { return version }

// Install is the pair of binaries that serve a call.
type Install struct {
	Coordinator string
	// Runner is empty when probe-runner is neither beside probe-coord nor on PATH.
	Runner string
	// ID changes when either binary is replaced, whatever version it claims.
	ID string
}

// Current describes the install that the running probe-coord belongs to.
func Current() (Install, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return Install{}, fmt.Errorf("find the probe-coord binary: %w", err)
	}
	install := Install{Coordinator: self, ID: version}
	for _, candidate := range []string{filepath.Join(filepath.Dir(self), "probe-runner"), "probe-runner"} {
		install.Runner, err = exec.LookPath(candidate)
		if err == nil {
			break
		}
		install.Runner = ""
	}
	for _, binary := range []string{install.Coordinator, install.Runner} {
		if info, err := os.Stat(binary); err == nil {
			install.ID += fmt.Sprintf(" %d:%d", info.Size(), info.ModTime().UnixNano())
		}
	}
	return install, nil
}

// CheckRunner says what to do when probe-runner is missing.
func (i Install) CheckRunner() error {
	if i.Runner != "" {
		return nil
	}
	return fault.New(fault.NoProbeRunner, "probe-runner is not beside %s or on PATH. Install both binaries, as `make install` does.", i.Coordinator)
}
