package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"probe/internal/base/fault"
	"probe/internal/tool"
	"probe/internal/tool/lastrun"
	"probe/internal/tools/pipeline/fingerprint"
)

// Service has what the pipeline tools need of their host.
type Service struct {
	// Tools gives those that a step may be.
	Tools func() tool.Registry
	// Fingerprints is nil in a process that makes one call.
	Fingerprints *fingerprint.Taker
}

// walker is one call on one pipeline.
type walker struct {
	Service
	Pipeline
	runStore
	ctx  context.Context
	call *tool.Call
}

func (s Service) walker(ctx context.Context, call *tool.Call, name string) (*walker, error) {
	pipelines, err := s.declared(call)
	if err != nil {
		return nil, err
	}
	p, err := choose(pipelines, name)
	return s.walkerOf(ctx, call, p), err
}

func (s Service) walkerOf(ctx context.Context, call *tool.Call, p Pipeline) *walker {
	s.Fingerprints = cmp.Or(s.Fingerprints, fingerprint.NewTaker(call.Project))
	return &walker{Service: s, Pipeline: p, runStore: runStore{call.Project, p.Name}, ctx: ctx, call: call}
}

func (w *walker) now() (fingerprint.State, error) { return w.Fingerprints.Take(w.ctx, w.call.Env) }

// waitForTurn is the wait function for runStore.lock.
func (w *walker) waitForTurn() func() error {
	return sync.OnceValue(func() error {
		w.call.Report(tool.Progress{Phase: "Waiting for another caller's step"})
		return nil
	})
}

// relay passes on a tool's count of tests, under its step's heading. It is nil if nobody is watching.
func (w *walker) relay(heading string) func(tool.Progress) {
	if w.call.Watcher == nil {
		return nil
	}
	return func(news tool.Progress) {
		if news.Total > 0 {
			w.call.Report(tool.Progress{Phase: fmt.Sprintf("%s: %d of %d, %d failed", heading, news.Done, news.Total, news.Failed)})
		}
	}
}

// refuseUnreachableSteps is an error if the scope has a step that could never run.
func (w *walker) refuseUnreachableSteps(only string) error {
	if unreachableSteps := w.unreachableSteps(only); len(unreachableSteps) > 0 {
		return fault.New(fault.Config, "%s", unreachableSteps[0])
	}
	return nil
}

// open stores a new run.
func (w *walker) open(only string, now fingerprint.State) (*Run, error) {
	run := &Run{ID: "r-" + lastrun.NewID(), Pipeline: w.Name, Only: only, Digest: w.digest(), Coverage: covered, Tree: now.Tree, Commit: now.Commit, Opened: time.Now().UTC(), Steps: []Entry{}}
	if w.unknownTag(only) != "" {
		run.Coverage = uncovered
	}
	for _, step := range w.scoped(only) {
		run.Steps = append(run.Steps, entryOf(step))
	}
	return run, w.save(run)
}

// advance resolves the position at the cursor. The caller holds the lock. After an error the run reads as interrupted.
func (w *walker) advance(run *Run, summary string) error {
	from, to := run.cursor()
	before, err := w.now()
	if err != nil {
		return err
	}
	attempts, verdicts := make([]attempt, to-from), make([]Entry, to-from)
	var names []string
	for i := range attempts {
		step, _ := w.step(run.Steps[from+i].ID)
		attempts[i], verdicts[i], names = attempt{Step: step, call: w.call, tools: w.Tools()}, entryOf(step), append(names, step.ID)
		verdicts[i].Summary = summary
		if step.Kind != Skill || step.Proof != "" {
			verdicts[i].Log = strings.TrimPrefix(logPath(w.project, run.ID, step.ID), w.project.Root+"/")
		}
	}
	heading := run.position() + " " + strings.Join(names, ", ")
	w.call.Report(tool.Progress{Phase: heading})
	if len(attempts) == 1 {
		attempts[0].watcher = w.relay(heading)
	}
	copy(run.Steps[from:], verdicts)
	run.Working, run.interrupted = true, false
	if err := w.save(run); err != nil {
		return err
	}

	errs := make([]error, len(attempts))
	var running sync.WaitGroup
	for i, a := range attempts {
		verdicts[i].Verdict = Acknowledged
		if verdicts[i].Log != "" {
			running.Go(func() { errs[i] = a.perform(w.ctx, &verdicts[i]) })
		}
	}
	running.Wait()
	after, err := w.now()
	err = cmp.Or(append(errs, err)...)
	if err != nil {
		return err
	}
	// A skill's work is done before it is reported.
	if first := attempts[0]; first.Kind == Skill && first.Mutating {
		before.Tree = run.Tree
	}
	run.resolve(from, verdicts, before.Tree, after.Tree)
	return w.save(run)
}

// errMovedOn means that another caller resolved a position while this one waited for its turn.
var errMovedOn = errors.New("the run has moved on")

// turn calls act on the open run, under the lock. A caller who had to wait for another's step gets that one's outcome in its place.
func (w *walker) turn(id string, act func(*Run) error) (run *Run, err error) {
	seen, err := w.current(w.read)
	if err != nil || seen == nil {
		return nil, cmp.Or(err, noRun(w.Pipeline))
	}
	lock, err := w.lock(w.ctx, w.waitForTurn())
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	run, err = w.current(w.held)
	switch {
	case err != nil || run == nil:
		return nil, cmp.Or(err, noRun(w.Pipeline))
	case run.ID != cmp.Or(id, seen.ID):
		return nil, fault.New(fault.NoRun, "The run %s is not the open one, which is %s. Call open_run.", cmp.Or(id, seen.ID), run.ID)
	case run.Resolutions != seen.Resolutions:
		return run, errMovedOn
	case run.Digest != w.digest() || slices.ContainsFunc(run.Steps, func(e Entry) bool { _, known := w.step(e.ID); return !known }):
		return nil, fault.New(fault.DeclarationChanged, "The pipeline is declared otherwise than when this run was opened. Call open_run for a new one.")
	}
	if err := w.refuseUnreachableSteps(run.Only); err != nil {
		return nil, err
	}
	return run, act(run)
}
