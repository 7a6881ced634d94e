package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/retry"
	"probe/internal/protocol/task"
	"probe/internal/suite/journal"
	"probe/internal/suite/notice"
	"probe/internal/tool"
	"probe/results"
)

// maxNamedSnapshots cuts the notice of the files that created a snapshot.
const maxNamedSnapshots = 5

var errBail = errors.New("a test file failed, and --bail was given")

// Recorder takes in what the units of a run depended on.
type Recorder interface {
	// Observe is shown each report with its observation. It keeps a unit's first.
	Observe(task.Recorded)
	// Forget drops a unit's observation, so that its next is kept.
	Forget(unit string)
	// Writes has the project's paths that each recorded unit wrote.
	Writes() map[string][]string
}

// Options are what a run needs besides its plan. Only Setup must be set.
type Options struct {
	// Setup is for the jobs of tests.
	Setup    task.Setup
	Recorder Recorder
	// Bootstrap asks what the project's own bootstrap script writes, in a run that does not record.
	Bootstrap *task.BootQuery
	// Order is nil in a call that must run no file beyond the plan's.
	Order *OrderCheck
	// EditedSince names a file that has changed since the run began, if one has. Tries on different code show no flake.
	EditedSince func() string
	Journal     *journal.Writer
	Progress    func(tool.Progress)
	// Settled gets each report that enters the ledger.
	Settled func(results.Report)
}

// Outcome is what became of a plan.
type Outcome struct {
	// Summary holds the reports against the plan.
	Summary results.Summary
	// Units is the plan's.
	Units map[string]task.Unit
	// Interruption is what ended the run early, if anything did. Bailed means that a failure did, under --bail.
	Interruption error
	Bailed       bool
	// Mode is the one in which the runners started PHP.
	Mode string
	// CreatedSnapshots has the units that did. They compared nothing, so their pass is no evidence.
	CreatedSnapshots map[string]bool
	// NeedsOthers has the units that were found to pass only after other files.
	NeedsOthers map[string]bool
	Spent       Spent
	Notices     []string
}

// Run does the plan. If that ends early, it also ends the dispatcher, and keeps the failures seen so far.
func Run(dispatcher dispatch.Dispatcher, plan *Plan, options Options) Outcome {
	r := newRun(dispatcher, plan, options)
	r.outcome.Spent.Began = time.Now()
	queued := dispatcher.Queued()
	err := r.runAll()
	r.outcome.Spent.Elapsed, r.outcome.Spent.Queued = time.Since(r.outcome.Spent.Began), dispatcher.Queued()-queued
	if errors.Is(err, errBail) {
		dispatcher.Drain()
	}
	if err != nil {
		dispatcher.End()
		r.abandonUnconfirmed(errors.Is(err, errBail))
		for _, report := range slices.AppendSeq(r.retries.abandon(), maps.Values(r.collisions.held)) {
			r.admit(report)
		}
	}
	r.notices.Add(snapshotsNotice(r.outcome.CreatedSnapshots))

	outcome := r.outcome
	outcome.Summary, outcome.Notices, outcome.Bailed = r.ledger.Summary(), r.notices.All(), errors.Is(err, errBail)
	if !outcome.Bailed {
		outcome.Interruption = err
	}
	return outcome
}

// run passes each report on its way to the ledger: through the joining of parts, the check for collisions, retries and the quarantine.
type run struct {
	dispatcher dispatch.Dispatcher
	plan       *Plan
	options    Options

	jobs       *sender
	meter      *meter
	splitFiles map[string]*splitFile
	collisions *collisions
	retries    *pendingRetries
	// unconfirmed has the reports that are red only in quarantine, while their units run without those tests.
	unconfirmed map[string]results.Report
	ledger      *results.Ledger

	notices *notice.List
	outcome Outcome
}

func newRun(dispatcher dispatch.Dispatcher, plan *Plan, options Options) *run {
	r := &run{
		dispatcher: dispatcher, plan: plan, options: options,
		splitFiles: map[string]*splitFile{}, collisions: newCollisions(plan, options.Recorder, options.Bootstrap),
		ledger: results.NewLedger(plan.wholeUnits()), notices: &notice.List{}, unconfirmed: map[string]results.Report{},
		outcome: Outcome{Units: plan.Units, Mode: options.Setup.Mode, CreatedSnapshots: map[string]bool{}},
	}
	r.jobs = &sender{
		dispatcher: dispatcher, setup: options.Setup, plan: plan, journal: options.Journal,
		observe: r.observe, progress: r.progress, isSettled: r.ledger.Answered, begun: map[string]*results.Test{},
	}
	r.retries = &pendingRetries{policy: plan.policy.Retry, editedSince: options.EditedSince, notices: r.notices, open: map[string]*retry.Series{}}
	if options.EditedSince == nil {
		r.retries.editedSince = func() string { return "" }
	}
	for id, parts := range plan.parts {
		r.splitFiles[id] = newSplitFile(plan.Units[id], parts)
	}
	r.meter = newMeter(plan, func(progress tool.Progress) {
		if options.Progress != nil {
			options.Progress(progress)
		}
	})
	r.notices.AddAll(plan.Notices)
	return r
}

func (r *run) runAll() error {
	for _, report := range r.plan.clashes {
		r.meter.answered(report)
		if err := r.enter(report); err != nil {
			return err
		}
	}
	work := make([]dispatch.Work, len(r.plan.Batches))
	for i, batch := range r.plan.Batches {
		work[i] = r.jobs.job(batch, 1, r.accept)
	}
	if err := r.dispatcher.Dispatch(work); err != nil {
		return err
	}

	// What follows runs one thing at a time.
	err := r.settleEach(maps.Keys(r.splitFiles), func(id string) (results.Report, error) { return r.splitFiles[id].settle(r.jobs) })
	if err != nil {
		return err
	}
	if err := r.collisions.learnBootstrapWrites(r.dispatcher); err != nil {
		return err
	}
	err = r.settleEach(maps.Keys(r.collisions.held), func(id string) (results.Report, error) {
		report, remark, err := r.collisions.settle(id, r.jobs)
		r.notices.Add(remark)
		return report, err
	})
	if err != nil {
		return err
	}
	return r.explainOrder()
}

// settleEach gets a report for each of the units that has no final one, and sees it through its retries.
func (r *run) settleEach(ids iter.Seq[string], settle func(id string) (results.Report, error)) error {
	for _, id := range slices.Sorted(ids) {
		if r.ledger.Answered(id) {
			continue
		}
		report, err := settle(id)
		if err != nil {
			return err
		}
		if err := r.accept(report); err != nil {
			return err
		}
		if err := r.dispatcher.Dispatch(nil); err != nil {
			return err
		}
	}
	return nil
}

// accept takes one report of a unit or of a part.
func (r *run) accept(report results.Report) error {
	r.meter.answered(report)
	if file := r.splitFiles[r.plan.Units[report.Unit].PartOf]; file != nil {
		file.add(report)
		if !file.isGreen() {
			return nil
		}
		report = file.joined()
	}
	if r.collisions.holds(report, r.dispatcher.Runners()) {
		return nil
	}
	last, final := r.retries.add(report)
	if !final {
		// A unit's tries never overlap, since a file need not be safe to run beside itself.
		r.jobs.queue(r.plan.Units[report.Unit], r.accept)
		return nil
	}
	return r.enterUnlessQuarantined(last)
}

// enter puts a unit's final report in the ledger.
func (r *run) enter(report results.Report) error {
	if !r.admit(report) {
		return nil
	}
	if report.Isolate {
		r.notices.Add(aloneNotice(r.plan.Units[report.Unit]))
	}
	if r.plan.policy.Retry.Bail && report.Blocks() {
		return errBail
	}
	return nil
}

// admit reports whether the ledger took the report.
func (r *run) admit(report results.Report) bool {
	accepted := r.ledger.Accept(report)
	if accepted && r.options.Settled != nil {
		report.Coverage = nil
		r.options.Settled(report)
	}
	return accepted
}

func (r *run) observe(recorded task.Recorded) {
	if r.options.Recorder != nil {
		r.options.Recorder.Observe(recorded)
	}
	if recorded.CreatedSnapshot {
		r.outcome.CreatedSnapshots[cmp.Or(r.plan.Units[recorded.Unit].PartOf, recorded.Unit)] = true
	}
}

func (r *run) progress(news task.Progress) {
	switch {
	case news.Mode != "":
		r.outcome.Mode = news.Mode
		r.notices.Add(news.Notice)
	case news.Cost != nil:
		r.outcome.Spent.add(*news.Cost)
	default:
		r.meter.advanced(news)
	}
}

// explainOrder says which red units pass after other files.
func (r *run) explainOrder() (err error) {
	var red []string
	for _, report := range r.ledger.Summary().Reports {
		if report.Blocks() && !report.Flaky {
			red = append(red, report.Unit)
		}
	}
	if r.options.Order != nil {
		r.outcome.NeedsOthers, err = r.options.Order.needsOthers(r.dispatcher, red, r.plan.forecast)
	}
	for _, id := range red {
		if expected := r.plan.forecast[id]; r.outcome.NeedsOthers[id] || (expected.Past.NeedsOthers && !expected.Edited) {
			r.notices.Add(id + " passes only after other test files, and fails alone. Have it set up what it needs.")
		}
	}
	return err
}

func snapshotsNotice(units map[string]bool) string {
	files := slices.Sorted(maps.Keys(units))
	if len(files) == 0 {
		return ""
	}
	named := strings.Join(files[:min(len(files), maxNamedSnapshots)], ", ")
	if len(files) > maxNamedSnapshots {
		named += fmt.Sprintf(" and %d more", len(files)-maxNamedSnapshots)
	}
	return named + " created a snapshot, so this result is not reused. Review the snapshot, and commit it."
}
