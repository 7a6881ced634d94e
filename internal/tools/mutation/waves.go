package mutation

import (
	"math"
	"slices"

	"probe/internal/protocol/task"
	"probe/internal/tools/mutation/mutant"
)

// Most mutants die in the first test file that they meet, and a control costs a whole run of its file. So
// controls are made in waves, and each only for the mutants that are still alive.

// decide gives each mutant its outcome.
func (c *campaign) decide(targets []*target) error {
	c.settleWithoutRunning(targets)
	// A wave controls this many of the likeliest killers of each mutant.
	for wave, size := range []int{1, 4, math.MaxInt} {
		if err := c.control(targets, func(t *target) []*candidate { return t.nextToControl(size) }); err != nil {
			return err
		}
		if wave == 0 {
			if err := c.controlUntilLoaded(targets); err != nil {
				return err
			}
		}
		c.settleWithoutRunning(targets)
		if err := c.try(targets); err != nil {
			return err
		}
	}
	return nil
}

// controlUntilLoaded looks among all candidates of a target that none has loaded so far.
func (c *campaign) controlUntilLoaded(targets []*target) error {
	err := c.control(targets, func(t *target) []*candidate {
		if t.isLoaded() {
			return nil
		}
		return t.candidates
	})
	if err != nil {
		return err
	}
	return c.vetReach(targets)
}

// settleWithoutRunning decides the mutants that no test runs or that change no value, and those whose earlier outcome still holds.
func (c *campaign) settleWithoutRunning(targets []*target) {
	for _, t := range targets {
		for _, m := range t.alive() {
			if t.passed[m.ID] != nil {
				continue
			}
			allControlled := len(t.uncontrolled(m)) == 0
			known, holds := c.recalled(t, m)
			switch {
			case allControlled && !t.isCovered(m):
				t.outcomes[m.ID], t.decided[m.ID] = outcome{Tried: task.Tried{Outcome: task.Uncovered}}, true
			case holds && (allControlled || isDeath(known.Outcome)):
				t.outcomes[m.ID], t.decided[m.ID] = known, true
				c.reused++
			case allControlled && t.changesNothing(m):
				t.outcomes[m.ID], t.decided[m.ID] = outcome{Tried: task.Tried{Outcome: task.Survived, Inputs: []string{}}}, true
			}
		}
	}
}

// isDeath reports whether no further test could change the outcome.
func isDeath(outcome string) bool {
	return outcome == task.Killed || outcome == task.TimedOut || outcome == task.Invalid
}

// alive lists the mutants that a further test could kill.
func (t *target) alive() []mutant.Mutant {
	return slices.DeleteFunc(slices.Clone(t.mutants), func(m mutant.Mutant) bool { return t.decided[m.ID] })
}

// uncontrolled lists the candidates that have had no control, and whose records do not rule out that they run the mutant.
func (t *target) uncontrolled(m mutant.Mutant) []*candidate {
	return slices.DeleteFunc(slices.Clone(t.candidates), func(w *candidate) bool { return w.controlled || !t.mayRun(w, m) })
}

// nextToControl has that many for each mutant that is alive. It also has those with no green record, which may be red.
func (t *target) nextToControl(size int) []*candidate {
	chosen := map[*candidate]bool{}
	for _, m := range t.alive() {
		likeliest := t.likeliestFirst(t.uncontrolled(m), m)
		for _, w := range likeliest[:min(size, len(likeliest))] {
			chosen[w] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(t.candidates), func(w *candidate) bool { return !chosen[w] && w.Fingerprint != "" })
}

// untried lists the candidates that the mutant is to meet in this wave.
func (t *target) untried(m mutant.Mutant) []*candidate {
	affected, executed := t.affected(m)
	if !t.isCovered(m) || (!executed && len(t.uncontrolled(m)) > 0) {
		return nil
	}
	return slices.DeleteFunc(affected, func(w *candidate) bool { return t.passed[m.ID][w] || (executed && w.keepsValues(m)) })
}

// learn takes what came of running a mutant with those candidates.
func (t *target) learn(m mutant.Mutant, met []*candidate, tried task.Tried) {
	for _, key := range tried.Steady {
		if !slices.Contains(t.steady, key) {
			t.steady = append(t.steady, key)
		}
	}
	// They hold only in this call, so no outcome keeps them.
	tried.Steady = nil
	if isDeath(tried.Outcome) {
		t.outcomes[m.ID], t.decided[m.ID] = outcome{Tried: tried}, true
		if killer := t.candidate(tried.Unit); killer != nil {
			killer.kills[m.Block]++
			killer.killing = append(killer.killing, tried.Test)
			killer.killers[m.Block], killer.killers[m.Method] = tried.Test, tried.Test
		}
		return
	}
	if earlier, found := t.outcomes[m.ID]; found {
		tried = bothPasses(earlier.Tried, tried)
	} else {
		t.passed[m.ID] = map[*candidate]bool{}
	}
	t.outcomes[m.ID] = outcome{Tried: tried}
	for _, w := range met {
		t.passed[m.ID][w] = true
	}
}

// bothPasses joins the results of two waves in which a mutant lived.
func bothPasses(earlier, later task.Tried) task.Tried {
	if earlier.Outcome == task.Survived {
		later.Outcome = task.Survived
	}
	if earlier.Inputs == nil || later.Inputs == nil {
		later.Inputs = nil
		return later
	}
	later.Inputs = append(later.Inputs, earlier.Inputs...)
	slices.Sort(later.Inputs)
	later.Inputs = slices.Compact(later.Inputs)
	return later
}
