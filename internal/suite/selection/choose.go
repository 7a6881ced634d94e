package selection

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/protocol/task"
	"probe/internal/suite/catalog"
	"probe/internal/suite/reuse"
)

// Choice is the test files to run.
type Choice struct {
	// Scope may differ from the query's: a change can widen to All, and records can narrow All to Affected.
	Scope Scope
	// Files are in the catalog's order, and Reasons has one for each.
	Files   []string
	Reasons map[string]Reason
	// Exact, if not nil, narrows the files to certain tests.
	Exact map[string]task.File
	// Changed are the files that the query's change stands for, and Untested those that the static graph finds no test for.
	Changed, Untested []string
	Notices           []string
}

// Choose answers the query from the evidence alone. Its error is the user's mistake.
func Choose(cat *catalog.Catalog, evidence Evidence, query Query) (Choice, error) {
	switch {
	case len(query.Exact) > 0:
		return chooseExact(cat, query.Exact)
	case query.Scope == Given:
		return chooseGiven(cat, query)
	case query.Scope == Affected:
		return chooseAffected(cat, evidence, query), nil
	case query.Everything:
		return Everything(cat), nil
	case evidence.Standings == nil:
		return newChoice(All, cat.Paths(), Reason{Kind: NoReuse}), nil
	}
	return chooseNotReusable(cat, evidence), nil
}

// Everything chooses every file.
func Everything(cat *catalog.Catalog) Choice {
	return newChoice(All, cat.Paths(), Reason{Kind: Requested})
}

func newChoice(scope Scope, files []string, reason Reason) Choice {
	choice := Choice{Scope: scope, Files: files, Reasons: make(map[string]Reason, len(files))}
	for _, file := range files {
		choice.Reasons[file] = reason
	}
	return choice
}

func chooseGiven(cat *catalog.Catalog, query Query) (Choice, error) {
	var wanted []string
	for _, given := range query.Tests {
		under := slices.DeleteFunc(cat.Paths(), func(file string) bool { return !project.Under(file, given) })
		if len(under) == 0 {
			return Choice{}, fault.New(fault.Usage, "--tests: %s is not a test file of the suites in %s, and holds none. To run the tests that reach a file, use --paths.", given, query.Configuration)
		}
		wanted = append(wanted, under...)
	}
	return newChoice(Given, cat.WithDependencies(wanted), Reason{Kind: Named}), nil
}

func chooseExact(cat *catalog.Catalog, files []task.File) (Choice, error) {
	exact := map[string]task.File{}
	var notices []string
	for _, file := range files {
		if cat.Has(file.Path) {
			exact[file.Path] = file
		} else {
			notices = append(notices, file.Path+" is no longer a test file.")
		}
	}
	if len(exact) == 0 {
		return Choice{}, fault.New(fault.NoTests, "None of the test files that failed is in the suite any more. Run run_affected.")
	}
	choice := newChoice(Given, cat.WithDependencies(slices.Collect(maps.Keys(exact))), Reason{Kind: Rerun})
	choice.Exact, choice.Notices = exact, notices
	return choice, nil
}

// chooseNotReusable is the choice with no flags.
func chooseNotReusable(cat *catalog.Catalog, evidence Evidence) Choice {
	due := slices.DeleteFunc(cat.Paths(), func(file string) bool { return evidence.Standings[file].Reusable() })
	choice := Choice{Scope: Affected, Files: cat.WithDependencies(cat.WithDependents(due)), Reasons: map[string]Reason{}}
	if len(choice.Files) == len(cat.Files) {
		choice.Scope = All
	}
	for _, file := range choice.Files {
		choice.Reasons[file] = whyDue(cat.Find(file), evidence.Standings[file], evidence.Stale[file])
	}
	if cause := commonCause(len(cat.Files), due, evidence); cause != "" {
		choice.Notices = []string{cause}
	}
	return choice
}

func whyDue(file *catalog.Entry, standing reuse.Standing, stale []string) Reason {
	switch {
	case standing.Reusable():
		return Reason{Kind: GreenButLinked}
	case standing.Green:
		return Reason{ConditionalSkip, standing.ConditionalSkip}
	case !file.Loads():
		return Reason{Kind: DoesNotLoad}
	case standing.Wasted != "":
		return Reason{Wasted, standing.Wasted}
	case standing.Elsewhere:
		return Reason{Kind: RevokedElsewhere}
	case standing.Revoked:
		return Reason{Kind: Revoked}
	case len(stale) == 0:
		return Reason{Kind: Unrecorded}
	}
	return Reason{Stale, stale[0]}
}

// commonCause is a sentence that names the input which is responsible, when all or most of the files run again.
func commonCause(total int, due []string, evidence Evidence) string {
	if 2*len(due) <= total {
		return ""
	}
	counts, places := map[string]int{}, map[string]int{}
	for _, file := range due {
		for place, reason := range evidence.Stale[file] {
			counts[reason]++
			places[reason] += place
		}
	}
	if len(counts) == 0 {
		return ""
	}
	cause := slices.MinFunc(slices.Collect(maps.Keys(counts)), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], places[a]-places[b], strings.Compare(a, b))
	})
	switch {
	case !slices.ContainsFunc(slices.Collect(maps.Values(evidence.Standings)), func(standing reuse.Standing) bool { return standing.Green }):
		return "Everything runs, because " + cause + "."
	case 2*counts[cause] > total:
		return fmt.Sprintf("%d of %d test files run because %s.", counts[cause], total, cause)
	}
	return ""
}
