package mutant

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"probe/internal/base/fault"
	"probe/internal/project/tree"
	"probe/internal/protocol/confirm"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor/tests"
	"probe/results"
)

// trial is the running of one mutant.
type trial struct {
	// substitute runs one fork of units on a source.
	substitute func(context.Context, *task.Source, []task.Unit) (substitution, error)
	baseline   *baseline
	source     *task.Source
	// original is the file's own text.
	original []byte
	// result is what the rounds so far have shown.
	result task.Tried
	// steady has the key of each choice of tests that has passed a control of this trial.
	steady []string
}

// runRounds reports whether one of the rounds decided the mutant's fate.
func (t *trial) runRounds(ctx context.Context, rounds []task.Round) (decided bool, err error) {
	for _, round := range rounds {
		decided, err = t.runRound(ctx, round)
		if decided || err != nil {
			break
		}
	}
	return decided, err
}

// runRound runs a round until it passes, or its failure is confirmed as the mutant's doing.
func (t *trial) runRound(ctx context.Context, round task.Round) (decided bool, err error) {
	var history []confirm.Run
	// last is the latest fork with the mutant, and objected the latest that failed.
	var last, objected substitution
	triedAlone := false
	for {
		unit := round.Units[objected.blamedUnit()].ID
		step := confirm.Mutant(t.baseline.flaky[unit]).Next(history)
		switch step.Verdict {
		case confirm.Passed, confirm.NotRepeated:
			if objected.objects() && objected.refused == "" {
				t.baseline.flaky[unit] = true
			}
			t.notePass(last)
			return false, nil
		case confirm.Caused:
			t.noteKill(last, unit)
			return true, nil
		case confirm.Genuine, confirm.Unsteady:
			return t.runApart(ctx, round, objected.failure().Message)
		}

		if step.Run == confirm.Control {
			// A stall may have begun since the tests last passed, and the files that they change may be others by now.
			passes, err := t.passesWithout(ctx, round, leadingUp(round.Units, last), last.Exit.TimedOut || last.refused != "")
			if err != nil {
				return false, err
			}
			history = append(history, confirm.Run{Side: confirm.Control, Outcome: confirm.FailIf(!passes)})
			continue
		}

		last, err = t.runMutant(ctx, round.Units)
		switch {
		case err != nil:
			return false, err
		case last.invalid:
			t.result = task.Tried{Outcome: task.Invalid, Inputs: []string{}}
			return true, nil
		case last.refused != "" && len(round.Units) > 1:
			// A test may have caught the refusal, so only a unit that ran alone is known to have met it.
			return t.runApart(ctx, round, "")
		case last.objects():
			objected = last
		}
		history = append(history, last.asRun(len(t.source.MayAttempt)))

		if k, isQuicker := t.killerOf(round, last); isQuicker && len(history) == 1 && !triedAlone {
			decided, err = t.confirmAlone(ctx, k)
			if decided || err != nil {
				return decided, err
			}
			// The round starts afresh, or a test that fails by chance would have had two tries to do so again.
			history, triedAlone = nil, true
		}
	}
}

// runMutant runs one fork with the mutant, which may do what the tests have been seen to do without it.
func (t *trial) runMutant(ctx context.Context, units []task.Unit) (substitution, error) {
	t.source.Guarded, t.source.MayChange = true, slices.Sorted(maps.Keys(t.baseline.changes))
	t.source.MayAttempt = t.baseline.attempts.patterns
	return t.substitute(ctx, t.source, units)
}

// objects reports whether the fork had anything against the mutant: a red unit, or something that it was kept from doing.
func (s substitution) objects() bool { return s.redUnit() >= 0 || s.refused != "" }

// blamedUnit is the place of the unit that objects. A refusal is put to the first, which is then the only one.
func (s substitution) blamedUnit() int { return max(s.redUnit(), 0) }

// failure is the objection in words.
func (s substitution) failure() results.Failure {
	if red := s.redUnit(); red >= 0 {
		return s.Reports[red].Failures()[0]
	}
	return results.Failure{Message: "It tries to " + s.refused + "."}
}

// asRun is the fork's entry in a history. allowed is how many patterns of attempts the fork was given.
func (s substitution) asRun(allowed int) confirm.Run {
	switch {
	case !s.objects():
		return confirm.Run{Side: confirm.Suspect, Outcome: confirm.Pass}
	case !s.loaded():
		// It failed without ever getting the mutant.
		return confirm.Run{Side: confirm.Control, Outcome: confirm.Fail}
	}
	symptom := fmt.Sprintf("unit %d", s.blamedUnit())
	if s.refused != "" {
		// An earlier refusal under fewer patterns is no repeat: it may have been of something that is now known to be in order.
		symptom += fmt.Sprintf(" may not %s under %d patterns", s.refused, allowed)
	}
	return confirm.Run{Side: confirm.Suspect, Outcome: confirm.Fail, Symptom: symptom}
}

func (t *trial) notePass(s substitution) {
	if s.loaded() {
		t.result.Outcome = task.Survived
	}
	if t.result.Inputs == nil || s.inputs == nil {
		t.result.Inputs = nil
	} else {
		t.result.Inputs = append(t.result.Inputs, s.inputs...)
	}
}

func (t *trial) noteKill(s substitution, unit string) {
	t.result = task.Tried{Outcome: task.Killed, Unit: unit, Test: cmp.Or(s.failure().Test, unit), Inputs: s.inputs}
	if s.Exit.TimedOut && s.refused == "" {
		t.result.Outcome = task.TimedOut
	}
}

// passesWithout reports whether those units of a round pass on the original text.
// Unless it is to do so afresh, it runs them only if the call has not shown that already.
func (t *trial) passesWithout(ctx context.Context, round task.Round, units []task.Unit, afresh bool) (bool, error) {
	if round.Vouched && !afresh {
		return true, nil
	}
	key := t.keyOf(units)
	if passes, known := t.baseline.passes[key]; known && !afresh {
		return passes, nil
	}

	original := *t.source
	original.Text, original.Guarded, original.MayChange = t.original, false, nil
	for {
		original.MayAttempt = t.baseline.attempts.patterns
		control, err := t.substitute(ctx, &original, units)
		if err != nil {
			return false, err
		}
		for _, file := range control.changed {
			t.baseline.changes[file] = true
		}
		t.baseline.attempts.learn(key, control.attempts)
		// The first request through PHP's own streams is noticed only by stopping it.
		if slices.Contains(control.attempts, streamsAttempt) && !slices.Contains(original.MayAttempt, streamsAttempt) {
			continue
		}
		t.baseline.passes[key] = control.redUnit() < 0
		if t.baseline.passes[key] {
			t.steady = append(t.steady, string(key))
		}
		return t.baseline.passes[key], nil
	}
}

// keyOf names a choice of tests in the baseline.
func (t *trial) keyOf(units []task.Unit) tree.Hash { return tree.Sum(t.source.Path, fmt.Sprint(units)) }

// leadingUp keeps the unit that objected, and those whose tests ran before it.
func leadingUp(units []task.Unit, objected substitution) (kept []task.Unit) {
	blamed := objected.blamedUnit()
	for i, unit := range units {
		if i == blamed || tests.CountFinished(objected.Reports[i].Tests) > 0 || !objected.Planned {
			kept = append(kept, unit)
		}
	}
	return kept
}

// runApart runs each unit of a round whole and alone, as it is known to pass.
func (t *trial) runApart(ctx context.Context, round task.Round, failure string) (decided bool, err error) {
	if len(round.Units) == 1 && round.Units[0].Files[0].Only == nil {
		return false, fault.New(fault.RedSuite, "%s has passed and now fails without a mutant, so no kill can be trusted. Make it steady. %s", round.Units[0].ID, failure)
	}
	rounds := make([]task.Round, len(round.Units))
	for i, unit := range round.Units {
		unit.Files = slices.Clone(unit.Files)
		unit.Files[0].Only = nil
		rounds[i].Units = []task.Unit{unit}
	}
	return t.runRounds(ctx, rounds)
}
