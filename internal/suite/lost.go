package suite

import (
	"fmt"
	"slices"

	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/results"
)

// lost gives each unanswered unit of a dead runner's job a job of its own, so that a test which
// kills runners takes no other with it.
func (e *execution) lost(units []task.Unit, attempt int, take func(results.Report) error) ([]dispatch.Work, error) {
	var again []dispatch.Work
	for _, unit := range units {
		cause := results.Fault{Type: "Crash", Message: fmt.Sprintf("its runner died, on each of %d tries.", attempt)}
		switch killer := e.begun[unit.ID]; {
		case e.ledger.Answered(unit.ID):
		case attempt < dispatch.MaxAttempts:
			again = append(again, e.work([]task.Unit{unit}, attempt+1, take))
		case killer != nil:
			delete(e.begun, unit.ID)
			killer.Outcome, killer.Fault = results.TestErrored, &cause
			again = append(again, e.without(*killer, unit, take))
		default:
			if err := take(results.Report{Unit: unit.ID, Problems: []results.Problem{{File: unit.Files[0].Path, Fault: cause}}}); err != nil {
				return nil, err
			}
		}
	}
	return again, nil
}

// without runs the rest of a unit, and adds the test that kills runners to its report.
func (e *execution) without(killer results.Test, unit task.Unit, take func(results.Report) error) dispatch.Work {
	unit.Files = slices.Clone(unit.Files)
	for i, file := range unit.Files {
		if file.Path == killer.File {
			unit.Files[i].Never = append(slices.Clone(file.Never), killer.ID)
		}
	}
	return e.work([]task.Unit{unit}, dispatch.MaxAttempts, func(report results.Report) error {
		report.Tests = append(report.Tests, killer)
		if e.measures() {
			report.Coverage = append(report.Coverage, nil)
		}
		return take(report)
	})
}
