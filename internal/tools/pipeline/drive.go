package pipeline

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"probe/internal/base/display"
	"probe/internal/base/fault"
	"probe/internal/tool"
	"probe/results"
)

const maxSummaryLength = 4000

// ScopeInput is the arguments of open_run, `pipeline run` and the prompt.
type ScopeInput struct {
	Pipeline string `json:"pipeline,omitempty" argument:"NAME" help:"the pipeline's 'NAME', which is needed if there are several"`
	Only     string `json:"only,omitempty" help:"take only the steps with this 'TAG', and those with none"`
}

// StepInput is the arguments of next_step and pipeline_status.
type StepInput struct {
	Pipeline string `json:"pipeline,omitempty" argument:"NAME" help:"the pipeline's 'NAME', which is needed if there are several"`
	Run      string `json:"run,omitempty" help:"refuse unless the open run has this 'ID'"`
}

// ReportInput is the arguments of report_step.
type ReportInput struct {
	Summary  string `json:"summary,omitempty" help:"what you did and found, as 'TEXT'"`
	Pipeline string `json:"pipeline,omitempty" argument:"NAME" help:"the pipeline's 'NAME', which is needed if there are several"`
	Run      string `json:"run,omitempty" help:"refuse unless the open run has this 'ID'"`
	Step     string `json:"step,omitempty" help:"refuse unless the cursor is at the step with this 'ID'"`
}

var errWorking = errors.New("a step is running")

// OpenRun hands back the open run while nothing has moved, and else a new one.
func (s Service) OpenRun(ctx context.Context, call *tool.Call, in ScopeInput) (results.Result, error) {
	w, err := s.walker(ctx, call, in.Pipeline)
	if err != nil {
		return results.Result{}, err
	}
	if err := w.refuseUnreachableSteps(in.Only); err != nil {
		return results.Result{}, err
	}
	var run *Run
	lock, err := w.lock(ctx, func() (err error) {
		run, err = w.current(w.read)
		if err == nil && run != nil && run.Working {
			return errWorking
		}
		return err
	})
	switch {
	case errors.Is(err, errWorking) && run.Only != in.Only:
		return results.Result{}, fault.New(fault.Busy, "A step of the run %s, which has another scope, is running. next_step waits for it.", run.ID)
	case errors.Is(err, errWorking):
		return w.answer(run, opening)
	case err != nil:
		return results.Result{}, err
	}
	defer lock.Release()
	run, err = w.reopen(in.Only)
	if err != nil {
		return results.Result{}, err
	}
	return w.answer(run, opening)
}

func (w *walker) reopen(only string) (*Run, error) {
	now, err := w.now()
	run, readErr := w.current(w.held)
	switch {
	case err != nil || readErr != nil:
		return nil, cmp.Or(err, readErr)
	case run == nil || run.Working || run.Only != only || run.Tree != now.Tree || run.Commit != now.Commit || run.staleness(now.Tree, w.digest()) != "":
		return w.open(only, now)
	case withVerdict(run.Steps, Skipped) == nil:
		return run, nil
	}
	// An agent goes on where a person's walk left the skills out.
	for i, e := range run.Steps {
		if e.Verdict == Skipped {
			run.Steps[i].Verdict = ""
		}
	}
	return run, w.save(run)
}

// NextStep resolves the position at the cursor, unless that is the agent's to do.
func (s Service) NextStep(ctx context.Context, call *tool.Call, in StepInput) (results.Result, error) {
	w, err := s.walker(ctx, call, in.Pipeline)
	if err != nil {
		return results.Result{}, err
	}
	on := standing
	run, err := w.turn(in.Run, func(run *Run) error {
		if here := run.atCursor(); len(here) == 0 || here[0].Kind == Skill {
			return nil
		}
		on = resolving
		return w.advance(run, "")
	})
	if errors.Is(err, errMovedOn) {
		return w.answer(run, resolving)
	} else if err != nil {
		return results.Result{}, err
	}
	return w.answer(run, on)
}

// ReportStep acknowledges the skill step at the cursor, or runs its proof.
func (s Service) ReportStep(ctx context.Context, call *tool.Call, in ReportInput) (results.Result, error) {
	w, err := s.walker(ctx, call, in.Pipeline)
	if err != nil {
		return results.Result{}, err
	}
	run, err := w.turn(in.Run, func(run *Run) error {
		switch here := run.atCursor(); {
		case len(here) == 0 || here[0].Kind != Skill:
			return fault.New(fault.NotAwaiting, "The run is %s, and awaits no skill. Only Probe resolves the other steps: call next_step.", run.state())
		case in.Step != "" && in.Step != here[0].ID:
			return fault.New(fault.NotAwaiting, "The run awaits %s, and not %s.", here[0].ID, in.Step)
		case strings.TrimSpace(in.Summary) == "":
			return fault.New(fault.Usage, "report_step needs a summary of what was done.")
		}
		return w.advance(run, display.Cut(display.Printable(in.Summary), maxSummaryLength))
	})
	if errors.Is(err, errMovedOn) {
		err = fault.New(fault.NotAwaiting, "Another caller resolved a step meanwhile, so this report was not taken. pipeline_status says where the run is.")
	}
	if err != nil {
		return results.Result{}, err
	}
	return w.answer(run, resolving)
}

// Status runs nothing, and waits for nobody.
func (s Service) Status(ctx context.Context, call *tool.Call, in StepInput) (results.Result, error) {
	w, err := s.walker(ctx, call, in.Pipeline)
	if err != nil {
		return results.Result{}, err
	}
	run, err := w.current(w.read)
	if err != nil || run == nil || in.Run != "" && in.Run != run.ID {
		return results.Result{}, cmp.Or(err, noRun(w.Pipeline))
	}
	return w.answer(run, surveying)
}

// Walk answers `pipeline run`: a new run, up to the first position that holds, without the skills.
func (s Service) Walk(ctx context.Context, call *tool.Call, in ScopeInput) (results.Result, error) {
	w, err := s.walker(ctx, call, in.Pipeline)
	if err != nil {
		return results.Result{}, err
	}
	if err := w.refuseUnreachableSteps(in.Only); err != nil {
		return results.Result{}, err
	}
	lock, err := w.lock(ctx, w.waitForTurn())
	if err != nil {
		return results.Result{}, err
	}
	defer lock.Release()
	run, err := w.walkAll(in.Only)
	if err != nil {
		return results.Result{}, err
	}
	return w.answer(run, walking)
}

func (w *walker) walkAll(only string) (*Run, error) {
	if !slices.ContainsFunc(w.scoped(only), func(s Step) bool { return s.Kind != Skill }) && w.unknownTag(only) == "" {
		return nil, fault.New(fault.NothingChecked, "Every step of %s in this scope is a skill, which only an agent can do. Have one call open_run.", w.Name)
	}
	now, err := w.now()
	if err != nil {
		return nil, err
	}
	run, err := w.open(only, now)
	for err == nil && (run.state() == Open || run.state() == Awaiting) {
		err = w.skipOrAdvance(run)
	}
	return run, err
}

func (w *walker) skipOrAdvance(run *Run) error {
	if run.state() == Open {
		return w.advance(run, "")
	}
	run.atCursor()[0].Verdict = Skipped
	return w.save(run)
}
