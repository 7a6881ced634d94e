// Package audit runs everything, and lists the failing test files that the selection would have left out.
package audit

import (
	"context"
	"slices"

	"probe/internal/base/sets"
	"probe/internal/suite"
	"probe/internal/suite/schedule"
	"probe/internal/suite/selection"
	"probe/internal/tool"
	"probe/results"
)

// Input is the arguments of audit.
type Input struct {
	Paths         tool.List `json:"paths,omitempty" help:"audit the selection for these 'PATHS', not that of a call with no flags"`
	Base          string    `json:"base,omitempty" help:"audit the selection for what differs from the merge base with 'REF'"`
	TrustGraph    bool      `json:"trust_graph,omitempty" help:"with --base, let the static graph leave out test files that have no green record"`
	Runners       *int      `json:"runners,omitempty" help:"use 'N' local runners (default: one for each usable CPU)"`
	JUnit         string    `json:"junit,omitempty" help:"write a JUnit report to 'FILE'"`
	Testsuite     tool.List `json:"testsuite,omitempty" help:"run the test suites with these 'NAMES'"`
	Configuration string    `json:"configuration,omitempty" help:"read PHPUnit's configuration from 'FILE'"`
	Timeout       string    `json:"timeout,omitempty" help:"fail a test file after this 'DURATION', such as 90s or 5m; 0 for no limit"`
}

// audited is the call whose selection is put to the test.
func (in Input) audited() suite.Input {
	return suite.Input{
		Paths: in.Paths, Base: in.Base, TrustGraph: in.TrustGraph, Runners: in.Runners, JUnit: in.JUnit,
		Testsuite: in.Testsuite, Configuration: in.Configuration, Timeout: in.Timeout,
	}
}

// NoteEarlyError tells the page, as for run_affected.
func (in Input) NoteEarlyError(call *tool.Call, err error) { in.audited().NoteEarlyError(call, err) }

// ClearOutputs empties an earlier report, as for run_affected.
func (in Input) ClearOutputs(cwd string) { in.audited().ClearOutputs(cwd) }

// Check finds what is wrong with the input or the project, without starting anything.
func Check(call *tool.Call, in Input) error { return suite.Check(call, in.audited()) }

// Service audits one project's selection.
type Service struct{ Suite *suite.Service }

// Run answers one call. Its value is a suite.Value, with Missed and WouldRun.
func (s Service) Run(ctx context.Context, call *tool.Call, in Input) (results.Result, error) {
	request, err := s.Suite.Resolve(call, in.audited())
	if err != nil {
		return results.Result{}, err
	}
	return s.Suite.OpenToRun(ctx, call, request, func(opened *suite.Opened) (results.Result, error) {
		selected, err := suite.Choose(ctx, opened)
		if err != nil {
			return results.Result{}, err
		}
		result, outcome, err := suite.Execute(ctx, opened, selection.Everything(opened.Catalog))
		if value, ran := result.Value.(suite.Value); ran {
			value.Missed, value.WouldRun = missed(selected.Files, outcome), new(len(selected.Files))
			result.Value = value
		}
		return result, err
	})
}

// missed lists the files that failed and that were not selected.
func missed(selected []string, outcome schedule.Outcome) []string {
	files, wouldRun := []string{}, sets.Of(selected)
	for _, report := range outcome.Summary.Reports {
		if report.Blocks() {
			files = append(files, slices.DeleteFunc(outcome.Units[report.Unit].Paths(), func(file string) bool { return wouldRun[file] })...)
		}
	}
	slices.Sort(files)
	return files
}
