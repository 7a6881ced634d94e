package selection

import (
	"errors"
	"flag"
	"maps"
	"os"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"probe/internal/protocol/task"
	"probe/internal/suite/catalog"
	"probe/internal/suite/reuse"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, so it can still choose another seed.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "1000")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func catalogOf(names ...string) *catalog.Catalog {
	var files []task.TestFile
	for _, name := range names {
		files = append(files, task.TestFile{Path: name, Tests: 1})
	}
	return catalog.New(files, nil, "")
}

// drawSuite draws test files, some of which depend on others, and evidence about a change to them.
func drawSuite(t *rapid.T) (*catalog.Catalog, Evidence) {
	evidence := Evidence{Standings: reuse.Standings{}, Stale: map[string][]string{}, Change: Change{Paths: []string{"app/A.php"}, Touched: map[string]string{}}}
	answer := &GraphAnswer{Reached: map[string]string{}, Doubt: rapid.SampledFrom([]string{"", "", "Everything runs, because of doubt."}).Draw(t, "doubt")}
	var files []task.TestFile
	count := rapid.IntRange(1, 7).Draw(t, "files")
	for i := range count {
		name := strconv.Itoa(i)
		file := task.TestFile{Path: name, Tests: 1, Declares: []string{name}}
		if other := rapid.IntRange(0, 3*count).Draw(t, "depends"); other < count && other != i {
			file.Depends = []string{strconv.Itoa(other)}
		}
		files = append(files, file)
		evidence.Standings[name] = rapid.SampledFrom([]reuse.Standing{
			{Green: true, Known: true}, {Green: true, Known: true}, {Green: true, Known: true, ConditionalSkip: "a:1"},
			{Known: true}, {Known: true, Revoked: true}, {Wasted: "a changed while it ran"}, {},
		}).Draw(t, "standing")
		if rapid.IntRange(0, 3).Draw(t, "touched") == 0 {
			evidence.Change.Touched[name] = "loads or reads app/A.php"
		}
		if rapid.Bool().Draw(t, "in the graph") {
			answer.Reached[name] = "static graph: app/A.php"
		}
	}
	if rapid.Bool().Draw(t, "graph was asked") {
		evidence.Change.Graph = answer
	}
	evidence.Change.UnrecordedAreCheap = rapid.Bool().Draw(t, "cheap")
	return catalog.New(files, nil, ""), evidence
}

func TestAFileIsLeftOutOnlyOnEvidence(t *testing.T) {
	t.Parallel()
	queries := []Query{{Scope: All}, {Scope: Affected, Base: "main"}, {Scope: Affected, Base: "main", TrustGraph: true}, {Scope: Affected, Paths: []string{"app/A.php"}}}
	rapid.Check(t, func(t *rapid.T) {
		cat, evidence := drawSuite(t)
		query := rapid.SampledFrom(queries).Draw(t, "query")
		choice, err := Choose(cat, evidence, query)
		if err != nil {
			t.Fatal(err)
		}
		isGate := query.Scope == All || (query.Base != "" && !query.TrustGraph)
		for _, file := range cat.Paths() {
			standing, answer := evidence.Standings[file], evidence.Change.Graph
			graphRulesOut := answer != nil && answer.Doubt == "" && answer.Reached[file] == ""
			switch {
			case slices.Contains(choice.Files, file):
				if choice.Reasons[file].String() == "" {
					t.Fatalf("%s is chosen for no reason", file)
				}
			case query.Scope == Affected && evidence.Change.Touched[file] != "":
				t.Fatalf("%s is left out, and its record has the change", file)
			case isGate && !standing.Reusable():
				t.Fatalf("a gate leaves out %s, which stands as %+v", file, standing)
			case !standing.Green && !graphRulesOut:
				t.Fatalf("%s is left out, and nothing rules it out", file)
			}
		}
		if !slices.Equal(cat.WithDependencies(choice.Files), choice.Files) {
			t.Fatalf("%v lacks a dependency, or is out of order", choice.Files)
		}
		if choice.Scope == All && len(choice.Files) != len(cat.Files) {
			t.Fatalf("%v is called all", choice.Files)
		}
	})
}

func TestAReusableFileRunsOnlyForItsDependencies(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		cat, evidence := drawSuite(t)
		choice, _ := Choose(cat, evidence, Query{Scope: All})
		for _, file := range choice.Files {
			if !slices.ContainsFunc(cat.Group(file), func(member string) bool { return !evidence.Standings[member].Reusable() }) {
				t.Fatalf("%s runs, though it and all that is tied to it can be reused", file)
			}
		}
	})
}

func TestEachFileHasItsReason(t *testing.T) {
	t.Parallel()
	evidence := Evidence{
		Standings: reuse.Standings{
			"green": {Green: true}, "skip": {Green: true, ConditionalSkip: "a:1"}, "red": {Revoked: true}, "wasted": {Wasted: "b moved"}, "stale": {Known: true},
		},
		Stale: map[string][]string{"stale": {"c changed", "d changed"}},
	}
	choice, _ := Choose(catalogOf("green", "skip", "red", "wasted", "stale", "new"), evidence, Query{Scope: All})
	want := map[string]Reason{"skip": {ConditionalSkip, "a:1"}, "red": {Kind: Revoked}, "wasted": {Wasted, "b moved"}, "stale": {Stale, "c changed"}, "new": {Kind: Unrecorded}}
	if choice.Scope != Affected || !maps.Equal(choice.Reasons, want) {
		t.Errorf("got %+v", choice)
	}
}

func TestWhenAllRunsANoticeSaysWhy(t *testing.T) {
	t.Parallel()
	stale := map[string][]string{"a": {"PHP changed", "x changed"}, "b": {"PHP changed"}}
	for want, c := range map[string]struct {
		evidence Evidence
		query    Query
	}{
		"Everything runs, because PHP changed.":          {Evidence{Standings: reuse.Standings{}, Stale: stale}, Query{Scope: All}},
		"Everything runs, because the clone is shallow.": {Evidence{Change: Change{Unknown: "the clone is shallow"}}, Query{Scope: Affected, Base: "main"}},
	} {
		choice, _ := Choose(catalogOf("a", "b"), c.evidence, c.query)
		if choice.Scope != All || !slices.Equal(choice.Notices, []string{want}) {
			t.Errorf("got %+v, want the notice %q", choice, want)
		}
	}
}

func TestGivenFilesMustBeTests(t *testing.T) {
	t.Parallel()
	cat := catalogOf("tests/A/One.php", "tests/AB/Two.php")
	choice, err := Choose(cat, Evidence{}, Query{Scope: Given, Tests: []string{"tests/A"}})
	if err != nil || !slices.Equal(choice.Files, []string{"tests/A/One.php"}) {
		t.Errorf("a folder gives %v (%v)", choice.Files, err)
	}
	for _, query := range []Query{{Scope: Given, Tests: []string{"app"}}, {Scope: Given, Exact: []task.File{{Path: "tests/Gone.php"}}}} {
		if _, err := Choose(cat, Evidence{}, query); err == nil {
			t.Errorf("%+v is no error", query)
		}
	}
}
