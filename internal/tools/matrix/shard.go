package matrix

import (
	"context"
	"slices"
	"strings"
	"time"

	"probe/internal/base/fault"
	"probe/internal/base/sets"
	"probe/internal/project"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/record"
	"probe/internal/suite"
	"probe/internal/suite/gate"
	"probe/internal/suite/history"
	"probe/internal/suite/matrixfile"
	"probe/internal/suite/notice"
	"probe/internal/suite/recording"
	"probe/internal/suite/reuse"
	"probe/internal/suite/selection"
	"probe/internal/suite/staticgraph"
	"probe/internal/suite/team"
	"probe/internal/suite/workspace"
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
// and writes its file. It never opens the records: all that it learns of the tests is in that file.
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
	outputs := workspace.InProject(call.Project, project.Absolute(in.Plan, call.Cwd), out)
	reader := workspace.NewReader(call.Project)
	request, err := requestOf(call, reader, plan, in.Slots)
	if err != nil {
		return results.Result{}, err
	}
	dispatcher := open(request.Settings.Caller, request.Settings.Runners)
	defer dispatcher.End()

	call.Report(tool.Progress{Phase: "Starting PHP"})
	// Prepared state lies there, and must not show in git.
	if err := call.Project.EnsureHome(); err != nil {
		return results.Result{}, err
	}
	ws, err := reader.Open(call, request.Settings, began)
	if err != nil {
		return results.Result{}, err
	}
	found := foundIn(plan, ws)
	if request.UsesRecords() {
		cache := &record.Cache{Outputs: slices.Concat(plan.Outputs, outputs)}
		sources := reuse.Sources{Workspace: ws, Cache: cache, KeptBoots: &reuse.BootCache{}, Dispatcher: dispatcher, WillRecord: true}
		found.Records, err = reuse.Load(ctx, sources, reuse.Discovered(found.Catalog, dispatcher))
		if err != nil {
			return results.Result{}, err
		}
	}

	own := sets.Of(plan.Shards[in.Shard-1].Files())
	choice := selection.Choice{Scope: selection.Scope(plan.Selection), Files: slices.DeleteFunc(found.Catalog.Paths(), func(file string) bool { return !own[file] })}
	inputs := suite.IdentifyInputs(ctx, ws, choice, func() *record.Cache { return &record.Cache{Outputs: slices.Concat(plan.Outputs, outputs)} })
	performed := suite.Perform(ctx, call, request, found, dispatcher, choice, nil)
	attempt := attemptOf(performed, call.RunID, began, earlier)
	attempt.Revealing = team.Revealing(ws, performed.Draft)
	attempt.Inputs = inputs(performed.Draft)
	run := gate.Run{Summary: performed.Outcome.Summary, Interruption: performed.Outcome.Interruption}
	if err := (matrixfile.Shard{Plan: plan.Sum, Number: in.Shard, Attempts: append(earlier, attempt)}).Write(out); err != nil {
		run.Interruption = err
	}

	// A shard spares nothing: the other files are for the other shards to run.
	conclusion := suite.Conclusion{Request: request, Catalog: found.Catalog, Choice: choice, Run: run, Mode: attempt.Mode}
	conclusion.Notice = strings.Join(slices.Concat(attempt.Notices, conclusion.QuarantineNotices(call.Project)), " ")
	result, _, err := conclusion.Result(call)
	return result, err
}

func (in ShardInput) resolve(call *tool.Call) (plan matrixfile.Plan, out string, err error) {
	plan, err = readPlan(call, in.Plan)
	switch count := len(plan.Shards); {
	case err != nil:
		return plan, "", err
	case count == 0:
		return plan, "", fault.New(fault.Usage, "%s has no shards, since nothing is to run. Go on to `probe merge`.", in.Plan)
	case in.Shard < 1 || in.Shard > count:
		return plan, "", fault.New(fault.Usage, "--shard must be a number from 1 to %d for %s. Take it from the plan's value.matrix.", count, in.Plan)
	case matrixfile.IsPlan(project.Absolute(in.Out, call.Cwd)):
		return plan, "", fault.New(fault.Usage, "--out is %s, which is a plan. Name another file, such as shard-%d.json.", in.Out, in.Shard)
	}
	out, err = resolveOut(call, in.Out, "shard's results", matrixfile.IsShard)
	return plan, out, err
}

// requestOf is the plan's call, if the folder holds the plan's project.
func requestOf(call *tool.Call, reader *workspace.Reader, plan matrixfile.Plan, slots *int) (suite.Request, error) {
	unfit := func(difference string) error {
		return fault.New(fault.Unfit, "This checkout is not the plan's: %s. Check out the same commit and install the same packages and Probe, or plan again.", difference)
	}
	if err := reader.Checkout().Compare(plan.Checkout); err != nil {
		return suite.Request{}, unfit(err.Error())
	}
	// The plan's paths are the root's, wherever this was started.
	call.Cwd = call.Project.Root
	in := inputOf(plan)
	in.Runners = slots
	request, err := suite.Resolve(call, in)
	if err != nil {
		return suite.Request{}, err
	}
	if own := request.Settings.Toolchain.Framework; own != plan.Runner {
		return suite.Request{}, unfit("its test runner is " + own + " and not " + plan.Runner)
	}
	request.Settings.Measure = plan.Options.Coverage
	request.Settings.Carry = suite.WorthCarrying(call)
	return request, nil
}

// foundIn takes from the plan what any other call finds by discovery and in the history.
func foundIn(plan matrixfile.Plan, ws *workspace.Workspace) suite.Found {
	cat, past := catalogOf(plan, ws.HashOf(plan.Boot...)), history.History{Files: make(map[string]history.File, len(plan.Files))}
	for _, file := range plan.Files {
		past.Files[file.Path] = history.File{Millis: file.Millis, Alone: file.Alone, Red: file.Urgent, Hash: ws.Snapshot.Hash(file.Path)}
	}
	return suite.Found{Workspace: ws, Catalog: cat, Forecast: past.Forecast(ws, cat), Graph: staticgraph.Of(ws, cat, &staticgraph.Cache{})}
}

// attemptOf is the run as the shard's file has it.
func attemptOf(performed suite.Performed, id string, began time.Time, earlier []matrixfile.Attempt) matrixfile.Attempt {
	outcome := performed.Outcome
	var notices notice.List
	notices.AddAll(outcome.Notices)
	notices.AddAll(recording.WastedNotices(performed.Draft, performed.Draft))
	attempt := matrixfile.Attempt{ID: id, Began: began.UnixMilli(), Mode: outcome.Mode, Notices: notices.All(), Reports: outcome.Summary.Reports, Draft: *performed.Draft}
	// This one is the latest, whatever another machine's clock said.
	for _, before := range earlier {
		attempt.Began = max(attempt.Began, before.Began+1)
	}
	if outcome.Interruption != nil {
		attempt.Interrupted = fault.From(outcome.Interruption).ID
	}
	return attempt
}
