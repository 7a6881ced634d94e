package suite

import (
	"errors"
	"slices"
	"strings"

	"probe/internal/base/fault"
	"probe/internal/protocol/task"
	"probe/results"
)

// emptyIsError tells "nothing is affected" from "there are no tests" and "the filter matches none".
func (s *session) emptyIsError(chosen choice) bool {
	if chosen.selection != selectionAffected || len(chosen.files) == 0 || !s.setup.Narrows() {
		return chosen.selection != selectionAffected
	}
	if s.setup.Filter != "" {
		return true
	}
	// A change may well reach no test of a group. A group with no test at all is a mistake.
	anywhere, err := s.matching(s.catalog.paths())
	return err != nil || len(anywhere) == 0
}

// conclude stores what the run showed, and gives the verdict. interruption is what ended the run early, if anything did.
func (e *execution) conclude(chosen choice, interruption error) (results.Result, error) {
	summary := e.ledger.Summary()
	if err := errors.Join(e.remember(summary, e.setup.Narrows() || chosen.exact != nil || e.Debug, e.collisions.writes), e.rememberPieces(), e.commit(summary)); err != nil {
		e.notice(err.Error())
	}
	chosen.untested = e.untested(chosen, summary.NotRun)
	if err := e.reportReuse(summary); err != nil {
		e.notice(err.Error())
	}
	if interruption == nil {
		interruption = e.cover(&summary)
	}
	if bailed := e.Bail && summary.Status == results.Failed; interruption == nil && !bailed {
		interruption = e.checkSources(chosen, &summary)
	}
	result, err := e.verdict(chosen, summary, interruption, e.emptyIsError)
	e.journal.End(result, err, summary.Flaky, summary.Reports)
	return result, err
}

// checkSources fails the changed files that do not parse, and stores what the next call is to count as changed.
func (e *execution) checkSources(chosen choice, summary *results.Summary) error {
	problems, err := e.unparsed(chosen)
	if err != nil {
		return err
	}
	broken := failUnparsed(summary, problems)
	if e.usesRecords() && e.asked() == selectionAll {
		if err := e.rememberSources(slices.Concat(chosen.untested, broken)); err != nil {
			e.notice(err.Error())
		}
	}
	return nil
}

// verdict writes the report and makes the result.
func (e *execution) verdict(chosen choice, summary results.Summary, interruption error, emptyIsError func(choice) bool) (results.Result, error) {
	if err := e.writeJUnit(summary.Reports); err != nil && interruption == nil {
		interruption = fault.New("junit", "%v", err)
	}
	result := results.Result{Status: summary.Status, Failures: summary.Failures, Forgiven: summary.Forgiven, Value: e.value(chosen, summary)}
	switch {
	case interruption != nil:
		cause := fault.Result(interruption)
		if result.Status = cause.Status; summary.Status != results.Failed {
			result.Failures = nil
		}
		result.Failures = append(cause.Failures, result.Failures...)
	case summary.Status == results.Passed && summary.Ran == 0 && emptyIsError(chosen):
		return results.Result{}, e.noTests()
	}
	if again := toRunAgain(summary); len(again) > 0 {
		runners := e.Runners
		if e.runners == 0 {
			runners = nil
		}
		e.call.RetryWith(Name, Input{
			Exact: again, Runners: runners, Filter: e.Filter, Group: e.Group, ExcludeGroup: e.ExcludeGroup,
			Testsuite: e.Testsuite, Configuration: e.Configuration, Timeout: e.Timeout, Args: e.Args,
			Retries: e.Retries, Repeat: e.Repeat, FailOnFlaky: e.FailOnFlaky,
		})
	}
	return result, nil
}

// toRunAgain addresses the red tests exactly, and whole files where the fault or the gap is not one test's.
func toRunAgain(summary results.Summary) []task.File {
	whole := setOf(summary.NotRun)
	red := map[string][]string{}
	for _, report := range summary.Reports {
		for _, test := range report.Tests {
			if test.Outcome.Red() {
				red[test.File] = append(red[test.File], test.ID)
			}
		}
		if len(report.Problems) > 0 {
			for path := range report.Millis {
				whole[path] = true
			}
		}
	}
	var files []task.File
	for path := range whole {
		files = append(files, task.File{Path: path})
	}
	for path, ids := range red {
		if !whole[path] {
			files = append(files, task.File{Path: path, Only: ids})
		}
	}
	slices.SortFunc(files, func(a, b task.File) int { return strings.Compare(a.Path, b.Path) })
	return files
}
