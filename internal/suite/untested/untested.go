// Package untested finds the changed source files and methods that no test reaches, and checks that the files at least parse.
//
// It says what a result counts as changed, and never what runs.
package untested

import (
	"maps"
	"path"
	"slices"

	"probe/graph"
	"probe/internal/record/input"
	"probe/internal/suite/catalog"
	"probe/internal/suite/reuse"
	"probe/internal/suite/selection"
	"probe/internal/suite/staticgraph"
	"probe/internal/suite/workspace"
)

// Search is one call's look at its changed files.
type Search struct {
	Workspace *workspace.Workspace
	Catalog   *catalog.Catalog
	Graph     *staticgraph.Graph
	Choice    selection.Choice
	// Records is nil if the call uses none. After a run, it has what the run recorded.
	Records *reuse.Records
	// Edits is nil for a call that names its own change, which the choice then has.
	Edits *Edits
}

// Untested lists the changed source files that no test reaches, and then the changed methods. pending are
// the test files whose records cannot tell, because they have yet to run.
func (s Search) Untested(pending []string) []string {
	if s.Records == nil || s.Edits == nil || len(pending) > 0 {
		return s.files(pending)
	}
	return append(s.files(nil), s.methods()...)
}

func (s Search) files(pending []string) []string {
	if s.Records == nil {
		return s.Choice.Untested
	}
	candidates := s.unrecorded()
	switch {
	case len(candidates) == 0 || (len(pending) == 0 && !slices.ContainsFunc(s.Catalog.Files, s.isUnclear)):
		return candidates
	case s.Edits != nil || len(s.Choice.Untested) == 0:
		return slices.DeleteFunc(candidates, s.graphReaches)
	}
	return slices.DeleteFunc(candidates, func(file string) bool { return !slices.Contains(s.Choice.Untested, file) })
}

// Unloaded lists the changed files that no test is known to load or read.
func (s Search) Unloaded() []string {
	if s.Records == nil {
		return s.Choice.Untested
	}
	return s.unrecorded()
}

// isUnclear reports whether the test may reach more than its record has. A red run stops short, and what a subprocess loads is not seen.
func (s Search) isUnclear(test catalog.Entry) bool {
	return !s.Records.Cache.Knows(test.Path) || s.Records.Cache.Revoked(test.Path) || s.Records.WhyBroad(test.Path, input.Tree) != ""
}

func (s Search) graphReaches(file string) bool {
	// A file that was listed before stays until some test is shown to reach it.
	wasListed := s.Edits != nil && slices.Contains(s.Edits.WasUntested, file)
	if wasListed && len(s.Edits.Changed) == 0 {
		return false
	}
	selected := s.Graph.Select(graph.Change{Paths: []string{file}, Depth: s.Workspace.Config.Depth})
	return len(selected.Untested) == 0 && (!wasListed || selected.Everything == "")
}

// unrecorded lists, sorted, the changed source files that are in no test's latest record.
func (s Search) unrecorded() []string {
	changed := s.Choice.Changed
	if s.Edits != nil {
		changed = slices.Concat(s.Edits.Changed, s.Edits.WasUntested)
	}
	unused, hidden := map[string]bool{}, s.Records.Boots.Ordinary().Hidden
	for _, name := range changed {
		file, _ := s.Workspace.Snapshot.Lookup(name)
		if file.IsPHP() && !s.Catalog.Has(name) && !slices.Contains(hidden, name) && !s.Workspace.IsHarmless(name) {
			unused[name] = true
		}
	}
	for i := 0; i < len(s.Catalog.Files) && len(unused) > 0; i++ {
		for key := range s.Records.Validator.Inputs(s.Catalog.Files[i].Path) {
			delete(unused, key.Source())
			if key.Kind == input.Migrations {
				maps.DeleteFunc(unused, func(file string, _ bool) bool { return path.Dir(file) == key.Name })
			}
		}
	}
	return slices.Sorted(maps.Keys(unused))
}
