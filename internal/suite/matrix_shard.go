package suite

import (
	"context"
	"slices"
	"time"

	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/record"
	"probe/internal/suite/matrix"
	"probe/internal/tool"
	"probe/results"
)

// ShardInput says which shard of which plan to run.
type ShardInput struct {
	Plan, Out string
	Shard     int
	// Slots is nil for the default.
	Slots *int
}

// RunShard runs one shard with the caller's own PHP and environment, on the slots that open gives,
// and writes its file. It never opens the store: all that it learns is in that file.
func RunShard(ctx context.Context, call *tool.Call, in ShardInput, open func(task.Caller, int) dispatch.Dispatcher) (results.Result, error) {
	began := time.Now()
	plan, out, err := in.resolve(call)
	if err != nil {
		return results.Result{}, err
	}
	earlier, err := plan.Earlier(in.Shard, out, in.Out)
	if err != nil {
		return results.Result{}, err
	}
	outputs := inProject(call.Project, project.Absolute(in.Plan, call.Cwd), out)
	s, err := joinPlan(ctx, call, plan, in.Slots)
	if err != nil {
		return results.Result{}, err
	}
	s.run = open(s.caller, s.runners)
	defer s.run.End()
	if err := s.prepareShard(plan, outputs); err != nil {
		return results.Result{}, err
	}

	own := setOf(plan.Shards[in.Shard-1].Files())
	chosen := choice{selection: plan.Selection, isShard: true, files: slices.DeleteFunc(s.catalog.paths(), func(path string) bool { return !own[path] })}
	e, interruption := s.perform(chosen)
	summary := e.ledger.Summary()
	draft := e.drafted(summary).draft
	e.noticeWasted(&draft, &draft)
	attempt := matrix.Attempt{
		ID: call.RunID, Began: began.UnixMilli(), Mode: e.mode, Notices: s.notices, Reports: summary.Reports, Draft: draft,
	}
	// This one is the latest, whatever another machine's clock said.
	for _, before := range earlier {
		attempt.Began = max(attempt.Began, before.Began+1)
	}
	if interruption != nil {
		attempt.Interrupted = string(fault.From(interruption).ID)
	}
	if err := (matrix.Shard{Plan: plan.Sum, Number: in.Shard, Attempts: append(earlier, attempt)}).Write(out); err != nil {
		interruption = err
	}
	return e.verdict(chosen, summary, interruption, func(choice) bool { return false })
}

func (in ShardInput) resolve(call *tool.Call) (plan matrix.Plan, out string, err error) {
	if plan, err = readPlan(call, in.Plan); err != nil {
		return plan, "", err
	}
	switch count := len(plan.Shards); {
	case count == 0:
		return plan, "", fault.New(fault.Usage, "%s has no shards, since nothing is to run. Go on to `probe-coord merge`.", in.Plan)
	case in.Shard < 1 || in.Shard > count:
		return plan, "", fault.New(fault.Usage, "--shard must be a number from 1 to %d for %s. Take it from the plan's value.matrix.", count, in.Plan)
	}
	if matrix.IsPlan(project.Absolute(in.Out, call.Cwd)) {
		return plan, "", fault.New(fault.Usage, "--out is %s, which is a plan. Name another file, such as shard-%d.json.", in.Out, in.Shard)
	}
	out, err = resolveOut(call, in.Out, "shard's results", matrix.IsShard)
	return plan, out, err
}

// joinPlan starts a session, if the folder holds the plan's project.
func joinPlan(ctx context.Context, call *tool.Call, plan matrix.Plan, slots *int) (*session, error) {
	s := &session{Service: NewService(call.Project, nil), ctx: ctx, call: call, began: time.Now()}
	unfit := func(difference string) error {
		return fault.New(fault.Unfit, "This checkout is not the plan's: %s. Check out the same commit and install the same packages and Probe, or plan again.", difference)
	}
	if err := s.checkoutReader().Compare(plan.Checkout); err != nil {
		return nil, unfit(err.Error())
	}
	// The plan's paths are the root's, wherever this was started.
	call.Cwd = call.Project.Root
	in := plannedInput(plan)
	in.Runners = slots
	var err error
	if s.request, err = resolve(call, in); err != nil {
		return nil, err
	}
	if s.setup.Runner != plan.Runner {
		return nil, unfit("its test runner is " + s.setup.Runner + " and not " + plan.Runner)
	}
	return s, nil
}

// prepareShard takes from the plan what any other session reads from the store.
func (s *session) prepareShard(plan matrix.Plan, outputs []string) error {
	s.call.Report(tool.Progress{Phase: "Starting PHP"})
	// Prepared state lies there, and must not show in git.
	if err := s.call.Project.EnsureHome(); err != nil {
		return err
	}
	if err := s.scan(); err != nil {
		return err
	}
	s.catalog = plannedCatalog(plan)
	s.catalog.BootHash = hashOf(s.snapshot, plan.Boot...)
	s.history.Files = make(map[string]fileHistory, len(plan.Files))
	for _, file := range plan.Files {
		s.history.Files[file.Path] = fileHistory{Millis: file.Millis, Alone: file.Alone, Red: file.Urgent, Hash: s.snapshot.Hash(file.Path)}
	}
	if !s.usesRecords() {
		return nil
	}
	s.book = &record.Book{}
	s.book.Outputs = slices.Concat(plan.Outputs, outputs)
	s.now = s.newPresent()
	s.planBoots()
	return s.judgeRecords()
}
