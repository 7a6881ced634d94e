package suite

import (
	"context"
	"slices"
	"sync"

	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/record"
	"probe/internal/suite/images"
	"probe/internal/suite/journal"
	"probe/internal/suite/recording"
	"probe/internal/suite/schedule"
	"probe/internal/suite/selection"
	"probe/internal/suite/workspace"
	"probe/internal/tool"
)

// Performed is a choice that has been run. Nothing of it is stored yet.
type Performed struct {
	Outcome schedule.Outcome
	// Draft has a revocation for each file that was red or flaky, and the records of a run that recorded.
	Draft *record.Cache
	// Writes has the project's paths that each recorded unit wrote.
	Writes map[string][]string
	// Job is the setup for any further job of the call, so that the runners keep their PHP.
	Job workspace.Job
}

// Perform plans the choice, runs it, and drafts its records. log may be nil.
func Perform(ctx context.Context, call *tool.Call, request Request, found Found, dispatcher dispatch.Dispatcher, choice selection.Choice, log *journal.Writer) Performed {
	ws, settings := found.Workspace, request.Settings
	if settings.Carry && len(choice.Files) > 0 && slices.Contains(settings.Prepared, "database") {
		defer images.Restore(ws).Save()
	}
	records := found.Records != nil && len(choice.Files) > 0
	var recordJobs *task.Record
	var remark string
	if records {
		recordJobs, remark = recording.Request(ws, found.Catalog, found.Records.Boots, call.RunID, len(choice.Files), dispatcher.Runners())
	}
	plan := schedule.NewPlan(found.Units(choice), found.Catalog, found.Forecast, schedule.Policy{
		Slots: dispatcher.Runners(), Retry: request.Retry, ForkEach: recordJobs != nil, Debug: settings.Debug,
		Quarantine: request.Quarantine.Among(found.Catalog.Paths()),
		Split:      ws.Config.Split && !records && !settings.Filters.Narrows() && choice.Exact == nil && !request.Retry.Bail && !settings.Measure,
	})

	performed := Performed{Job: workspace.Job{ManyForks: plan.ManyForks}}
	options := schedule.Options{
		Setup:       ws.Setup(workspace.Job{ManyForks: plan.ManyForks, Verdicts: true, Record: recordJobs}),
		EditedSince: ws.EditedSince, Journal: log, Progress: call.Report, Settled: call.Settled,
	}
	if request.Query.Scope == selection.All && !settings.Filters.Narrows() && !settings.Debug {
		allUnits := sync.OnceValue(func() []task.Unit { return found.Units(selection.Everything(found.Catalog)) })
		options.Order = &schedule.OrderCheck{Setup: ws.Setup(performed.Job), AllUnits: allUnits}
	}

	if records {
		recorder := recording.Begin(ctx, ws, found.Records, plan, dispatcher)
		options.Recorder = recorder
		performed.Outcome = schedule.Run(dispatcher, plan, options)
		draft, keyRemark := recorder.RecordsOf(ctx, performed.Outcome)
		performed.Draft, performed.Writes = draft, recorder.Writes()
		performed.Outcome.Notices = slices.Concat([]string{remark}, performed.Outcome.Notices, []string{keyRemark})
		return performed
	}
	if settings.HasOwnBootstrap() {
		options.Bootstrap = &task.BootQuery{Setup: ws.Setup(workspace.Job{Filtering: workspace.NoFilters, ManyForks: plan.ManyForks, Record: &task.Record{}})}
	}
	performed.Outcome = schedule.Run(dispatcher, plan, options)
	performed.Draft = recording.RevocationsOf(performed.Outcome)
	return performed
}
