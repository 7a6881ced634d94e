package results

import (
	"cmp"
	"slices"
)

// flakes are the report's failures that did not repeat, forgiven ones included.
func (r Report) flakes() []Failure {
	if !r.Flaky {
		return nil
	}
	unsteady := Report{
		Tests:    slices.DeleteFunc(slices.Clone(r.Tests), func(test Test) bool { return test.Steady }),
		Problems: slices.DeleteFunc(slices.Clone(r.Problems), func(problem Problem) bool { return problem.Steady }),
	}
	return append(unsteady.Failures(), r.forgiven().Failures()...)
}

func (r Report) forgiven() Report {
	if r.Forgiven == nil {
		return Report{}
	}
	return *r.Forgiven
}

// addFlakes comes after the failures, whose numbers the forgiven ones continue.
func (s *Summary) addFlakes() {
	for _, report := range s.Reports {
		var names []string
		for _, row := range report.flakes() {
			if name := cut(cmp.Or(row.Test, row.File, report.Unit), maxSubject); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		s.Flaky = append(s.Flaky, names...)
		for _, row := range report.forgiven().Failures() {
			row.ID, row.Forgiven, row.Quarantine = s.nextID(), true, nil
			s.Forgiven = append(s.Forgiven, row)
		}
	}
}

// noteFlake adds a forgiven failure to the case that was written last, as Maven Surefire does.
func (r *junitRoot) noteFlake(test Test, forgiven Report) {
	at := slices.IndexFunc(forgiven.Tests, func(failed Test) bool { return failed.File == test.File && failed.ID == test.ID })
	if at < 0 {
		return
	}
	earlier := forgiven.Tests[at]
	earlier.Quarantine = nil
	cases, failed := r.byFile[test.File].Cases, earlier.junit()
	cases[len(cases)-1].FlakyFailure, cases[len(cases)-1].FlakyError = failed.Failure, failed.Error
}
