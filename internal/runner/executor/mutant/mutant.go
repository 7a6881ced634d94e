// Package mutant runs tests on text that stands in for one of the project's files: an instrumented
// copy in a control job, and a mutant in a mutant job. The file on disk is never touched.
//
// A kill counts only if it repeats, and the same tests, in the same company, pass without the mutant.
package mutant

import (
	"context"
	"path/filepath"
	"slices"

	"probe/internal/project/tree"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor/fork"
	"probe/internal/runner/executor/preload"
)

// Executor does one slot's jobs of mutation testing.
type Executor struct {
	server   *preload.Server
	baseline *baseline
}

// NewExecutor returns one whose forks come from the slot's fork server.
func NewExecutor(server *preload.Server) *Executor { return &Executor{server: server} }

// baseline is what one call has shown of the tests without a mutant.
type baseline struct {
	run string
	// passes says of each choice of tests whether it passed.
	passes map[tree.Hash]bool
	// changes has the files that the tests write or delete, which a mutant may too.
	changes map[string]bool
	// attempts has the ways in which they start programs and reach services, which a mutant may too.
	attempts knownAttempts
	// flaky has the units with a failure that did not repeat.
	flaky map[string]bool
}

func newBaseline(run string) *baseline {
	return &baseline{run: run, passes: map[tree.Hash]bool{}, changes: map[string]bool{}, flaky: map[string]bool{}}
}

// takeSteady takes other runners' word that those choices of tests pass, unless this one has seen otherwise.
func (b *baseline) takeSteady(keys []string) {
	for _, key := range keys {
		if _, known := b.passes[tree.Hash(key)]; !known {
			b.passes[tree.Hash(key)] = true
		}
	}
}

// Mutant runs a mutant's rounds of tests until one decides its fate.
func (e *Executor) Mutant(ctx context.Context, launcher fork.Launcher, job task.Mutant, sink task.Sink) error {
	if e.baseline == nil || e.baseline.run != job.Source.Run {
		e.baseline = newBaseline(job.Source.Run)
	}
	e.baseline.takeSteady(job.Steady)
	rewritten := rewrites{project: launcher.Project, folder: filepath.Join(filepath.Dir(launcher.Worker.Scratch()), "rewrites"), files: job.PutsBack}
	substituter := newSubstituter(launcher, e.server, job.Setup)
	substitute := func(ctx context.Context, source *task.Source, units []task.Unit) (s substitution, err error) {
		err = rewritten.around(func() error {
			s, err = substituter.run(ctx, source, units)
			return err
		})
		return s, err
	}
	t := trial{
		substitute: substitute, baseline: e.baseline, source: job.Source, original: job.Original,
		result: task.Tried{Outcome: task.Uncovered, Inputs: []string{}},
	}
	if _, err := t.runRounds(ctx, job.Rounds); err != nil {
		return err
	}
	slices.Sort(t.result.Inputs)
	t.result.Inputs = slices.Compact(t.result.Inputs)
	t.result.Steady = t.steady
	return sink.Result(t.result)
}
