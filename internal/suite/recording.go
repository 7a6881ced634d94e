package suite

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"probe/internal/project"
	"probe/internal/protocol/task"
	"probe/internal/record"
	"probe/internal/record/input"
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
	began  time.Time
	outset outset
	// written has the paths that tests changed, and whether one of them made it.
	written map[string]bool
}

type recordedUnit struct {
	inputs   record.Set
	backdrop map[string]string
	// wide has the keys, and listed the folders' entries, that join the inputs once it is known what tests left.
	wide   []string
	listed map[string][]string
	// data has the facts about the project's files that tests may have made, and moved those that changed under the fork.
	data  map[string]string
	moved []string
	// unsettled names an input that changed under the fork, if one did.
	unsettled       string
	conditionalSkip string
}

// beginRecording has the runners record, if the call does and there is anything to run.
func (e *execution) beginRecording(chosen choice) {
	if !e.usesRecords() || len(chosen.files) == 0 {
		return
	}
	e.letFilesSettle(e.began)
	e.letFilesSettle(e.lastWritten)
	e.recording = &recording{units: map[string]recordedUnit{}, shared: map[string]record.Set{}, waiting: map[string][]task.Recorded{}, began: time.Now()}
	// Valued before any test runs, so that an edit during the run is a change.
	e.now.value(input.Namespaces)
	e.collisions.writes = map[string][]string{}
	e.recording.outset, e.recording.written = e.newPresent().takeOutset(), map[string]bool{}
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
	if trail != nil {
		e.collisions.writes[recorded.Unit] = r.takeWrites(trail)
	}
	var shared record.Set
	if trail != nil && trail.Shared != nil {
		shared = e.sharedFacts(trail.Shared)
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
	environment := e.now.environment
	if recorded.Variables != nil {
		environment = e.environmentOf(recorded.Variables)
	}
	keys := append(trail.Keys(), e.now.common()...)
	for _, path := range e.units[recorded.Unit].Paths() {
		keys = append(keys, input.Unit+path)
	}
	unit := recordedUnit{backdrop: e.now.backdrop(environment), listed: takeListings(trail), unsettled: trail.Unsettled}
	unit.data, unit.moved = e.takeData(trail), trail.Moved
	unit.conditionalSkip = e.conditionalSkip(recorded.Report, trail)
	for _, key := range keys {
		if isWide(key) {
			unit.wide = append(unit.wide, key)
		} else {
			trail.Facts[key] = e.now.valueIn(environment, key)
		}
	}
	if slices.Contains(keys, input.Vendor) && !e.now.lastWrite.Predates(r.began) {
		unit.unsettled = "a package's file"
	}
	unit.inputs = record.Union(shared, r.draft.Intern(e.now.storedFacts(trail.Facts)))
	r.units[recorded.Unit] = unit
}

// takeWrites moves the paths that a fork changed out of its trail, and returns those of the project in order.
func (r *recording) takeWrites(trail *task.Trail) (names []string) {
	for key, value := range trail.Facts {
		if name, isWrite := strings.CutPrefix(key, input.Wrote); isWrite {
			r.written[name] = r.written[name] || value == input.Created
			delete(trail.Facts, key)
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return !filepath.IsLocal(name) })
}

// takeData moves out of a trail the facts about paths that are neither code nor a package's.
func (e *execution) takeData(trail *task.Trail) map[string]string {
	data := map[string]string{}
	for key, value := range trail.Facts {
		_, name := input.Split(key)
		if input.OnDisk(key) && (!isCode(name) || input.IsManifest(name)) && !project.Under(name, e.toolchain.Vendor) {
			data[key] = value
			delete(trail.Facts, key)
		}
	}
	return data
}

// takeListings moves out of a trail the listings whose entries are known.
func takeListings(trail *task.Trail) map[string][]string {
	listed := map[string][]string{}
	for folder, entries := range trail.Entries {
		// A name that is not UTF-8 does not survive JSON.
		if trail.Facts[input.Listing+folder] == input.HashEntries(entries) {
			listed[folder] = entries
			delete(trail.Facts, input.Listing+folder)
		}
	}
	return listed
}

// awaitsReference puts a trail aside if its way of booting has no reference boot yet, and asks for one.
func (e *execution) awaitsReference(recorded task.Recorded) bool {
	r, trail := e.recording, recorded.Trail
	if trail == nil || trail.Way == "" || e.ways[trail.Way] != nil || differenceFrom(e.boot, trail) == "" {
		return false
	}
	if trail.Shared != nil {
		// A job sends these once, and its later trails may not have to wait.
		e.sharedFacts(trail.Shared)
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
func (e *execution) sharedFacts(shared *task.Shared) record.Set {
	r := e.recording
	var facts map[string]string
	if r.shared[shared.ID] == nil && json.Unmarshal(shared.Facts, &facts) == nil {
		r.shared[shared.ID] = r.draft.Intern(e.now.storedFacts(facts))
	}
	return r.shared[shared.ID]
}
