package suite

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"probe/internal/gitdiff"
	"probe/internal/input"
	"probe/internal/record"
	"probe/internal/task"
	"probe/results"
)

// forksWithoutPrimer is how many forks a runner can do before starting the test runner ahead of them pays.
const forksWithoutPrimer = 2

// recording gathers what a run's units took in.
type recording struct {
	draft record.Book
	// units has each unit's first trail.
	units  map[string]recordedUnit
	shared map[string]record.Set
	// waiting has the trails of each way of booting whose reference boot is under way.
	waiting map[string][]task.Recorded
	// began is later than any write that the run could have missed.
	began         time.Time
	toldUnsettled bool
}

type recordedUnit struct {
	inputs record.Set
	// settled is false if an input changed under the fork. wide means that it rests on the whole project.
	settled, wide bool
}

// beginRecording has the runners record, if the call does and there is anything to run.
func (e *execution) beginRecording(chosen choice) {
	if !e.usesRecords() || len(chosen.files) == 0 {
		return
	}
	e.letFilesSettle(e.began)
	e.letFilesSettle(e.lastWritten)
	e.recording = &recording{units: map[string]recordedUnit{}, shared: map[string]record.Set{}, waiting: map[string][]task.Recorded{}, began: time.Now()}
	// A project that takes over PHP's file handling as it starts cannot be watched, and may as well run in batches.
	if e.boot.Trail != nil || len(e.boot.PHP) == 0 {
		e.setup.Record = &task.Record{
			Laravel: e.toolchain.Laravel, Priming: task.Priming{Basis: e.primerBasis()},
			Scripts: slices.DeleteFunc(slices.Clone(e.boot.Hidden), e.isProvider), Deferred: e.boot.Deferred,
		}
		if len(chosen.files) > forksWithoutPrimer*e.run.Runners() {
			e.setup.Record.Run = e.call.RunID
		}
	} else {
		e.notice("The project replaces PHP's file:// wrapper, so reads cannot be recorded, and any change runs everything.")
	}
}

func (s *session) primerBasis() string { return s.setup.Packages + string(s.catalog.BootHash) }

// keepTrail completes a unit's trail with the inputs that only the coordinator knows. A unit without one may have read anything.
func (e *execution) keepTrail(recorded task.Recorded) {
	r, trail := e.recording, recorded.Trail
	if r == nil || e.awaitsReference(recorded) {
		return
	}
	var shared record.Set
	if trail != nil && trail.Shared != nil {
		shared = r.sharedFacts(trail.Shared)
		if trail.Also = append(trail.Also, trail.Shared.Also...); shared == nil {
			trail.Unsettled = "its runner"
		}
	}
	if _, known := r.units[recorded.Unit]; known || (trail == nil && (recorded.Red() || len(e.boot.PHP) == 0)) {
		return
	}
	if trail == nil {
		trail = &task.Trail{Facts: maps.Clone(e.boot.PHP), Also: input.Everything("it does not run under the recorder")}
	}
	e.addCommands(trail)
	if trail.Booted {
		e.narrow(trail)
	}
	e.now.checkHistory(trail, r.began)
	if trail.Unsettled != "" && !recorded.Red() && !r.toldUnsettled {
		r.toldUnsettled = true
		e.notice(recorded.Unit + " will run again, because " + trail.Unsettled + " changed while it ran.")
	}
	environment := e.now.environment
	if recorded.Variables != nil {
		environment = e.environmentOf(recorded.Variables)
	}
	keys := append(trail.Keys(), e.now.common(environment)...)
	for _, path := range e.units[recorded.Unit].Paths() {
		keys = append(keys, input.Unit+path)
	}
	for _, key := range keys {
		trail.Facts[key] = e.now.valueIn(environment, key)
	}
	wide := slices.Contains(keys, input.Tree) || slices.Contains(keys, input.Names) || slices.Contains(keys, input.Assets)
	r.units[recorded.Unit] = recordedUnit{inputs: record.Union(shared, r.draft.Intern(trail.Facts)), settled: trail.Unsettled == "", wide: wide}
}

// awaitsReference puts a trail aside if its way of booting has no reference boot yet, and asks for one.
func (e *execution) awaitsReference(recorded task.Recorded) bool {
	r, trail := e.recording, recorded.Trail
	if trail == nil || trail.Way == "" || e.ways[trail.Way] != nil || differenceFrom(e.boot, trail) == "" {
		return false
	}
	if trail.Shared != nil {
		// A job sends these once, and its later trails may not have to wait.
		r.sharedFacts(trail.Shared)
	}
	if r.waiting[trail.Way] == nil {
		e.run.Add(e.bootWork(trail.Way, append(e.book.Keys(input.IsOutput), allListeners), func() {
			for _, waiting := range r.waiting[trail.Way] {
				e.keepTrail(waiting)
			}
		}))
	}
	r.waiting[trail.Way] = append(r.waiting[trail.Way], recorded)
	return true
}

// sharedFacts is nil if they cannot be read.
func (r *recording) sharedFacts(shared *task.Shared) record.Set {
	var facts map[string]string
	if r.shared[shared.ID] == nil && json.Unmarshal(shared.Facts, &facts) == nil {
		r.shared[shared.ID] = r.draft.Intern(facts)
	}
	return r.shared[shared.ID]
}

// drafted puts in the draft the run's green records, and a revocation for each file that it saw red or flaky.
func (e *execution) drafted(summary results.Summary) *recording {
	r := e.recording
	if r == nil {
		r = &recording{}
	}
	green := e.greenRecord(r)
	notRun := setOf(summary.NotRun)
	for _, report := range summary.Reports {
		paths, unit := e.units[report.Unit].Paths(), r.units[report.Unit]
		made := record.Record{Inputs: unit.inputs}
		if !report.Red() && !report.Flaky && !e.createdSnapshots[report.Unit] {
			if made = green(unit); !made.Green || slices.ContainsFunc(paths, func(path string) bool { return notRun[path] }) {
				continue
			}
		}
		for _, path := range paths {
			r.draft.Add(path, made)
		}
	}
	return r
}

// commit stores the draft.
func (e *execution) commit(summary results.Summary) error {
	r := e.drafted(summary)
	report := e.ownReport()
	if len(r.draft.Files) == 0 && (report == "" || (e.book != nil && slices.Contains(e.book.Outputs, report))) {
		return nil
	}
	return e.bookDocument().Update(func(book *record.Book) {
		if book.Merge(&r.draft, time.Now()); report != "" {
			book.NoteOutput(report)
		}
		book.Trim(func(file string) bool { return e.catalog.find(file) != nil })
		e.book = book
	})
}

// greenRecord returns the maker of a passed unit's record, which is not green if it vouches for nothing.
func (e *execution) greenRecord(r *recording) func(recordedUnit) record.Record {
	if len(r.units) == 0 {
		return func(recordedUnit) record.Record { return record.Record{} }
	}
	treeHeld := !slices.ContainsFunc(slices.Collect(maps.Values(r.units)), func(unit recordedUnit) bool { return unit.wide }) || e.now.heldSince(r.began)
	branch, backdrop := gitdiff.Branch(context.WithoutCancel(e.ctx), e.call.Project.Root, e.call.Env), r.draft.Intern(e.scenery)
	return func(unit recordedUnit) record.Record {
		return record.Record{Green: unit.settled && (treeHeld || !unit.wide), At: r.began.UnixMilli(), Branch: branch, Inputs: unit.inputs, Backdrop: backdrop}
	}
}
