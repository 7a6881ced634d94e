package suite

import (
	"context"
	"errors"
	"slices"

	"probe/internal/project"
	"probe/internal/record"
	"probe/internal/suite/catalog"
	"probe/internal/suite/cost"
	"probe/internal/suite/gate"
	"probe/internal/suite/history"
	"probe/internal/suite/recording"
	"probe/internal/suite/reuse"
	"probe/internal/suite/schedule"
	"probe/internal/suite/selection"
	"probe/internal/suite/untested"
	"probe/internal/suite/workspace"
	"probe/results"
)

// Execute runs the choice, stores what that showed, and gives the verdict.
func Execute(ctx context.Context, opened *Opened, choice selection.Choice) (results.Result, schedule.Outcome, error) {
	ws, request, notices := opened.Workspace, opened.Request, opened.Notices
	opened.journal.Selected(selectionOf(opened, choice))
	inputs := IdentifyInputs(ctx, ws, choice, opened.knownRecords)
	performed := Perform(ctx, opened.Call, request, opened.Found, opened.Dispatcher, choice, opened.journal)
	outcome := performed.Outcome
	notices.AddAll(outcome.Notices)
	if opened.shared != nil && outcome.Interruption == nil && !outcome.Bailed {
		notices.Add(opened.shared.Refusals())
	}
	notices.Add(opened.unsentTests())
	if outcome.Summary.Status != results.Passed {
		notices.Add(opened.lacking())
	}

	notices.AddError(rememberOutcomes(opened, choice, performed, inputs(performed.Draft)))
	search := opened.Search(choice)
	search.Records = remember(ctx, opened, choice, performed)
	conclusion := Conclusion{
		Request: request, Catalog: opened.Catalog, Standings: opened.Standings(), Choice: choice, Mode: outcome.Mode,
		Spared: SparedBy(choice, opened.Catalog, opened.Standings(), ws.Began),
		Run:    gate.Run{Summary: outcome.Summary, Interruption: outcome.Interruption}, Untested: search.Untested(outcome.Summary.NotRun),
	}
	run := &conclusion.Run
	if run.Interruption == nil {
		setup := ws.Setup(workspace.Job{Verdicts: true})
		run.Coverage, run.Interruption = JoinCoverage(opened.Call, request, opened.Dispatcher, setup, outcome.Summary, notices)
	}
	if run.Interruption == nil && !conclusion.hasBailed() {
		run.Unparsed, run.Interruption = opened.Unparsed(search, performed.Job)
		if run.Interruption == nil && request.Gates() {
			notices.AddError(opened.baseline.Advance(ws.Project, ws.Snapshot, slices.Concat(conclusion.Untested, untested.FilesOf(run.Unparsed))))
		}
	}
	// Finding this out may take a job, so it is asked only where it matters.
	conclusion.NeedsTests = run.Interruption == nil && run.Summary.Ran == 0 && run.Summary.Status == results.Passed && NeedsTests(opened, choice)
	if request.Settings.Profile {
		conclusion.Profile = cost.ProfileOf(outcome, opened.Dispatcher.Runners(), ws.Began)
	}
	notices.AddAll(conclusion.QuarantineNotices(ws.Project))
	conclusion.Notice = notices.String()

	opened.journal.Ran(outcome.Summary, conclusion.Untested, conclusion.Notice)
	result, _, err := conclusion.Result(opened.Call)
	return result, outcome, err
}

// remember stores what the run showed, and returns the records as they are then. A failure to store costs only a notice.
func remember(ctx context.Context, opened *Opened, choice selection.Choice, performed Performed) *reuse.Records {
	ws, outcome, filtered := opened.Workspace, performed.Outcome, opened.Request.Settings.Filters.Narrows()
	learned, historyErr := opened.history.Learn(history.Run{
		Summary: outcome.Summary, Snapshot: ws.Snapshot, Code: ws.Code, Writes: performed.Writes, NeedsOthers: outcome.NeedsOthers,
		Filtered: filtered, Untimed: filtered || choice.Exact != nil || ws.Settings.Debug,
	}, opened.Catalog)
	forecast := opened.Forecast
	if learned != nil {
		forecast = learned.Forecast(ws, opened.Catalog)
	}
	remarks, piecesErr := cost.StorePieces(ws.Project, outcome.Spent.Forks, forecast.Total())
	opened.Notices.AddAll(remarks)
	stored, recordsErr := putRecords(ctx, opened, performed)
	if stored != nil {
		opened.Notices.AddAll(recording.WastedNotices(performed.Draft, stored))
	}
	opened.Notices.AddError(errors.Join(historyErr, piecesErr, recordsErr))

	records := opened.Records
	if records == nil {
		return nil
	}
	if stored != nil {
		records = records.After(stored)
	}
	served := cost.MeasureReuse(opened.Catalog, forecast, records, outcome.Summary.Files, performed.Draft)
	if len(outcome.Summary.Files) > 0 {
		opened.Notices.Add(served.Notice())
	}
	opened.Notices.AddError(served.Store(ws.Project))
	return records
}

// putRecords returns what is stored afterwards, or nil if it stored nothing.
func putRecords(ctx context.Context, opened *Opened, performed Performed) (*record.Cache, error) {
	ws, draft, known := opened.Workspace, performed.Draft, &record.Cache{}
	if opened.Records != nil {
		known = opened.Records.Cache
	} else if stored, err := opened.Store.Get(); err == nil {
		// Such a run needs no records, so it is no worse for a store that cannot be read.
		known = stored
		draft.Leftovers = recording.UnrecordedLeftovers(ws, known.Leftovers, performed.Outcome.Spent.Began)
	}
	update := record.Update{Drafts: []*record.Cache{draft}, Keep: Retention(ws.Project, opened.Catalog)}
	report := ws.Settings.Report
	if report != "" {
		update.Outputs = []string{report}
	}
	hasNews := draft.HasRecords() || len(draft.Wasted)+len(draft.Leftovers) > 0 || (report != "" && !slices.Contains(known.Outputs, report))
	if !hasNews {
		return nil, nil
	}
	opened.Team.Expect(teamOutcome(ctx, opened, performed, known))
	return opened.Store.Put(update)
}

// Retention keeps the records of the catalog's files, and the notes on paths that exist.
func Retention(p project.Project, cat *catalog.Catalog) *record.Retention {
	return &record.Retention{IsTest: cat.Has, Exists: func(name string) bool { return workspace.Exists(p, name) }}
}
