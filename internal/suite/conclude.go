package suite

import (
	"errors"
	"slices"
	"strings"

	"probe/internal/fault"
	"probe/internal/task"
	"probe/results"
)

// mostListed cuts the lists of a result.
const mostListed = 20

// Value is the value of a result of run_affected.
type Value struct {
	Ran       int    `json:"ran"`
	Files     int    `json:"files"`
	Reused    int    `json:"reused"`
	Failed    int    `json:"failed,omitempty"`
	Skipped   int    `json:"skipped,omitempty"`
	Selection string `json:"selection"`
	// Selected is nil when everything ran.
	Selected      []string `json:"selected,omitzero"`
	SelectedTotal int      `json:"selected_total,omitempty"`
	NotRun        []string `json:"not_run,omitempty"`
	NotRunTotal   int      `json:"not_run_total,omitempty"`
	Flaky         []string `json:"flaky,omitempty"`
	Repeat        int      `json:"repeat,omitempty"`
	Untested      []string `json:"untested,omitempty"`
	UntestedTotal int      `json:"untested_total,omitempty"`
	// Coverage is the percentage of executable lines that ran.
	Coverage *float64 `json:"coverage,omitempty"`
	// Missed and WouldRun are an audit's: the failing files that selection leaves out, and how many files it selects.
	Missed   []string `json:"missed,omitzero"`
	WouldRun *int     `json:"would_run,omitempty"`
	ShardMS  int64    `json:"shard_ms"`
	Mode     string   `json:"mode,omitempty"`
	Notice   string   `json:"notice,omitempty"`
	Profile  *Profile `json:"profile,omitempty"`

	account func() *Account
}

func (s *session) dryRun(chosen choice) (results.Result, error) {
	files := slices.DeleteFunc(slices.Clone(chosen.files), func(path string) bool {
		file := s.catalog.find(path)
		return file.Tests == 0 && !file.Broken && !s.setup.Narrows()
	})
	if s.setup.Narrows() && len(files) > 0 {
		var err error
		if files, err = s.matching(files); err != nil {
			return results.Result{}, err
		}
	}
	if len(files) == 0 && s.emptyIsError(chosen) {
		return results.Result{}, s.noTests()
	}
	slices.Sort(files)
	value := Value{Reused: s.reused(chosen), Selection: chosen.selection, Selected: append([]string{}, files...), Notice: strings.Join(s.notices, " ")}
	value.Untested, value.UntestedTotal = listed(s.untested(chosen, slices.DeleteFunc(files, func(path string) bool { return s.green[path] })))
	return results.Result{Status: results.Passed, Value: value}, nil
}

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
	if err := errors.Join(e.remember(summary, e.setup.Narrows() || chosen.exact != nil || e.Debug), e.tally.rememberPieces(e.call.Project), e.commit(summary)); err != nil {
		e.notice(err.Error())
	}
	chosen.untested = e.untested(chosen, summary.NotRun)
	if e.usesRecords() && e.asked() == selectionAll && interruption == nil {
		if err := e.rememberSources(); err != nil {
			e.notice(err.Error())
		}
	}
	if interruption == nil {
		interruption = e.cover(&summary)
	}
	result, err := e.verdict(chosen, summary, interruption, e.emptyIsError)
	e.journal.End(result, err, summary.Flaky, summary.Reports)
	return result, err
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

func (e *execution) value(chosen choice, summary results.Summary) Value {
	value := Value{
		Ran: summary.Ran, Files: len(summary.Files), Failed: summary.Failed, Skipped: summary.Skipped, Selection: chosen.selection,
		Reused: e.reused(chosen), Flaky: summary.Flaky, Mode: e.mode, Notice: strings.Join(e.notices, " "),
	}
	value.Repeat, value.Coverage = e.repeated(), e.covered
	value.account = func() *Account { return e.account(chosen, summary) }
	value.Untested, value.UntestedTotal = listed(chosen.untested)
	if chosen.audited != nil {
		value.Missed, value.WouldRun = e.missed(chosen.audited.files, summary), new(len(chosen.audited.files))
	}
	value.NotRun, value.NotRunTotal = listed(summary.NotRun)
	if chosen.selection != selectionAll {
		selected := slices.Concat(summary.Files, summary.NotRun)
		slices.Sort(selected)
		value.Selected, value.SelectedTotal = listed(append([]string{}, slices.Compact(selected)...))
	}
	var millis float64
	for _, report := range summary.Reports {
		for _, spent := range report.Millis {
			millis += spent
		}
	}
	value.ShardMS = int64(millis)
	if e.Profile {
		value.Profile = e.tally.profile(e.run.Runners(), summary.Reports)
	}
	return value
}

// listed cuts a list, and gives its length if it did.
func listed(items []string) ([]string, int) {
	if len(items) > mostListed {
		return items[:mostListed], len(items)
	}
	return items, 0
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
