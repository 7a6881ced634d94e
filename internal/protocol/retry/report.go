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
	var forgiven results.Report
	for _, l := range s.lapses {
		into := &forgiven
		if s.stands(l) || !sameInputs {
			into = &report
		}
		steady := into == &report && !s.flaky(l)
		if l.key != (key{}) {
			test := l.test
			test.Steady = steady
			put(into, test)
		}
		for _, problem := range l.problems {
			problem.Steady = steady
			into.Problems = append(into.Problems, problem)
		}
	}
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
	report.Tests = slices.Clone(report.Tests)
	for _, test := range report.Forgiven.Tests {
		put(&report, test)
	}
	report.Forgiven = nil
	return report
}

func put(report *results.Report, test results.Test) {
	if at := slices.IndexFunc(report.Tests, func(other results.Test) bool { return keyOf(other) == keyOf(test) }); at >= 0 {
		report.Tests[at] = test
	} else {
		report.Tests = append(report.Tests, test)
	}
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
