package quarantine

import (
	"regexp"
	"slices"
	"strings"

	"probe/results"
)

// unmetDependency matches PHPUnit's reason for skipping a test. It captures "Class::method" or "Class::class".
var unmetDependency = regexp.MustCompile(`^This test depends on "(.+)" to pass`)

// stranded lists the tests outside quarantine that were skipped for a dependency, unless that goes back to a test which skipped itself.
func (l List) stranded(report results.Report) []results.Test {
	var dependents []results.Test
	skipped, failed := map[string]bool{}, map[string]bool{}
	for _, test := range report.Tests {
		switch {
		case test.Outcome.Red():
			addTargets(failed, test)
		case test.Outcome != results.TestSkipped:
		case unmetDependency.MatchString(test.Reason):
			dependents = append(dependents, test)
		default:
			addTargets(skipped, test)
		}
	}
	// A dependency runs before its dependents, so one pass follows a whole chain.
	var stranded []results.Test
	for _, test := range dependents {
		target := unmetDependency.FindStringSubmatch(test.Reason)[1]
		if skipped[target] && !failed[target] {
			addTargets(skipped, test)
		} else {
			addTargets(failed, test)
			stranded = append(stranded, test)
		}
	}
	return slices.DeleteFunc(stranded, func(test results.Test) bool { return l.Of(test) != nil })
}

// addTargets adds the names by which other tests depend on this one.
func addTargets(targets map[string]bool, test results.Test) {
	method := test.WithoutDataSet().ID
	class, _, _ := strings.Cut(method, "::")
	targets[method], targets[class+"::class"] = true, true
}
