package executor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"probe/internal/fault"
	"probe/internal/task"
	"probe/internal/tree"
	"probe/results"
)

const (
	// A failure counts once it has come this many times in a row: more for a unit that was seen to fail by chance.
	steadyRepeats, flakyRepeats = 2, 5
	// mostTries ends a round whose failures keep changing.
	mostTries = 8
)

// vouching is what one call has shown of the tests without a mutant.
type vouching struct {
	run string
	// passes says it of each choice of tests.
	passes map[tree.Hash]bool
	// changes has the files that they write or delete, which a mutant may too.
	changes map[string]bool
	// attempts has the ways in which they start programs and reach services, which a mutant may too.
	attempts *knownAttempts
	// flaky has the units with a failure that did not repeat.
	flaky map[string]bool
}

func (v vouching) repeatsFor(unit string) int {
	if v.flaky[unit] {
		return flakyRepeats
	}
	return steadyRepeats
}

// trial is one mutant's job. A failure counts only if it repeats, and the same tests, in the same company, pass without the mutant.
type trial struct {
	job
	task.Mutant
	tried task.Tried
}

func (j job) mutant(request task.Mutant) error {
	if j.vouching.run != request.Source.Run {
		j.vouching = vouching{run: request.Source.Run, passes: map[tree.Hash]bool{}, changes: map[string]bool{}, attempts: &knownAttempts{}, flaky: map[string]bool{}}
	}
	t := &trial{job: j, Mutant: request, tried: task.Tried{Outcome: task.Uncovered, Inputs: []string{}}}
	for _, round := range request.Rounds {
		if decided, err := t.play(round); err != nil {
			return err
		} else if decided {
			break
		}
	}
	slices.Sort(t.tried.Inputs)
	t.tried.Inputs = slices.Compact(t.tried.Inputs)
	return j.sink.Result(t.tried)
}

// objection is what a fork had against the mutant: the unit that was red, and what it was kept from doing, if anything.
type objection struct {
	unit    int
	refused string
}

// play runs a round until it passes, or has made the same objection often enough.
func (t *trial) play(round task.Round) (decided bool, err error) {
	var last objection
	var failure results.Failure
	for tries, repeats := 0, 0; tries < mostTries; tries++ {
		t.Source.Guarded, t.Source.MayChange, t.Source.MayAttempt = true, slices.Sorted(maps.Keys(t.vouching.changes)), t.vouching.attempts.patterns
		a, err := t.substitute(t.Setup, t.Source, round.Units)
		if err != nil {
			return false, err
		}
		s, red := a.substitution, a.firstRed()
		if s.invalid {
			t.tried = task.Tried{Outcome: task.Invalid, Inputs: []string{}}
			return true, nil
		}
		if red < 0 && s.refused == "" {
			if tries > 0 && last.refused == "" {
				t.vouching.flaky[round.Units[last.unit].ID] = true
			}
			t.notePass(s)
			return false, nil
		}
		// A test may have caught the refusal, so only a unit that ran alone is known to have met it.
		if s.refused != "" && len(round.Units) > 1 {
			break
		}
		failure = results.Failure{Message: "It tries to " + s.refused + "."}
		if red >= 0 {
			failure = a.reports[red].Failures()[0]
		}
		now := objection{unit: max(red, 0), refused: s.refused}
		if now != last {
			last, repeats = now, 0
		}
		unit := round.Units[now.unit].ID
		if repeats++; repeats >= t.vouching.repeatsFor(unit) && s.loaded() {
			t.tried = task.Tried{Outcome: task.Killed, Unit: unit, Test: cmp.Or(failure.Test, unit), Inputs: s.inputs}
			if a.exit.TimedOut && s.refused == "" {
				t.tried.Outcome = task.TimedOut
			}
			return true, nil
		}

		// A stall may have ended since the tests last passed, and the files that they change may be others by now.
		afresh := a.exit.TimedOut || s.refused != ""
		counts := s.loaded() && round.Vouched && !afresh
		if s.loaded() && !counts {
			if counts, err = t.passesWithout(begun(round.Units, a, now.unit), afresh); err != nil {
				return false, err
			}
		}
		if !counts {
			break
		}
		// The refusal may have been of something that is now known to be in order.
		if s.refused != "" && len(t.vouching.attempts.patterns) > len(t.Source.MayAttempt) {
			repeats = 0
		}
	}
	return t.playApart(round, failure.Message)
}

func (t *trial) notePass(s substitution) {
	if s.loaded() {
		t.tried.Outcome = task.Survived
	}
	if t.tried.Inputs != nil {
		t.tried.Inputs = append(t.tried.Inputs, s.inputs...)
	}
	if s.inputs == nil {
		t.tried.Inputs = nil
	}
}

// begun keeps the red unit, and those whose tests ran before it.
func begun(units []task.Unit, a attempt, red int) (kept []task.Unit) {
	for i, unit := range units {
		if i == red || finished(a.reports[i].Tests) > 0 || !a.planned {
			kept = append(kept, unit)
		}
	}
	return kept
}

func (t *trial) passesWithout(units []task.Unit, afresh bool) (bool, error) {
	key := tree.Sum(t.Source.Path, fmt.Sprint(units))
	if passes, known := t.vouching.passes[key]; known && !afresh {
		return passes, nil
	}
	original := *t.Source
	original.Text, original.Guarded, original.MayChange = t.Original, false, nil
	for {
		original.MayAttempt = t.vouching.attempts.patterns
		a, err := t.substitute(t.Setup, &original, units)
		if err != nil {
			return false, err
		}
		for _, file := range a.substitution.changed {
			t.vouching.changes[file] = true
		}
		t.vouching.attempts.learn(key, a.substitution.attempts)
		// The first request through PHP's own streams is noticed only by stopping it.
		if slices.Contains(a.substitution.attempts, streamsAttempt) && !slices.Contains(original.MayAttempt, streamsAttempt) {
			continue
		}
		t.vouching.passes[key] = a.firstRed() < 0
		return t.vouching.passes[key], nil
	}
}

// playApart runs each unit of a round whole and alone, as it is known to pass.
func (t *trial) playApart(round task.Round, failure string) (decided bool, err error) {
	if len(round.Units) == 1 && round.Units[0].Files[0].Only == nil {
		return false, fault.New(task.RedSuite, "%s has passed and now fails without a mutant, so no kill can be trusted. Make it steady. %s", round.Units[0].ID, failure)
	}
	for _, unit := range round.Units {
		unit.Files = slices.Clone(unit.Files)
		unit.Files[0].Only = nil
		if decided, err = t.play(task.Round{Units: []task.Unit{unit}}); decided || err != nil {
			break
		}
	}
	return decided, err
}
