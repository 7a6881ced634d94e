package schedule

import (
	"fmt"

	"probe/results"
)

// enterUnlessQuarantined gives a unit's final report to the ledger. One that is red only in quarantine waits until the unit has
// passed without those tests. Until then the framework's exit code may stand for more than their failures, such as a warning.
func (r *run) enterUnlessQuarantined(report results.Report) error {
	list := r.plan.policy.Quarantine
	marked, isMarked := list.Mark(report)
	if !isMarked || marked.Blocks() {
		return r.enter(marked)
	}
	rest, anyLeft := list.Without(r.plan.Units[report.Unit], report.Tests)
	if !anyLeft {
		return r.enter(marked)
	}

	r.unconfirmed[report.Unit] = report
	retries := r.plan.policy.Retry.Retries
	var receive receiver
	receive = func(control results.Report) error {
		passed := !control.Red() && control.Finished()
		if !passed && retries > 0 && !r.plan.policy.Retry.FailOnFlaky {
			retries--
			r.jobs.queue(rest, receive)
			return nil
		}
		delete(r.unconfirmed, report.Unit)
		if passed {
			return r.enter(marked)
		}
		if failures := control.Failures(); len(failures) > 0 {
			r.notices.Add(fmt.Sprintf("%s fails without its quarantined tests too: %s", report.Unit, failures[0].Message))
		}
		return r.enter(report)
	}
	r.jobs.queue(rest, receive)
	return nil
}

// abandonUnconfirmed admits the reports that were waiting when the run ended early. They keep their marks only if
// another failure ended it, so that no merge takes them for confirmed.
func (r *run) abandonUnconfirmed(bailed bool) {
	for _, report := range r.unconfirmed {
		if bailed {
			report, _ = r.plan.policy.Quarantine.Mark(report)
		}
		r.admit(report)
	}
}
