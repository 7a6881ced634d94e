// Package recording is the last stage: it makes records out of what a run's forks were seen to use.
//
// A record has, for one unit: the files, folders and PHP that its runner observed; the config keys, routes
// and events that it used, in place of the files behind them; the variables and commands that it asked for;
// what every test depends on; and, apart from those, the links and variables that it might have read unseen.
// Recorder.Observe gathers them as reports arrive. RecordsOf adds what depends on what tests left behind.
package recording

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"probe/internal/project"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/record"
	"probe/internal/record/input"
	"probe/internal/suite/catalog"
	"probe/internal/suite/reuse"
	"probe/internal/suite/schedule"
	"probe/internal/suite/workspace"
)

// maxForksWithoutServer is how many forks a slot can do before starting the test framework ahead of them pays.
const maxForksWithoutServer = 2

// Request is what asks the runners to record this many test files. It is nil, with a notice, if they cannot.
func Request(ws *workspace.Workspace, cat *catalog.Catalog, boots *reuse.Boots, runID string, files, slots int) (_ *task.Record, remark string) {
	boot := boots.Ordinary()
	// A project that takes over PHP's file handling as it starts cannot be watched, and may as well run in batches.
	if boot.Observed == nil && len(boot.PHP) > 0 {
		return nil, "The project replaces PHP's file:// wrapper, so reads cannot be recorded, and any change runs everything."
	}
	if files <= maxForksWithoutServer*slots {
		runID = ""
	}
	return &task.Record{
		Laravel: ws.Settings.Toolchain.Laravel, ForkServer: ForkServer(ws, cat, runID),
		Scripts: slices.DeleteFunc(slices.Clone(boot.Hidden), boots.IsProvider), Deferred: boot.Deferred,
	}, ""
}

// ForkServer lets the forks of one run share a fork server.
func ForkServer(ws *workspace.Workspace, cat *catalog.Catalog, runID string) task.ForkServer {
	return task.ForkServer{Run: runID, PreloadKey: string(ws.Packages) + string(cat.BootHash)}
}

// Recorder gathers the observed inputs of one run's units. It implements schedule.Recorder, and is for one goroutine.
type Recorder struct {
	ws      *workspace.Workspace
	records *reuse.Records
	plan    *schedule.Plan
	// dispatcher takes the jobs for reference boots that turn out to be missing.
	dispatcher dispatch.Dispatcher
	git        gitHistory
	// began is later than any write that the run could have missed, and before is the project then.
	began  time.Time
	before baseline
	// editedEarly names a file that was edited after remote runners were offered it, and before recording began.
	editedEarly string

	draft *record.Cache
	// units has what each unit's first observation showed, and shared the facts of each fork server.
	units  map[string]observed
	shared map[string]record.Facts
	// waiting has the observations of each way of booting whose reference boot is under way.
	waiting map[string][]task.Recorded
	// writes has the project's paths that each unit changed. written has all paths that any did, and whether one made it.
	writes  map[string][]string
	written map[string]bool
}

// observed is a unit's inputs, as far as they are known while other tests still run.
type observed struct {
	inputs record.Facts
	// unobserved has the links, variables and .env keys, not yet as stored.
	unobserved map[input.Key]string
	// wide has the keys, and listed the folders' entries, that join the inputs once it is known what tests left.
	wide   []input.Key
	listed map[string][]string
	// data has the facts about the project's files that tests may have made, and moved those that changed under the fork.
	data  map[input.Key]string
	moved []string
	// changedDuringRun names an input that did, if any.
	changedDuringRun string
	conditionalSkip  string
}

// Begin notes the project as it is before any test of the plan runs.
func Begin(ctx context.Context, ws *workspace.Workspace, records *reuse.Records, plan *schedule.Plan, dispatcher dispatch.Dispatcher) *Recorder {
	reuse.LetFilesSettle(ws.Began)
	reuse.LetFilesSettle(records.Boots.LastWritten())
	r := &Recorder{
		ws: ws, records: records, plan: plan, dispatcher: dispatcher, git: newGitHistory(ctx, ws), began: time.Now(), draft: &record.Cache{},
		units: map[string]observed{}, shared: map[string]record.Facts{}, waiting: map[string][]task.Recorded{},
		writes: map[string][]string{}, written: map[string]bool{},
	}
	// These are read now, so that an edit during the run is a change.
	for _, key := range records.Values.Common() {
		records.Values.Value(key)
	}
	r.before = takeBaseline(ws, records.FreshValues(ctx, ws, records.Cache.Leftovers), records.Cache.Leftovers)
	if ws.Settings.Remote {
		// Remote runners have the files as the call found them, and may have fetched for a long time since.
		r.began, r.editedEarly = ws.Began, ws.EditedSince()
	}
	return r
}

// Writes implements schedule.Recorder.
func (r *Recorder) Writes() map[string][]string { return r.writes }

// Forget implements schedule.Recorder.
func (r *Recorder) Forget(unit string) { delete(r.units, unit) }

// Observe implements schedule.Recorder. A unit that passed without an observation may have read anything.
func (r *Recorder) Observe(recorded task.Recorded) {
	if r.awaitsReference(recorded) {
		return
	}
	observation, php := recorded.Observed, r.records.Boots.Ordinary().PHP
	var shared record.Facts
	if observation != nil {
		r.takeWrites(recorded.Unit, observation)
		shared = r.takeShared(observation)
	}
	if _, known := r.units[recorded.Unit]; known || (observation == nil && (recorded.Red() || len(php) == 0)) {
		return
	}
	if observation == nil {
		observation = &task.Observed{Facts: maps.Clone(php), ExtraKeys: input.Everything("it does not run under the recorder")}
	}
	r.records.Commands.Resolve(observation)
	if observation.Booted {
		narrow(observation, r.records.Boots, r.records.Values)
	}
	if r.git.movedSince(observation.Keys(), r.began) {
		observation.ChangedDuringRun = cmp.Or(observation.ChangedDuringRun, "git's history")
	}
	r.units[recorded.Unit] = r.complete(recorded, observation, shared)
}

// complete adds the inputs whose values only the coordinator knows, and sets aside those that must wait for the run's end.
func (r *Recorder) complete(recorded task.Recorded, observation *task.Observed, shared record.Facts) observed {
	values, files := r.records.Values, r.plan.Units[recorded.Unit].Paths()
	environment := values.Environment()
	if recorded.Variables != nil {
		environment = input.NewEnvironment(recorded.Variables, r.ws.Config.IncidentalVariables)
	}
	keys := append(observation.Keys(), values.Common()...)
	for _, file := range files {
		keys = append(keys, input.Unit.Of(file))
	}

	unit := observed{
		unobserved: values.Unobserved(environment), moved: observation.Moved, changedDuringRun: cmp.Or(observation.ChangedDuringRun, r.editedEarly),
		conditionalSkip: conditionalSkip(recorded.Report, files, observation),
	}
	if slices.ContainsFunc(keys, func(key input.Key) bool { return key.Kind == input.DotenvFile }) {
		maps.Copy(unit.unobserved, values.DotenvKeys())
	}
	unit.listed = takeListings(observation)
	unit.data = takeData(observation, r.ws.Settings.Toolchain.Vendor)
	for _, key := range keys {
		if key.IsWide() {
			unit.wide = append(unit.wide, key)
		} else {
			observation.Facts[key] = values.ValueIn(environment, key)
		}
	}
	if slices.Contains(keys, input.Vendor.Key()) && !values.PackagesPredate(r.began) {
		unit.changedDuringRun = "a package's file"
	}
	unit.inputs = r.draft.Facts(values.StoredAll(observation.Facts), shared)
	return unit
}

// awaitsReference puts an observation aside if its way of booting has no reference boot yet, and asks for one.
func (r *Recorder) awaitsReference(recorded task.Recorded) bool {
	observation, boots := recorded.Observed, r.records.Boots
	if observation == nil || observation.Way == "" || boots.Own(observation.Way) != nil || differenceFrom(boots, "", observation) == "" {
		return false
	}
	if observation.Shared != nil {
		// A job sends these once, and its later observations may not have to wait.
		r.sharedFacts(observation.Shared)
	}
	if r.waiting[observation.Way] == nil {
		r.dispatcher.Add(boots.Job(r.dispatcher, observation.Way, r.plan.ManyForks, func() {
			for _, waiting := range r.waiting[observation.Way] {
				r.Observe(waiting)
			}
		}))
	}
	r.waiting[observation.Way] = append(r.waiting[observation.Way], recorded)
	return true
}

// takeWrites moves the paths that a fork changed out of its observation.
func (r *Recorder) takeWrites(unit string, observation *task.Observed) {
	r.writes[unit] = observation.Written()
	for key, value := range observation.Facts {
		if key.Kind == input.Wrote {
			r.written[key.Name] = r.written[key.Name] || value == input.Created
			delete(observation.Facts, key)
		}
	}
}

// takeShared gives the facts that the fork had from its fork server. Without them the observation vouches for nothing.
func (r *Recorder) takeShared(observation *task.Observed) record.Facts {
	if observation.Shared == nil {
		return record.Facts{}
	}
	shared := r.sharedFacts(observation.Shared)
	observation.ExtraKeys = append(observation.ExtraKeys, observation.Shared.ExtraKeys...)
	if shared.IsEmpty() {
		observation.ChangedDuringRun = "its runner"
	}
	return shared
}

// sharedFacts is empty if they cannot be read.
func (r *Recorder) sharedFacts(shared *task.Shared) record.Facts {
	var facts map[input.Key]string
	if r.shared[shared.ID].IsEmpty() && json.Unmarshal(shared.Facts, &facts) == nil {
		r.shared[shared.ID] = r.draft.Facts(r.records.Values.StoredAll(facts))
	}
	return r.shared[shared.ID]
}

// takeData moves out of an observation the facts about paths that are neither code nor a package's.
func takeData(observation *task.Observed, vendor string) map[input.Key]string {
	data := map[input.Key]string{}
	for key, value := range observation.Facts {
		if key.OnDisk() && (!isCode(key.Name) || input.IsManifest(key.Name)) && !project.Under(key.Name, vendor) {
			data[key] = value
			delete(observation.Facts, key)
		}
	}
	return data
}

// takeListings moves out of an observation the listings whose entries are known.
func takeListings(observation *task.Observed) map[string][]string {
	listed := map[string][]string{}
	for folder, entries := range observation.Entries {
		// A name that is not UTF-8 does not survive JSON.
		if key := input.Listing.Of(folder); observation.Facts[key] == input.HashEntries(entries) {
			listed[folder] = entries
			delete(observation.Facts, key)
		}
	}
	return listed
}
