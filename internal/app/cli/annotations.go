package cli

import (
	"fmt"
	"path/filepath"

	"probe/internal/app/term/annotate"
	"probe/internal/project"
	"probe/internal/suite"
	"probe/internal/tool/lastrun"
	"probe/results"
)

// annotate repeats a run's failures for GitHub Actions. That reads commands from stderr too, so stdout stays one object.
func (in *invocation) annotate(result results.Result) {
	if in.env.Get("GITHUB_ACTIONS") != "true" || (in.command != suite.Name && in.command != "merge") {
		return
	}
	failures := result.Failures
	cwd, _ := in.getwd()
	p, err := project.Find(in.project, cwd, in.env)
	// Only the stored run has each failure's place.
	if err == nil && result.Run != "" {
		if record, err := lastrun.In(p.Home, "").Get(result.Run); err == nil {
			failures = record.Failures
		}
	}
	workspace := p.Root
	if resolved, err := filepath.EvalSymlinks(in.env.Get("GITHUB_WORKSPACE")); err == nil && filepath.IsAbs(resolved) {
		workspace = resolved
	}
	for _, line := range annotate.Lines(failures, p.Root, workspace) {
		fmt.Fprintln(in.stderr, line)
	}
}
