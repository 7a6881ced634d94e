package suite

import (
	"slices"

	"probe/internal/suite/catalog"
	"probe/internal/suite/selection"
)

// Preview is the value of a dry run.
func Preview(opened *Opened, choice selection.Choice) (Value, error) {
	files, err := withTests(opened, choice.Files)
	if err != nil {
		return Value{}, err
	}
	if len(files) == 0 && NeedsTests(opened, choice) {
		return Value{}, opened.Request.NoTests()
	}
	slices.Sort(files)
	standings := opened.Standings()
	value := Value{
		Spared: SparedBy(choice, opened.Catalog, standings, opened.Workspace.Began), Selection: choice.Scope, Selected: append([]string{}, files...),
		RetriedSkips: retriedSkips(standings, choice), Notice: opened.Notices.String(),
	}
	pending := slices.DeleteFunc(files, func(file string) bool { return standings[file].Green })
	value.Untested, value.UntestedTotal = Listed(opened.Search(choice).Untested(pending))
	return value, nil
}

// NeedsTests reports whether it is an error if the choice runs no test. It tells "nothing is affected"
// from "there are no tests" and "the filter matches none".
func NeedsTests(opened *Opened, choice selection.Choice) bool {
	filters := opened.Request.Settings.Filters
	switch {
	case choice.Scope != selection.Affected:
		return true
	case len(choice.Files) == 0 || !filters.Narrows():
		return false
	case filters.Filter != "":
		return true
	}
	// A change may well reach no test of a group. A group with no test at all is a mistake.
	anywhere, err := withTests(opened, opened.Catalog.Paths())
	return err != nil || len(anywhere) == 0
}

// withTests lists those of the files that have a test to run, or that do not load.
func withTests(opened *Opened, files []string) ([]string, error) {
	if opened.Request.Settings.Filters.Narrows() && len(files) > 0 {
		return catalog.Matching(opened.Workspace, opened.Catalog, opened.Dispatcher, slices.Clone(files), opened.Graph.Needs)
	}
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		entry := opened.Catalog.Find(file)
		return entry.Tests == 0 && !entry.Broken
	}), nil
}
