package tests

import (
	"slices"

	"probe/internal/protocol/task"
	"probe/internal/runner/executor/event"
	"probe/internal/runner/executor/fork"
	"probe/results"
)

// reportsOf divides a fork among its units.
func reportsOf(t *fork.Transcript, units []task.Unit, withCoverage bool) []results.Report {
	reports := make([]results.Report, len(units))
	for i, unit := range units {
		reports[i] = reportOf(t, unit)
		if withCoverage {
			reports[i].Coverage = coverageOf(t, unit, reports[i].Tests)
		}
	}
	addRemarks(t, reports)
	return reports
}

// reportOf is the unit's part of a fork. It shares in the problems of no file, and of those that it needs.
func reportOf(t *fork.Transcript, unit task.Unit) results.Report {
	report := results.Report{Unit: unit.ID, Millis: map[string]float64{}}
	paths := unit.Paths()
	var forgiven results.Report
	report.Tests = slices.Grow(report.Tests, countIn(t.Tests, paths))
	for i, test := range t.Tests {
		if !slices.Contains(paths, test.File) {
			continue
		}
		report.Tests = append(report.Tests, test)
		if failed, was := t.Retried[i]; was && test.Outcome == results.TestPassed {
			forgiven.Tests = append(forgiven.Tests, failed)
		}
	}
	for _, problem := range t.Problems {
		needed := slices.ContainsFunc(unit.Needs, func(need task.File) bool { return need.Path == problem.File })
		if problem.File == "" || needed || slices.Contains(paths, problem.File) {
			report.Problems = append(report.Problems, problem)
		}
	}
	for _, path := range paths {
		if millis, loaded := t.Millis[path]; loaded && (t.Planned || t.At.File == path) {
			report.MarkLoaded(path)
			report.Millis[path] = millis
		}
		report.Writes = append(report.Writes, t.Wrote[path]...)
	}
	if forgiven.Red() && !report.Red() {
		report.Flaky, report.Forgiven = true, &forgiven
	}
	return report
}

func countIn(tests []results.Test, paths []string) (n int) {
	for i := range tests {
		if slices.Contains(paths, tests[i].File) {
			n++
		}
	}
	return n
}

// coverageOf gives a unit's pieces of coverage, with an empty one for each file that ran and left none, or died.
func coverageOf(t *fork.Transcript, unit task.Unit, tests []results.Test) (pieces [][]byte) {
	ran := map[string]bool{}
	for _, test := range tests {
		ran[test.File] = ran[test.File] || test.Outcome != ""
	}
	for _, path := range unit.Paths() {
		before := len(pieces)
		for e := range fork.All[event.Coverage](t) {
			if e.File == path {
				pieces = append(pieces, e.Piece)
			}
		}
		if ran[path] && (len(pieces) == before || (t.Crashed() && t.At.File == path)) {
			pieces = append(pieces, nil)
		}
	}
	return pieces
}

// Complete reports whether each of the unit's files loaded and each of its tests has a verdict.
func Complete(unit task.Unit, report results.Report) bool {
	return len(report.Loaded) == len(unit.Files) && CountFinished(report.Tests) == len(report.Tests)
}

// CountFinished counts the tests that have a verdict.
func CountFinished(tests []results.Test) int {
	n := 0
	for _, test := range tests {
		if test.Outcome != "" {
			n++
		}
	}
	return n
}

// HasOwnFault reports whether a report is red for more than a fault of no file, which all units of a fork share.
func HasOwnFault(report results.Report) bool {
	return results.Report{Tests: report.Tests}.Red() ||
		slices.ContainsFunc(report.Problems, func(problem results.Problem) bool { return problem.File != "" })
}
