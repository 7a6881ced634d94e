package tests

import (
	"slices"

	"probe/internal/protocol/confirm"
	"probe/internal/protocol/retry"
	"probe/results"
)

// Inquiry asks whether an optimisation caused one unit's failure. It keeps the reports behind a
// history of package confirm, and makes the unit's final report out of them.
type Inquiry struct {
	history []confirm.Run
	// first is the report under the optimisation, and controls those without it.
	first    results.Report
	controls []results.Report
}

// NewInquiry begins with a report that cannot be final: it is red, or else its pass cannot be trusted.
func NewInquiry(first results.Report) *Inquiry {
	outcome := confirm.Inconclusive
	if first.Red() {
		outcome = confirm.Fail
	}
	return &Inquiry{first: first, history: []confirm.Run{{Side: confirm.Suspect, Outcome: outcome}}}
}

func (q *Inquiry) next() confirm.Step { return confirm.Optimisation().Next(q.history) }

// Verdict is confirm.Pending until the runs so far decide it.
func (q *Inquiry) Verdict() confirm.Verdict { return q.next().Verdict }

func (q *Inquiry) add(side confirm.Side, report results.Report) {
	q.history = append(q.history, confirm.Run{Side: side, Outcome: confirm.FailIf(report.Red())})
	if side == confirm.Control {
		q.controls = append(q.controls, report)
	}
}

// excuseFirst says that the first report was red only for another unit's fault.
func (q *Inquiry) excuseFirst() { q.history[0].Outcome = confirm.Inconclusive }

// Settle makes the runs that it takes to reach a verdict.
func (q *Inquiry) Settle(run func(confirm.Side) (results.Report, error)) error {
	for step := q.next(); step.Verdict == confirm.Pending; step = q.next() {
		report, err := run(step.Run)
		if err != nil {
			return err
		}
		q.add(step.Run, report)
	}
	return nil
}

// Report is the unit's final report, once there is a verdict. Where the optimisation caused the
// failure, it is green and marked Isolate.
func (q *Inquiry) Report() results.Report {
	switch q.Verdict() {
	case confirm.Passed, confirm.Genuine:
		return retry.Confirmed(q.controls[0], q.first)
	case confirm.Caused:
		last := q.controls[len(q.controls)-1]
		last.Isolate = true
		return last
	}
	return flaky(q.controls[0], q.first)
}

// flaky lays a failure that did not repeat over the unit's green report.
func flaky(green, red results.Report) results.Report {
	failed := slices.DeleteFunc(slices.Clone(red.Tests), func(test results.Test) bool { return !test.Outcome.Red() })
	green.Flaky, green.Problems, green.Tests = true, red.Problems, retry.Overlay(green.Tests, failed)
	return green
}
