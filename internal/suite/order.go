package suite

import (
	"slices"

	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
)

// A file may pass in a batch only because of what another left in the process. Its verdict is that of
// a run alone, so once it has failed, no batch may turn it green.

// mostOrderChecks bounds the batches that one run repeats to explain its failures.
const mostOrderChecks = 3

// failedLast reports whether the unit needs a fork of its own, because one of its files was red when it last ran.
func (s *session) failedLast(unit task.Unit) bool {
	return slices.ContainsFunc(unit.Paths(), func(path string) bool { return s.history.Files[path].Red })
}

// explainOrder says which red units pass after other files. It changes no verdict.
func (e *execution) explainOrder() error {
	e.needsOthers = map[string]bool{}
	checks := 0
	for _, report := range e.ledger.Summary().Reports {
		if !report.Red() || report.Flaky {
			continue
		}
		if batch := e.lastGreenBatch(report.Unit); batch != nil && checks < mostOrderChecks {
			checks++
			passes, err := e.passesLast(batch)
			if err != nil {
				return err
			}
			e.needsOthers[report.Unit] = passes
		}
		if e.needsOthers[report.Unit] || (e.history.Files[report.Unit].NeedsOthers && !e.edited(report.Unit)) {
			e.notice(report.Unit + " passes only after other test files, and fails alone. Have it set up what it needs.")
		}
	}
	return nil
}

// lastGreenBatch gives the units up to this one of the fork in which it last passed, if the code is
// still the same. It is nil in a call that is not about the whole suite, which must run no other file.
func (e *execution) lastGreenBatch(id string) []task.Unit {
	if past := e.history.Files[id]; past.After == "" || past.Code != e.setup.Code || e.asked() != selectionAll || e.setup.Narrows() || e.Debug {
		return nil
	}
	units := map[string]task.Unit{}
	for _, unit := range e.session.units(choice{files: e.catalog.paths()}) {
		units[unit.ID] = unit
	}
	var batch []task.Unit
	for ; units[id].ID != ""; id = e.history.Files[id].After {
		batch = append(batch, units[id])
		delete(units, id)
	}
	slices.Reverse(batch)
	return batch
}

// passesLast runs the units in one fork, and reports whether the last passed after the others.
func (e *execution) passesLast(batch []task.Unit) (passes bool, err error) {
	setup := e.setup
	setup.Record = nil
	work := dispatch.Work{Kind: task.KindTests, Payload: task.Tests{Setup: setup, Units: batch}, About: about(batch)}
	err = e.run.Dispatch([]dispatch.Work{dispatch.Inquiry(e.run, work, func(given task.Recorded) error {
		passes = passes || (given.Unit == batch[len(batch)-1].ID && given.After != "")
		return nil
	})})
	return passes, err
}
