package mutant

import (
	"context"
	"slices"

	"probe/internal/protocol/confirm"
	"probe/internal/protocol/task"
	"probe/results"
)

// forkSeconds is about what it costs to start a fork.
const forkSeconds = 0.03

// killer is the test that failed in a round, as a round of its own.
type killer struct {
	round task.Round
	id    string
	// hasFailed means that its failure in the round counts as its first: no test ran before it, or the round is known to pass.
	hasFailed bool
}

// killerOf finds the test that failed, and reports whether it is quicker to confirm the kill with that test alone.
func (t *trial) killerOf(round task.Round, failed substitution) (k killer, isQuicker bool) {
	test, found := failed.failedTest()
	unit := round.Units[failed.blamedUnit()]
	if !found || len(unit.Files) > 1 || (len(round.Units) == 1 && len(unit.Files[0].Only) == 1) {
		return killer{}, false
	}
	unit.Files = slices.Clone(unit.Files)
	unit.Files[0].Only, unit.Files[0].OrAll = []string{test.ID}, true

	ran := slices.DeleteFunc(slices.Clone(failed.Tests), func(test results.Test) bool { return test.Outcome == "" })
	if len(ran) == 0 {
		return killer{}, false
	}
	k = killer{round: task.Round{Units: []task.Unit{unit}}, id: test.ID, hasFailed: round.Vouched || len(ran) == 1}

	// A fork's first test is slow, whichever it is.
	together, alone := forkSeconds, forkSeconds+max(ran[0].Seconds, test.Seconds)
	for _, earlier := range ran {
		together += earlier.Seconds
	}
	forksTogether, forksAlone := 1.0, 1.0
	if !round.Vouched {
		forksTogether++
	}
	if !k.hasFailed {
		forksAlone++
	}
	passes, known := t.baseline.passes[t.keyOf(k.round.Units)]
	if !known {
		// The control will serve other mutants too.
		forksAlone += 0.5
	}
	return k, (passes || !known) && forksAlone*alone < forksTogether*together
}

// confirmAlone reports whether the killer, run alone, passes without the mutant and fails with it often enough.
func (t *trial) confirmAlone(ctx context.Context, k killer) (killed bool, err error) {
	var history []confirm.Run
	if k.hasFailed {
		history = []confirm.Run{{Side: confirm.Suspect, Outcome: confirm.Fail}}
	}
	unit := k.round.Units[0].ID
	var last substitution
	verdict, err := confirm.Mutant(t.baseline.flaky[unit]).Settle(history, func(side confirm.Side) (confirm.Outcome, error) {
		if side == confirm.Control {
			passes, err := t.passesWithout(ctx, k.round, k.round.Units, false)
			return confirm.FailIf(!passes), err
		}
		var err error
		last, err = t.runMutant(ctx, k.round.Units)
		test, found := last.failedTest()
		return confirm.FailIf(found && test.ID == k.id), err
	})
	if verdict != confirm.Caused {
		return false, err
	}
	t.noteKill(last, unit)
	return true, nil
}

// failedTest is the test that failed with the mutant loaded. There is none in a fork that timed out or was refused something.
func (s substitution) failedTest() (test results.Test, found bool) {
	red := s.redUnit()
	if red < 0 || !s.loaded() || s.Exit.TimedOut || s.refused != "" {
		return results.Test{}, false
	}
	at := slices.IndexFunc(s.Reports[red].Tests, func(test results.Test) bool { return test.Outcome.Red() })
	if at < 0 {
		return results.Test{}, false
	}
	return s.Reports[red].Tests[at], true
}
