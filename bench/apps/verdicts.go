package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"probe/bench/internal/plain"
)

// verdicts is how all of Probe's runs compare with all of the runner's.
type verdicts struct {
	// red is how many tests the runner's first run found red.
	red int
	// different describes each test to which Probe gave an outcome that the runner never did.
	different []string
	// flaky describes each other test on which the runner disagrees with itself.
	flaky []string
}

// compare refuses runs of the runner that differ in length: a worker died, and its time is no baseline.
func compare(runner, probe []plain.Report) (verdicts, error) {
	var v verdicts
	for _, report := range runner {
		if len(report) != len(runner[0]) {
			return v, fmt.Errorf("the parallel runner ran %d tests, and then %d", len(runner[0]), len(report))
		}
	}
	for _, test := range runner[0] {
		if test.Outcome == plain.Red {
			v.red++
		}
	}
	runs, ids := outcomesOf(slices.Concat(runner, probe))
	for _, id := range ids {
		theirs, ours := history(runs[:len(runner)], id), history(runs[len(runner):], id)
		line := fmt.Sprintf("%s: the runner %s; Probe %s", id, strings.Join(theirs, ", "), strings.Join(ours, ", "))
		switch {
		case len(without(ours, theirs)) > 0:
			v.different = append(v.different, line)
		case len(without(theirs, theirs[:1])) > 0:
			v.flaky = append(v.flaky, line)
		}
	}
	return v, nil
}

// outcomes is one run by test. A test has several if it ran twice, or shares its name.
type outcomes map[string][]string

// outcomesOf also returns every test that any of the runs has, in order.
func outcomesOf(reports []plain.Report) (runs []outcomes, ids []string) {
	known := map[string]bool{}
	for _, report := range reports {
		run := outcomes{}
		for _, test := range report {
			run[test.ID] = append(run[test.ID], string(test.Outcome))
			known[test.ID] = true
		}
		runs = append(runs, run)
	}
	return runs, slices.Sorted(maps.Keys(known))
}

// history is what each run made of one test.
func history(runs []outcomes, id string) []string {
	var all []string
	for _, run := range runs {
		all = append(all, cmp.Or(strings.Join(slices.Sorted(slices.Values(run[id])), "+"), "absent"))
	}
	return all
}

func redFiles(report plain.Report) []string {
	var files []string
	for _, test := range report {
		if test.Outcome == plain.Red && !slices.Contains(files, test.File) {
			files = append(files, test.File)
		}
	}
	return files
}

// without returns the items that are in none of the other lists.
func without(items []string, others ...[]string) []string {
	excluded := slices.Concat(others...)
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(excluded, item) })
}
