package suite

import (
	"context"
	"slices"

	"probe/internal/tool"
	"probe/results"
)

// AuditInput is the arguments of audit.
type AuditInput struct {
	Paths         tool.List `json:"paths,omitempty" help:"audit the selection for these 'PATHS', not that of a call with no flags"`
	Base          string    `json:"base,omitempty" help:"audit the selection for what differs from the merge base with 'REF'"`
	TrustGraph    bool      `json:"trust_graph,omitempty" help:"with --base, let the static graph leave out test files that have no green record"`
	Runners       *int      `json:"runners,omitempty" help:"use 'N' local runners (default: one for each usable CPU)"`
	JUnit         string    `json:"junit,omitempty" help:"write a JUnit report to 'FILE'"`
	Testsuite     tool.List `json:"testsuite,omitempty" help:"run the test suites with these 'NAMES'"`
	Configuration string    `json:"configuration,omitempty" help:"read PHPUnit's configuration from 'FILE'"`
	Timeout       string    `json:"timeout,omitempty" help:"fail a test file after this 'DURATION', such as 90s or 5m; 0 for no limit"`
}

func (in AuditInput) asRun() Input {
	return Input{
		Paths: in.Paths, Base: in.Base, TrustGraph: in.TrustGraph, Runners: in.Runners, JUnit: in.JUnit, Testsuite: in.Testsuite, Configuration: in.Configuration, Timeout: in.Timeout,
		audited: true,
	}
}

// NoteEarlyError tells the page, as for run_affected.
func (in AuditInput) NoteEarlyError(call *tool.Call, err error) { in.asRun().NoteEarlyError(call, err) }

// ClearOutputs empties an earlier report, as for run_affected.
func (in AuditInput) ClearOutputs(cwd string) { in.asRun().ClearOutputs(cwd) }

// CheckAudit finds what is wrong with the input or the project, without starting anything.
func CheckAudit(call *tool.Call, in AuditInput) error { return Check(call, in.asRun()) }

// Audit answers one call of audit: everything runs, and the selection is held against the failures.
func (s *Service) Audit(ctx context.Context, call *tool.Call, in AuditInput) (results.Result, error) {
	return s.Run(ctx, call, in.asRun())
}

// missed lists the files that failed and that the selection would have left out.
func (e *execution) missed(selected []string, summary results.Summary) []string {
	missed, wouldRun := []string{}, setOf(selected)
	for _, report := range summary.Reports {
		if report.Red() {
			missed = append(missed, slices.DeleteFunc(e.units[report.Unit].Paths(), func(path string) bool { return wouldRun[path] })...)
		}
	}
	slices.Sort(missed)
	return missed
}
