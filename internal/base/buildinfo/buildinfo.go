// Package buildinfo identifies the installed Probe and finds its binaries.
package buildinfo

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"probe/internal/base/environ"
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
	return Of(self, os.Environ()), nil
}

// Of describes the install of a probe-coord, as a caller with that environment has it.
func Of(coordinator string, env environ.Env) Install {
	beside := env.LookPath(filepath.Join(filepath.Dir(coordinator), "probe-runner"), "/")
	install := Install{Coordinator: coordinator, Runner: beside, ID: version}
	if beside == "" {
		// A relative entry of PATH would run a program of the project's.
		absolute := slices.DeleteFunc(filepath.SplitList(env.Get("PATH")), func(folder string) bool { return !filepath.IsAbs(folder) })
		install.Runner = environ.Env{"PATH=" + strings.Join(absolute, ":")}.LookPath("probe-runner", "/")
	}
	for _, binary := range []string{install.Coordinator, install.Runner} {
		if info, err := os.Stat(binary); err == nil {
			install.ID += fmt.Sprintf(" %d:%d", info.Size(), info.ModTime().UnixNano())
		}
	}
	return install
}

// CheckRunner says what to do when probe-runner is missing.
func (i Install) CheckRunner() error {
	if i.Runner != "" {
		return nil
	}
	return fault.New(fault.NoProbeRunner, "probe-runner is not beside %s or on PATH. Install all three binaries, as `make install` does.", i.Coordinator)
}
