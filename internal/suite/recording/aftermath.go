package recording

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"time"

	"probe/internal/base/sets"
	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/record"
	"probe/internal/record/input"
	"probe/internal/suite/workspace"
)

// aftermath is the project as a recording run left it. It values the inputs that tests' own writes would otherwise spoil.
type aftermath struct {
	project  project.Project
	values   *input.Values
	redactor redactor
	began    time.Time
	before   baseline
	// written has the paths that tests changed, and whether one of them made it. own says of each whether it is the tests' own.
	written, own map[string]bool
	// leftovers has what the run's tests left, each with its content.
	leftovers map[string]string
	// disturbed names, for each wide key that was asked about, a file behind it that changed during the run, or nothing.
	disturbed map[input.Key]string
}

func (r *Recorder) readAftermath(ctx context.Context) (*aftermath, error) {
	ws, err := r.ws.Rescan()
	if err != nil {
		return nil, err
	}
	a := &aftermath{project: ws.Project, began: r.began, before: r.before, written: r.written, own: map[string]bool{}, disturbed: map[input.Key]string{}}
	for name, created := range r.written {
		a.own[name] = !r.before.isTeams(name) && (created || r.before.leftovers[name] || ws.IsDisposable(name))
	}
	known := r.records.Cache.Leftovers
	a.leftovers = findLeftovers(ws, known, a.own, r.began)
	all := map[string]string{}
	maps.Copy(all, known)
	maps.Copy(all, a.leftovers)
	a.values = r.records.FreshValues(ctx, ws, all)
	a.redactor = newRedactor(a.values)
	return a, nil
}

// rest returns, as stored, the inputs of a unit that had to wait. It also names one that changed while the unit ran, if any did.
func (a *aftermath) rest(unit observed) (facts map[input.Key]string, changed string) {
	facts, changed = map[input.Key]string{}, unit.changedDuringRun
	for _, key := range unit.wide {
		if _, known := a.disturbed[key]; !known {
			a.disturbed[key] = a.findDisturbed(key)
		}
		changed, facts[key] = cmp.Or(changed, a.disturbed[key]), a.values.Value(key)
	}
	for key, was := range unit.data {
		if !a.isTestOutput(key.Name) || a.values.Since(key, was) == was {
			facts[key] = was
		}
	}
	for _, name := range unit.moved {
		if !a.isTestOutput(name) {
			changed = cmp.Or(changed, name)
		}
	}
	isGone := func(name string) bool { return a.isTestOutput(name) && !workspace.Exists(a.project, name) }
	for folder, entries := range unit.listed {
		if !isGone(folder) {
			entries = slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return isGone(path.Join(folder, entry)) })
			maps.Copy(facts, a.values.ListingFacts(folder, entries))
		}
	}
	return a.values.StoredAll(facts), changed
}

// findDisturbed names a file behind the wide key that did not stay the same throughout the run.
func (a *aftermath) findDisturbed(key input.Key) string {
	// The value comes first, so that a write after it shows in a signature below.
	a.values.Value(key)
	missing := sets.Of(a.before.files[key])
	for _, file := range a.values.FilesBehind(key) {
		if !missing[file] {
			return file
		}
		delete(missing, file)
		if key.Kind == input.Names || tree.Stat(a.project.Path(file)).Predates(a.began) {
			continue
		}
		// A test may write a file and put it back.
		if _, byTest := a.written[file]; !byTest || a.values.Value(input.File.Of(file)) != a.before.content[file] {
			return file
		}
	}
	for _, file := range slices.Sorted(maps.Keys(missing)) {
		if !a.own[file] && !a.values.IsLeftover(file) {
			return file
		}
	}
	return ""
}

// isTestOutput reports whether a path is one that tests make, and that they changed in this run. An ignored
// file counts even if it was there before, once a test is seen to create it: an earlier run left that.
func (a *aftermath) isTestOutput(name string) bool {
	created, changed := a.written[name]
	wasLeft := a.before.leftovers[name] && !input.IsDotenv(name)
	if !a.before.isTeams(name) && (created || (changed && (wasLeft || input.IsManifest(name)))) {
		return true
	}
	for ; !a.before.had[name] && name != path.Dir(name); name = path.Dir(name) {
		if a.written[name] {
			return true
		}
	}
	return false
}

// noteSpoiled finds the draft's records that tests' own writes have put out of date already.
func (a *aftermath) noteSpoiled(draft *record.Cache) {
	touched := map[string]bool{}
	for name := range a.written {
		touched[name], touched[path.Dir(name)] = true, true
	}
	validator := draft.Against(record.Present{
		Value: func(key input.Key, was string) string {
			if key.OnDisk() && touched[key.Name] {
				return a.values.StoredSince(key, was)
			}
			return was
		},
		Unobserved: a.values.Links(), Readable: func(input.Key, []input.Key) []input.Key { return nil },
	})
	for _, file := range draft.Files() {
		if changes := validator.Changes(file); len(changes) > 0 {
			draft.NoteWasted(file, changes[0].String()+" during the run")
		}
	}
}
