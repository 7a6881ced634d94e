// Package confirm decides whether something that Probe did to a test caused its failure. It is pure:
// it reads the runs made so far, and answers with the next run to make or with a verdict.
//
// The suspect is whatever sets a run apart from a plain one: a batch, a split, the recorder, a shared
// opcache, other files running at the same time, or a mutant. A control is the same tests without it.
// The suspect is blamed only if the failure repeats with it and no control ever fails. Any other
// failure stays the test's own, so that no optimisation can turn a red run green by chance.
package confirm

// Side says whether a run has the suspect in it.
type Side int

// The two sides of the comparison.
const (
	Suspect Side = iota + 1
	Control
)

// Outcome is how one run ended.
type Outcome int

const (
	// Fail is the zero value, so that a run of which nothing is known never counts as a pass.
	Fail Outcome = iota
	// Pass is a run in which nothing failed.
	Pass
	// Inconclusive is a run that says nothing of these tests: it was cut short, its pass cannot be
	// trusted, or the only thing red in it is known to be another test's fault.
	Inconclusive
)

// FailIf is Fail for a red run, and Pass for any other.
func FailIf(red bool) Outcome {
	if red {
		return Fail
	}
	return Pass
}

// Run is one entry of a history.
type Run struct {
	Side    Side
	Outcome Outcome
	// Symptom tells one failure from another, where only the same one counts as a repeat. It may be empty.
	Symptom string
}

// Verdict is what a history shows.
type Verdict int

const (
	// Pending means that another run is needed.
	Pending Verdict = iota
	// Passed means that nothing failed, and a run that can be trusted passed.
	Passed
	// Genuine means that the tests fail without the suspect too, and have never passed without it.
	Genuine
	// NotRepeated means that the failure did not come again with the suspect. The tests are flaky.
	NotRepeated
	// Unsteady means that a control failed after another had passed, or that the failure kept changing. The tests are flaky.
	Unsteady
	// Caused means that the suspect caused the failure.
	Caused
)

// Step is a run to make, or a verdict.
type Step struct {
	// Run is set while Verdict is Pending.
	Run     Side
	Verdict Verdict
}

// Next says what follows from a history, which is in the order of its runs.
//
// The sides take turns until the failure has repeated often enough, so that a cause which comes and
// goes with time is likely to show in a control. The controls that are still owed come last.
func (r Rule) Next(history []Run) Step {
	var seen tally
	for _, run := range history {
		if verdict := seen.add(run); verdict != Pending {
			return Step{Verdict: verdict}
		}
	}
	switch {
	case len(history) == 0:
		return Step{Run: Suspect}
	case seen.streak >= r.Failures && seen.passes >= r.Passes:
		return Step{Verdict: Caused}
	case seen.streak >= r.Failures || history[len(history)-1].Side == Suspect:
		return Step{Run: Control}
	case seen.failures >= maxFailures:
		return Step{Verdict: Unsteady}
	}
	return Step{Run: Suspect}
}

// Settle extends a history with the runs that the rule asks for, until there is a verdict.
// It stops at the first error from run, with the verdict Pending.
func (r Rule) Settle(history []Run, run func(Side) (Outcome, error)) (Verdict, error) {
	history = append([]Run(nil), history...)
	for {
		step := r.Next(history)
		if step.Verdict != Pending {
			return step.Verdict, nil
		}
		outcome, err := run(step.Run)
		if err != nil {
			return Pending, err
		}
		history = append(history, Run{Side: step.Run, Outcome: outcome})
	}
}

// tally sums up a history that has no verdict yet.
type tally struct {
	// failures counts the suspect's runs that failed, and streak the latest of them that share symptom.
	failures, streak int
	symptom          string
	// passes counts the controls that passed.
	passes int
}

// add counts one run, and returns the verdict if that run decides it under every rule.
func (t *tally) add(run Run) Verdict {
	if run.Side == Control {
		return t.addControl(run.Outcome)
	}
	switch {
	case run.Outcome == Fail:
		if run.Symptom != t.symptom {
			t.symptom, t.streak = run.Symptom, 0
		}
		t.failures++
		t.streak++
	case t.failures > 0:
		return NotRepeated
	case run.Outcome == Pass:
		return Passed
	}
	return Pending
}

func (t *tally) addControl(outcome Outcome) Verdict {
	switch {
	case outcome != Pass && t.passes == 0:
		return Genuine
	case outcome != Pass:
		return Unsteady
	case t.failures == 0:
		return Passed
	}
	t.passes++
	return Pending
}
