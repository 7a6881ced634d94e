package selection

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"probe/internal/suite/catalog"
)

// notRuledOut is how a change reaches a file when nothing shows that it does not.
const notRuledOut = "no record rules it out"

// Reach is the test files that a change reaches.
type Reach struct {
	// Changed are the change's files, and Untested those that the static graph finds no test for, if it was asked.
	Changed, Untested []string
	// How says it of each test file, in a few words.
	How map[string]string
	// Doubt is why every file without a green record counts as reached, if it does.
	Doubt string
}

// ReachOf asks the records, and the static graph about the test files that have no green one that holds. It is pure.
func ReachOf(cat *catalog.Catalog, evidence Evidence) Reach {
	reach, open := reachByRecords(cat, evidence)
	answer := evidence.Change.Graph
	if answer == nil {
		reach.addUnproven(open)
		return reach
	}
	reach.Untested = answer.Untested
	if answer.Doubt != "" {
		reach.Doubt = answer.Doubt
		reach.addUnproven(open)
	}
	for _, test := range open {
		if how := answer.Reached[test]; how != "" {
			reach.How[test] = how
		}
	}
	return reach
}

// Tests lists the reached files, sorted.
func (r Reach) Tests() []string { return slices.Sorted(maps.Keys(r.How)) }

// Choose picks these files, and those whose tests theirs depend on.
func (r Reach) Choose(cat *catalog.Catalog, files []string) Choice {
	choice := newChoice(Affected, cat.WithDependencies(files), Reason{Kind: Linked})
	choice.Changed, choice.Untested = r.Changed, r.Untested
	for _, file := range choice.Files {
		if how := r.How[file]; how != "" {
			choice.Reasons[file] = Reason{Reached, how}
		}
	}
	return choice
}

// ChooseAll picks every reached file, and those that dependencies between tests tie to one.
func (r Reach) ChooseAll(cat *catalog.Catalog) Choice {
	return r.Choose(cat, cat.WithDependents(r.Tests()))
}

func (r Reach) addUnproven(tests []string) {
	for _, test := range tests {
		r.How[test] = notRuledOut
	}
}

func reachOfTouched(change Change) Reach {
	reach := Reach{Changed: change.Paths, How: map[string]string{}}
	maps.Copy(reach.How, change.Touched)
	return reach
}

// reachByRecords also returns the files that are still open: neither reached, nor ruled out by a green record.
func reachByRecords(cat *catalog.Catalog, evidence Evidence) (reach Reach, open []string) {
	reach = reachOfTouched(evidence.Change)
	if evidence.Change.UnrecordedAreCheap {
		reach.Doubt = "Everything runs, because the suite is estimated under selective.full_suite_under_ms."
		reach.addUnproven(unrecordedFiles(cat, evidence))
	}
	return reach, slices.DeleteFunc(cat.Paths(), func(test string) bool { return reach.How[test] != "" || evidence.Standings[test].Green })
}

// unrecordedFiles lists the untouched files for which no record tells all that they reach. A red run stops short.
func unrecordedFiles(cat *catalog.Catalog, evidence Evidence) []string {
	return slices.DeleteFunc(cat.Paths(), func(test string) bool {
		standing := evidence.Standings[test]
		return evidence.Change.Touched[test] != "" || (standing.Known && !standing.Revoked)
	})
}

func chooseAffected(cat *catalog.Catalog, evidence Evidence, query Query) Choice {
	var choice Choice
	switch change := evidence.Change; {
	case change.Unknown != "":
		choice = widened(cat, "Everything runs, because "+change.Unknown+".")
	case len(change.Paths) == 0:
		choice = Choice{Scope: Affected}
	case query.Base != "" && !query.TrustGraph:
		choice = chooseAsGate(cat, evidence)
	default:
		choice = chooseReached(cat, ReachOf(cat, evidence))
	}
	choice.Notices = slices.Concat(evidence.Notices, choice.Notices)
	return choice
}

func chooseReached(cat *catalog.Catalog, reach Reach) Choice {
	if reach.Doubt != "" && len(reach.How) == len(cat.Files) {
		return widened(cat, reach.Doubt)
	}
	choice := reach.ChooseAll(cat)
	if reach.Doubt != "" {
		choice.Notices = []string{strings.Replace(reach.Doubt, "Everything runs", "Every test file without a green record runs", 1)}
	}
	return choice
}

// chooseAsGate leaves a test file out only on a green record that holds and has none of the changed files.
func chooseAsGate(cat *catalog.Catalog, evidence Evidence) Choice {
	reach, unproven := reachOfTouched(evidence.Change), 0
	for _, file := range cat.Files {
		standing := evidence.Standings[file.Path]
		if reach.How[file.Path] != "" || standing.Reusable() {
			continue
		}
		reach.How[file.Path] = notRuledOut
		if !standing.Green && file.Tests > 0 {
			unproven++
		}
	}
	choice := reach.ChooseAll(cat)
	if unproven > 0 {
		choice.Notices = []string{fmt.Sprintf("Every test file without a green record runs (%d); --trust-graph would ask the static graph about them.", unproven)}
	}
	return choice
}

func widened(cat *catalog.Catalog, why string) Choice {
	choice := newChoice(All, cat.Paths(), Reason{Widened, why})
	choice.Notices = []string{why}
	return choice
}
