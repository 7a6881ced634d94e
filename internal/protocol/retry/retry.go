// Package retry turns the tries of one unit into its one report, for --repeat and --retries. It is pure.
//
// A failure is forgiven only if the runner passed the whole unit afterwards, because one failure can
// hide another from the exit code. Forgiven or not, a failure is never dropped from the report.
package retry

import (
	"slices"

	"probe/results"
)

// Policy says how often a unit runs.
type Policy struct {
	// Repeat is how many times the unit must pass; 0 means once.
	Repeat int
	// Retries is how often each test may fail in each of those.
	Retries     int
	FailOnFlaky bool
	// Bail gives up the remaining repeats once the unit is sure to be red.
	Bail bool
}

// key addresses a test. The zero key stands for all that goes wrong outside one.
type key struct{ file, id string }

func keyOf(test results.Test) key { return key{test.File, test.ID} }

// lapse is a test that has failed, or the unit's problems.
type lapse struct {
	key key
	// test or problems is the first failure.
	test     results.Test
	problems []results.Problem
	failures int
	// stands means that some repeat ended without making it good.
	stands bool
}

// Series is the tries of one unit so far.
type Series struct {
	policy         Policy
	tries, repeats int
	// base gives the report its tests that never failed, and its times.
	base results.Report
	// lapses are in the order of their first failures, and lapseAt has each by its key.
	lapses  []*lapse
	lapseAt map[key]*lapse
	// passed has each test that any try has planned, and whether it ever passed.
	passed map[key]bool
	// spent counts the failures of the current repeat.
	spent map[key]int
	// green means that some try was; gap, that one had neither a failure nor all of its verdicts.
	green, gap, isolate bool
}

// Begin starts a series.
func Begin(policy Policy) *Series {
	return &Series{policy: policy, lapseAt: map[key]*lapse{}, passed: map[key]bool{}, spent: map[key]int{}}
}

// Add takes the report of the next try.
func (s *Series) Add(report results.Report) {
	s.isolate = s.isolate || report.Isolate
	exhausted := s.note(report)
	// A runner that calls a report flaky has seen the unit pass since, which is as good as a retry.
	s.green = s.green || report.Flaky
	if report.Flaky && !exhausted && report.Finished() {
		report = withoutFailures(report)
		s.note(report)
	}
	if report.Red() && !exhausted {
		return
	}
	if report.Red() {
		s.uphold(report)
	}
	s.repeats++
	clear(s.spent)
}

// note records one try, and reports whether something has now failed more often than it may.
func (s *Series) note(report results.Report) (exhausted bool) {
	// Tests whose names are new on each try share one allowance, or they would never use it up.
	charges := map[key]int{}
	for _, test := range report.Tests {
		at := keyOf(test)
		passed, planned := s.passed[at]
		s.passed[at] = passed || test.Outcome == results.TestPassed
		if !test.Outcome.Red() {
			continue
		}
		s.lapseOf(lapse{key: at, test: test}).failures++
		if !planned && s.tries > 0 {
			s.spent[at], at = 1, key{}
		}
		charges[at] = cost(test.Steady)
	}
	if len(report.Problems) > 0 {
		s.lapseOf(lapse{problems: report.Problems}).failures++
		charges[key{}] = cost(report.Problems[0].Steady)
	}
	for at, charge := range charges {
		s.spent[at] += charge
		exhausted = exhausted || s.spent[at] > s.policy.Retries
	}

	s.tries++
	if !report.Red() {
		s.green, s.gap = s.green || report.Finished(), !report.Finished()
	}
	if s.tries == 1 || s.gap || (report.Finished() && (s.base.Red() || !s.base.Finished())) {
		s.base = report
	}
	return exhausted
}

// cost counts the run that confirmed a failure as a retry, so that batching does not add one.
func cost(confirmed bool) int {
	if confirmed {
		return 2
	}
	return 1
}

func (s *Series) lapseOf(first lapse) *lapse {
	if s.lapseAt[first.key] == nil {
		s.lapseAt[first.key], s.lapses = &first, append(s.lapses, &first)
	}
	return s.lapseAt[first.key]
}

// uphold ends a repeat with a red try. Of the repeat's failures, it makes good only tests that it passed.
func (s *Series) uphold(last results.Report) {
	for _, test := range last.Tests {
		if test.Outcome == results.TestPassed {
			delete(s.spent, keyOf(test))
		}
	}
	for _, l := range s.lapses {
		l.stands = l.stands || s.spent[l.key] > 0
	}
}

// Done reports whether no further try is wanted.
func (s *Series) Done() bool {
	// A file in which a filter leaves no test is not worth repeating.
	if s.gap || (len(s.passed) == 0 && !s.Failed()) {
		return true
	}
	if len(s.spent) > 0 {
		return false
	}
	return s.repeats >= s.policy.Repeat || (s.policy.Bail && slices.ContainsFunc(s.lapses, s.stands))
}

// Failed reports whether any try was red.
func (s *Series) Failed() bool { return len(s.lapses) > 0 }

// Mixed reports whether something failed in one try and passed in another.
func (s *Series) Mixed() bool { return slices.ContainsFunc(s.lapses, s.flaky) }

func (s *Series) flaky(l *lapse) bool { return s.green || s.passed[l.key] }

// stands also holds for a failure whose retry has not come back.
func (s *Series) stands(l *lapse) bool {
	return l.stands || s.policy.FailOnFlaky || s.spent[l.key] > 0 || s.gap
}

func withoutFailures(report results.Report) results.Report {
	report.Tests, report.Problems = slices.Clone(report.Tests), nil
	for i, test := range report.Tests {
		if test.Outcome.Red() {
			report.Tests[i].Outcome, report.Tests[i].Fault, report.Tests[i].Output = results.TestPassed, nil, ""
		}
	}
	return report
}
