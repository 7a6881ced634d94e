package suite

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"sync"

	"probe/internal/project/tree"
	"probe/internal/record"
	"probe/internal/record/input"
)

// outset is the project as a recording run found it.
type outset struct {
	// files has, for each wide key, the files behind it.
	files map[string][]string
	// content has the value of each of them that is not disposable, and leftovers those that were as tests had left them.
	content   map[string]string
	leftovers map[string]bool
	// had has every file of the project that was there, and its folders.
	had map[string]bool
}

func (p *present) takeOutset() outset {
	o := outset{files: map[string][]string{}, content: map[string]string{}, leftovers: map[string]bool{}, had: map[string]bool{}}
	o.files[input.Assets], o.files[input.Tree] = p.filesBehind(input.Assets), p.filesBehind(input.Tree)
	o.files[input.Names] = o.files[input.Tree]
	for entry := range p.call.Config.Commands {
		o.files[input.CommandReads+entry] = p.filesBehind(input.CommandReads + entry)
	}
	isDisposable := p.disposable()
	for _, file := range o.files[input.Tree] {
		for name := file; !o.had[name]; name = path.Dir(name) {
			o.had[name] = true
		}
		if !isDisposable(file) {
			o.content[file] = p.value(input.File + file)
		}
	}
	for name := range p.leftovers {
		o.leftovers[name] = p.isLeftover(name)
	}
	return o
}

// aftermath is the project as a recording run left it. It values the inputs that tests' own writes
// would otherwise spoil.
type aftermath struct {
	*present
	*recording
	// touched has the paths that tests wrote, and the folders that those are in.
	touched map[string]bool
	// disturbed names, for each wide key, a file behind it that changed during the run, if one did.
	disturbed map[string]func() string
}

// newAftermath also puts the run's leftovers in the draft.
func (e *execution) newAftermath(r *recording) (*aftermath, error) {
	after, err := e.rescanned()
	if err != nil {
		return nil, err
	}
	a := &aftermath{present: after.newPresent(), recording: r, touched: map[string]bool{}, disturbed: map[string]func() string{}}
	own, isDisposable := map[string]bool{}, after.disposable()
	for name, created := range r.written {
		a.touched[name], a.touched[path.Dir(name)] = true, true
		// A file of the team's stays theirs, even if one test removes it and another makes it anew.
		_, isTeams := r.outset.content[name]
		own[name] = !isTeams && (created || r.outset.leftovers[name] || isDisposable(name))
	}
	r.draft.Leftovers = after.findLeftovers(own, r.began)
	a.leftovers = map[string]string{}
	maps.Copy(a.leftovers, e.book.Leftovers)
	maps.Copy(a.leftovers, r.draft.Leftovers)
	for key := range r.outset.files {
		a.disturbed[key] = sync.OnceValue(func() string { return a.findDisturbed(key, own) })
	}
	return a, nil
}

// findDisturbed names a file behind the wide key that did not stay the same throughout the run.
func (a *aftermath) findDisturbed(key string, own map[string]bool) string {
	// The value comes first, so that a write after it shows in a signature below.
	a.value(key)
	before, now := setOf(a.outset.files[key]), a.filesBehind(key)
	for _, file := range now {
		if !before[file] {
			return file
		}
		delete(before, file)
		if key == input.Names || tree.Stat(a.call.Project.Path(file)).Predates(a.began) {
			continue
		}
		// A test may write a file and put it back.
		if _, byTest := a.written[file]; !byTest || a.value(input.File+file) != a.outset.content[file] {
			return file
		}
	}
	for _, file := range slices.Sorted(maps.Keys(before)) {
		if !own[file] && !a.isLeftover(file) {
			return file
		}
	}
	return ""
}

// complete returns all of a unit's inputs, and names one that changed while it ran, if any did.
func (a *aftermath) complete(unit recordedUnit) (inputs record.Set, unsettled string) {
	facts, unsettled := map[string]string{}, unit.unsettled
	for _, key := range unit.wide {
		unsettled = cmp.Or(unsettled, a.disturbed[key]())
		facts[key] = a.value(key)
	}
	for key, was := range unit.data {
		if _, name := input.Split(key); !a.isOutput(name) || a.valueSince(key, was) == was {
			facts[key] = was
		}
	}
	for _, name := range unit.moved {
		if !a.isOutput(name) {
			unsettled = cmp.Or(unsettled, name)
		}
	}
	for folder, entries := range unit.listed {
		isGone := func(name string) bool { return a.isOutput(name) && !a.exists(name) }
		if !isGone(folder) {
			entries = slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return isGone(path.Join(folder, entry)) })
			maps.Copy(facts, a.listingFacts(folder, entries))
		}
	}
	return record.Union(unit.inputs, a.draft.Intern(a.storedFacts(facts))), unsettled
}

// isOutput reports whether a path is one that tests make, and that they changed in this run. An ignored
// file counts even if it was there before, once a test is seen to create it: an earlier run left that.
func (a *aftermath) isOutput(name string) bool {
	created, changed := a.written[name]
	if _, isTeams := a.outset.content[name]; !isTeams && (created || (changed && (a.outset.leftovers[name] || input.IsManifest(name)))) {
		return true
	}
	for ; !a.outset.had[name] && name != path.Dir(name); name = path.Dir(name) {
		if a.written[name] {
			return true
		}
	}
	return false
}

// spoiled returns a judge of the draft that looks only at what tests wrote. A record that fails it is out of date already.
func (a *aftermath) spoiled() *record.Judge {
	value := func(key, was string) string {
		if _, name := input.Split(key); input.OnDisk(key) && a.touched[name] {
			return a.storedSince(key, was)
		}
		return was
	}
	return a.draft.Judge(value, record.Backdrop{Facts: a.links(), Reachable: func(string, []string) []string { return nil }})
}
