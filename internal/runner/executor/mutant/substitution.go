package mutant

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"probe/internal/base/bounded"
	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor/event"
	"probe/internal/runner/executor/fork"
	"probe/internal/runner/executor/preload"
	"probe/internal/runner/executor/spelling"
	"probe/internal/runner/executor/tests"
	"probe/results"
)

// substitution is one fork of tests on a source, and what became of the source in it.
type substitution struct {
	tests.Attempt
	// served means that the fork loaded the source, and servedElsewhere that another process did, such as an isolated test's.
	served, servedElsewhere bool
	// invalid means that the source does not compile.
	invalid bool
	// inputs has the project's own scripts and views that were loaded. It is nil if they are not known.
	inputs []string
	// changed has the files that an unguarded source changed, and attempts the programs and services that it reached.
	changed, attempts []string
	// refused is the first thing that a guarded source was kept from, such as "start rm".
	refused string
}

func (s substitution) loaded() bool { return s.served || s.servedElsewhere }

// redUnit is the place of the unit that failed, or -1. A fault of no file belongs to all, and is put to the last that was begun.
func (s substitution) redUnit() int {
	red := -1
	for i, report := range s.Reports {
		if tests.HasOwnFault(report) {
			return i
		}
		if report.Red() && (red < 0 || tests.CountFinished(report.Tests) > 0) {
			red = i
		}
	}
	return red
}

// substituter runs one job's tests on sources.
type substituter struct {
	launcher fork.Launcher
	server   *preload.Server
	setup    task.Setup
}

func newSubstituter(launcher fork.Launcher, server *preload.Server, setup task.Setup) substituter {
	// Progress is of no use where tests are meant to fail.
	launcher.Progress = func(task.Progress) {}
	return substituter{launcher: launcher, server: server, setup: setup}
}

// run runs units on a source, and a mutant only until a test fails. If the project's own file gets
// in by its path, run sets the source's ByPath and starts again.
func (r substituter) run(ctx context.Context, source *task.Source, units []task.Unit) (substitution, error) {
	setup := r.setup
	setup.Source, setup.Args = source, nil
	if source.ShapesViews {
		setup.Views = string(tree.Sum(setup.Views, string(source.Text), units[0].ID))
	}
	attempt, err := r.try(ctx, setup, units)
	if err == nil && !source.ByPath && bypassed(attempt) {
		source.ByPath = true
		attempt, err = r.try(ctx, setup, units)
	}
	if err != nil {
		return substitution{}, err
	}
	s := r.read(attempt)

	// A stopOn… option of the project's may have ended a fork in which nothing failed.
	for i := 0; i < len(units) && err == nil && s.redUnit() < 0; i++ {
		if !tests.Complete(units[i], s.Reports[i]) {
			s.Reports[i], err = tests.NewRunner(r.launcher).Alone(ctx, setup, units[i])
			s.servedElsewhere, s.inputs = true, nil
		}
	}
	return s, err
}

func bypassed(attempt tests.Attempt) bool {
	end, _ := fork.Last[event.Substituted](attempt.Transcript)
	return end.Bypassed
}

// try does without the fork server for a file that is loaded by its path, which may happen before any test.
func (r substituter) try(ctx context.Context, setup task.Setup, units []task.Unit) (tests.Attempt, error) {
	if setup.Source.ByPath || setup.Source.NoPreload {
		return tests.NewRunner(r.launcher).Try(ctx, setup, units)
	}
	// The coordinator finds out if the project changes, so no input needs watching.
	acceptAny := func(*fork.Transcript, spelling.Classes) *fork.Inputs { return &fork.Inputs{} }
	launcher, err := r.server.Launcher(ctx, r.launcher, setup, setup.Source.ForkServer, acceptAny)
	if err != nil {
		return tests.Attempt{}, err
	}
	attempt, err := tests.NewRunner(launcher).Try(ctx, setup, units)
	if err != nil || !attempt.Exit.FromPoint || slices.ContainsFunc(attempt.Reports, results.Report.Red) {
		return attempt, err
	}
	// The tests may have passed only because a misspelt class was there already. No later server mends that in the project's own code.
	end, _ := fork.Last[event.Substituted](attempt.Transcript)
	setup.Source.NoPreload = r.server.MayBeMisspeltBy(end.Inputs)
	if r.server.Doubts(attempt.Transcript, launcher, setup) || setup.Source.NoPreload {
		return tests.NewRunner(r.launcher).Try(ctx, setup, units)
	}
	return attempt, nil
}

// read gathers what the fork said of its source, in events and in the scratch folder. Other processes
// than the fork can only leave notes there, and a note that is missing has nothing to say.
func (r substituter) read(attempt tests.Attempt) substitution {
	s := substitution{Attempt: attempt}
	_, s.served = fork.Last[event.Served](attempt.Transcript)
	_, s.invalid = fork.Last[event.Invalid](attempt.Transcript)
	if end, found := fork.Last[event.Substituted](attempt.Transcript); found {
		s.inputs = []string{}
		for _, path := range end.Inputs {
			path = strings.TrimPrefix(filepath.Clean(path), r.launcher.Project.Root+"/")
			if !project.Under(path, r.setup.Vendor) {
				s.inputs = append(s.inputs, path)
			}
		}
	}

	scratch := r.launcher.Worker.Scratch()
	_, err := os.Stat(filepath.Join(scratch, "substitute.served"))
	s.servedElsewhere = err == nil
	s.changed, s.attempts = readList(filepath.Join(scratch, "guard.changed")), readList(filepath.Join(scratch, "guard.attempts"))
	refused, _ := bounded.Generated.ReadFile(filepath.Join(scratch, "guard.refused"))
	s.refused = string(refused)
	return s
}

// readList reads a note whose items each end in a zero byte.
func readList(path string) []string {
	text, _ := bounded.Generated.ReadFile(path)
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == 0 })
}
