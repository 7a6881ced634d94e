package tests

import (
	"fmt"
	"slices"

	"probe/internal/base/bounded"
	"probe/internal/runner/executor/event"
	"probe/internal/runner/executor/fork"
	"probe/results"
)

// The events come from Probe's hooks, which could miss a failure. So a fork that ended normally is
// held against the two things that the framework says itself: its JUnit report and its exit code.

// maxJUnit bounds what is read back; the report holds all that the tests printed.
const maxJUnit = 512 * bounded.MiB

// The types of PHPUnit's own complaints, such as an invalid data provider and a class without tests.
const (
	frameworkError   = "PHPUnit Error"
	frameworkWarning = "PHPUnit Warning"
)

// checkJUnit adds to the transcript the failures that only the framework's report has.
func checkJUnit(t *fork.Transcript, path string) {
	if len(t.Entered) == 0 {
		return
	}
	text, err := maxJUnit.ReadFile(path)
	if bounded.IsRefusal(err) {
		return
	}
	var unplanned []results.Test
	if err == nil {
		unplanned, err = results.Reconcile(t.Tests, text)
	}
	switch {
	case t.Red():
	case err != nil:
		t.Problems = append(t.Problems, results.Problem{Fault: results.Fault{Message: "The runner left no usable JUnit report: " + err.Error()}})
	case len(unplanned) > 0:
		t.Problems = append(t.Problems, results.Problem{Test: unplanned[0].Title(), Fault: t.Frames.Own(*unplanned[0].Fault)})
	}
}

// issue is something that the configuration may count as a failure.
type issue struct {
	results.Problem
	// weak means that the framework usually ignores it.
	weak bool
}

func issuesOf(t *fork.Transcript) (issues []issue) {
	for e, at := range fork.All[event.Issue](t) {
		if e.Detail == nil {
			continue
		}
		problem := results.Problem{File: at.File, Fault: *e.Detail, Issue: e.Detail.Type != frameworkError}
		if e.Test != nil {
			problem.File, problem.Test = t.Tests[*e.Test].File, t.Tests[*e.Test].Title()
		}
		issues = append(issues, issue{problem, e.Weak})
	}
	return issues
}

// explainExitCode turns issues into problems if the framework failed. With exit code 0 they were harmless.
func explainExitCode(t *fork.Transcript) {
	if t.Exit.Code == 0 {
		return
	}
	issues := issuesOf(t)
	explained := t.Red() || slices.ContainsFunc(issues, func(i issue) bool { return i.Fault.Type == frameworkError })
	for _, issue := range issues {
		// Beside a failure, the exit code does not tell whether the framework minds its own warnings.
		if !issue.weak && (!explained || issue.Fault.Type != frameworkWarning) && !issue.isOfRedTest(t.Tests) {
			t.Problems = append(t.Problems, issue.Problem)
		}
	}
	// A framework may refuse an empty suite, but this is only a part of one.
	if t.Red() || len(t.Tests) == 0 {
		return
	}
	for _, issue := range issues {
		t.Problems = append(t.Problems, issue.Problem)
	}
	if !t.Red() {
		t.Problems = append(t.Problems, results.Problem{Fault: results.Fault{
			Type: "Exit", Message: fmt.Sprintf("The runner exited with code %d although no test failed.%s", t.Exit.Code, t.LastWords()),
		}})
	}
}

func (i issue) isOfRedTest(tests []results.Test) bool {
	return i.Test != "" && slices.ContainsFunc(tests, func(test results.Test) bool {
		return test.Outcome.Red() && test.Title() == i.Test
	})
}
