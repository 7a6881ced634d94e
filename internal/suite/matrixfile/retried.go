package matrixfile

import (
	"slices"

	"probe/results"
)

// withEarlier adds to a unit's report what an earlier attempt shows. No failure is dropped: one
// that the later attempt made good is forgiven, unless strict, and any other stands.
func withEarlier(latest, earlier results.Report, strict bool) results.Report {
	merged, forgiven := clone(&latest), clone(latest.Forgiven)
	merged.Isolate = latest.Isolate || earlier.Isolate
	for i, test := range merged.Tests {
		merged.Tests[i].Steady = test.Outcome.Red() && (test.Steady || !latest.Flaky) && !passed(earlier, test)
	}
	for i, problem := range merged.Problems {
		merged.Problems[i].Steady = (problem.Steady || !latest.Flaky) && !isGreen(earlier)
	}

	lapses := clone(earlier.Forgiven)
	for _, test := range slices.Concat(earlier.Tests, lapses.Tests) {
		if !test.Outcome.Red() || outcomeOf(merged, test).Red() || outcomeOf(forgiven, test).Red() {
			continue
		}
		test.Steady = !passed(latest, test) && !passed(earlier, test)
		if test.Steady || (strict && outcomeOf(earlier, test).Red()) {
			put(&merged, test)
		} else {
			put(&forgiven, test)
		}
	}
	for _, problem := range slices.Concat(earlier.Problems, lapses.Problems) {
		if hasProblem(merged, problem) || hasProblem(forgiven, problem) {
			continue
		}
		problem.Steady = !isGreen(latest) && hasProblem(earlier, problem)
		if problem.Steady || (strict && hasProblem(earlier, problem)) {
			merged.Problems = append(merged.Problems, problem)
		} else {
			forgiven.Problems = append(forgiven.Problems, problem)
		}
	}

	if forgiven.Red() {
		merged.Forgiven = &forgiven
	}
	merged.Flaky = forgiven.Red() ||
		slices.ContainsFunc(merged.Tests, func(test results.Test) bool { return test.Outcome.Red() && !test.Steady }) ||
		slices.ContainsFunc(merged.Problems, func(problem results.Problem) bool { return !problem.Steady })
	return merged
}

func clone(report *results.Report) results.Report {
	if report == nil {
		return results.Report{}
	}
	copied := *report
	copied.Tests, copied.Problems = slices.Clone(report.Tests), slices.Clone(report.Problems)
	return copied
}

// isGreen reports whether the unit passed whole.
func isGreen(report results.Report) bool { return !report.Red() && report.Finished() }

// passed also holds for a test that has another name in a green report.
func passed(report results.Report, test results.Test) bool {
	return outcomeOf(report, test) == results.TestPassed || isGreen(report)
}

func indexOf(report results.Report, test results.Test) int {
	return slices.IndexFunc(report.Tests, func(other results.Test) bool { return other.File == test.File && other.ID == test.ID })
}

func outcomeOf(report results.Report, test results.Test) results.Outcome {
	if at := indexOf(report, test); at >= 0 {
		return report.Tests[at].Outcome
	}
	return ""
}

func put(report *results.Report, test results.Test) {
	if at := indexOf(*report, test); at >= 0 {
		report.Tests[at] = test
	} else {
		report.Tests = append(report.Tests, test)
	}
}

// hasProblem leaves the message aside, which may name a machine's own paths.
func hasProblem(report results.Report, problem results.Problem) bool {
	return slices.ContainsFunc(report.Problems, func(other results.Problem) bool {
		return other.File == problem.File && other.Test == problem.Test && other.Fault.Type == problem.Fault.Type
	})
}
