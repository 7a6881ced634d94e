package retry

import (
	"fmt"
	"slices"

	"probe/results"
)

// Report is the unit's one report, with each test once and a failed test's first failure.
// Tries that did not have the same inputs show no flake, and forgive nothing.
func (s *Series) Report(sameInputs bool) results.Report {
	report := withoutFailures(s.base)
	report.Flaky, report.Isolate = sameInputs && s.Mixed(), s.isolate
	var standing, forgiven results.Report
	for _, l := range s.lapses {
		into := &forgiven
		if s.stands(l) || !sameInputs {
			into = &standing
		}
		steady := into == &standing && !s.flaky(l)
		if l.key != (key{}) {
			test := l.test
			test.Steady, test.Tries, test.Failures = steady, s.tries, l.failures
			into.Tests = append(into.Tests, test)
		}
		for _, problem := range l.problems {
			problem.Steady = steady
			into.Problems = append(into.Problems, problem)
		}
	}
	report.Tests, report.Problems = Overlay(report.Tests, standing.Tests), standing.Problems
	if forgiven.Red() {
		report.Forgiven = &forgiven
	}
	return report
}

// Unforgiven makes red again the tests that passed only when the runner itself tried them again.
func Unforgiven(report results.Report) results.Report {
	if report.Forgiven == nil {
		return report
	}
	report.Tests, report.Forgiven = Overlay(report.Tests, report.Forgiven.Tests), nil
	return report
}

// Overlay is a copy of tests with each of the others in its namesake's place, or else at the end.
func Overlay(tests, others []results.Test) []results.Test {
	tests = slices.Clone(tests)
	places := make(map[key]int, len(tests))
	for i, test := range slices.Backward(tests) {
		places[keyOf(test)] = i
	}
	for _, test := range others {
		if at, known := places[keyOf(test)]; known {
			tests[at] = test
		} else {
			tests = append(tests, test)
		}
	}
	return tests
}

// Rates has a sentence for each flake, saying how often it failed.
func (s *Series) Rates() []string {
	var rates []string
	for _, l := range s.lapses {
		name := l.test.Title()
		if l.key == (key{}) {
			name = s.base.Unit
		}
		if s.flaky(l) {
			rates = append(rates, fmt.Sprintf("%s failed %d of %d tries.", name, l.failures, s.tries))
		}
	}
	return rates
}

// Confirmed marks the failures of a runner's second run that its first had too.
func Confirmed(second, first results.Report) results.Report {
	if second.Flaky {
		return second
	}
	red := map[key]bool{}
	for _, test := range first.Tests {
		red[keyOf(test)] = test.Outcome.Red()
	}
	for i, test := range second.Tests {
		second.Tests[i].Steady = test.Outcome.Red() && (test.Steady || red[keyOf(test)])
	}
	for i := range second.Problems {
		second.Problems[i].Steady = second.Problems[i].Steady || len(first.Problems) > 0
	}
	return second
}
