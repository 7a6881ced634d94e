// Package gate turns all that a run showed into its verdict. It is pure, and it is the one rule for a
// run, a shard of a plan and the merge of shards.
//
// A run passes only if every planned file has a verdict, nothing failed outside quarantine, and nothing cut it short.
package gate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"probe/internal/base/fault"
	"probe/internal/suite/coverage"
	"probe/results"
)

// Run is what a run showed.
type Run struct {
	// Summary is the tests' reports, held against the plan.
	Summary results.Summary
	// Coverage is nil unless it was measured in full.
	Coverage *coverage.Figure
	// Unparsed has the syntax errors in changed files that no test loads.
	Unparsed []results.Problem
	// Interruption is what kept the run from its end, if anything did. --bail is none.
	Interruption error
}

// Policy is what a run must meet besides passing its tests.
type Policy struct {
	// NeedsTests makes it an error if no test ran. A change that affects no test is none.
	NeedsTests  bool
	MinCoverage coverage.Minimum
}

// Verdict is the answer.
type Verdict struct {
	Status   results.Status
	Failures []results.Failure
	// Forgiven are the failures that a retry made good, or that are in quarantine.
	Forgiven []results.Failure
	// Reports are the summary's, and one for each file that does not parse.
	Reports []results.Report
	// NoTests means that the status is Error only because no test ran. The caller knows best why.
	NoTests bool
}

// Decide gives the verdict. It changes nothing that it is given.
func Decide(run Run, policy Policy) Verdict {
	summary := run.Summary
	v := Verdict{Status: summary.Status, Failures: slices.Clone(summary.Failures), Forgiven: summary.Forgiven, Reports: slices.Clone(summary.Reports)}
	if figure := run.Coverage; figure != nil && figure.Below(policy.MinCoverage) {
		v.fail(results.Failure{Message: fmt.Sprintf("Coverage is %v%% (%d of %d lines), below the minimum of %s%%.",
			figure.Percent(), figure.Covered, figure.Lines, policy.MinCoverage.Number())})
	}
	for _, problem := range run.Unparsed {
		v.failUnparsed(problem)
	}
	switch {
	case run.Interruption != nil:
		v.interrupt(run.Interruption)
	case v.Status == results.Passed && summary.Ran == 0 && policy.NeedsTests:
		v.Status, v.NoTests = results.Error, true
	}
	return v
}

// fail adds a failure, numbered after all others.
func (v *Verdict) fail(failure results.Failure) {
	failure.ID = strconv.Itoa(len(v.Failures) + len(v.Forgiven) + 1)
	v.Status, v.Failures = results.Failed, append(v.Failures, failure)
}

// failUnparsed adds a failure for a file that does not parse, unless a test has failed on it.
func (v *Verdict) failUnparsed(problem results.Problem) {
	if slices.ContainsFunc(v.Failures, func(failure results.Failure) bool { return strings.Contains(failure.Message, problem.File+":") }) {
		return
	}
	report := results.Report{Unit: problem.File, Problems: []results.Problem{problem}}
	v.fail(report.Failures()[0])
	v.Reports = append(v.Reports, report)
}

// interrupt puts the cause first. Real failures stay, but not the complaint that results are missing, which the cause explains.
func (v *Verdict) interrupt(err error) {
	cause := fault.Result(err)
	if v.Status != results.Failed {
		v.Failures = nil
	}
	v.Status, v.Failures = cause.Status, append(cause.Failures, v.Failures...)
}
