package mutation

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"probe/internal/base/fault"
	"probe/internal/project/tree"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/suite/quarantine"
	"probe/internal/tool"
	"probe/internal/tools/mutation/survey"
	"probe/results"
)

// campaign is the running of one call's mutants.
type campaign struct {
	suite *openSuite
	call  *tool.Call
	// quarantine has the tests that may kill no mutant.
	quarantine quarantine.List
	// unobserved and layout are the suite's.
	unobserved, layout tree.Hash
	// reused counts the outcomes that still held.
	reused int
	// leftOut has a sentence for each file in a folder or a diff that is too large to mutate.
	leftOut []string
	// red has the failures of a control, if that ended the campaign.
	red []results.Failure
	// suiteIsRed means that some test failed in the run before the campaign.
	suiteIsRed bool

	// phase names the jobs that are being dispatched.
	phase       string
	left, total int
}

func (c *campaign) run(targets []*target) (found survey.Survey, value Value, err error) {
	c.unobserved, c.layout = withQuarantine(c.suite.unobserved(), c.quarantine), c.suite.layout()
	for _, step := range []func([]*target) error{c.prepare, c.decide, c.controlAgain} {
		err = step(targets)
		if err == nil {
			continue
		}
		// An edit explains a red control better than a flaky test does.
		if c.red != nil || fault.From(err).ID == fault.RedSuite {
			err = cmp.Or(c.vetUnchanged(), err)
		}
		return found, value, err
	}
	// Both read files, so they come before the check that those are still the ones that were tested.
	found = c.findings(targets)
	for _, t := range targets {
		t.memory = c.memoryOf(t)
	}
	if err := c.vetUnchanged(); err != nil {
		return found, value, err
	}
	if err := c.remember(targets); err != nil {
		value.Notice = err.Error()
	}
	if c.suiteIsRed {
		value.Notice = strings.TrimSpace(value.Notice + " Some tests fail without loading a mutated file, and were left out.")
	}
	value.Counts, value.Reused = found.Counts, c.reused
	return found, value, nil
}

func (c *campaign) vetUnchanged() error {
	file, err := c.suite.changed()
	if file == "" {
		return err
	}
	c.red = nil
	return fault.New(fault.Changed, "%s was written while the mutants ran, so their outcomes are not kept. Run it again; if a test writes that file, have git ignore it, or add it to selective.inert.", file)
}

func (c *campaign) prepare(targets []*target) error {
	for _, t := range targets {
		if c.suite.isTest(t.Path) {
			return fault.New(fault.Usage, "%s belongs to the tests. Name the source file that they test.", t.Path)
		}
		reaching, err := c.suite.covering(t.Path)
		if err != nil {
			return err
		}
		t.shapesViews, t.forkServer, t.bodies = c.suite.found.Workspace.ShapesViews(t.Path), c.suite.forkServer(), t.bodiesOfMutants()
		t.instrumented = t.Instrument(task.HitsClass)
		t.outcomes, t.decided, t.passed = map[string]outcome{}, map[string]bool{}, map[string]map[*candidate]bool{}
		t.memory, err = c.recall(t)
		if err != nil {
			return err
		}
		for _, unit := range reaching {
			t.candidates = append(t.candidates, c.candidateOf(t, unit))
		}
		t.dropIdle()
	}
	return nil
}

// candidateOf gives the unit its earlier control, if that still holds.
func (c *campaign) candidateOf(t *target, unit coveringUnit) *candidate {
	w := &candidate{coveringUnit: unit, entered: c.suite.enteredBodies(unit, t.Path), kills: map[int]int{}, killers: map[int]string{}}
	w.standsApart = sync.OnceValue(func() bool { return c.suite.testsStandApart(unit) })
	w.Millis = float64(c.suite.found.Forecast.Of(unit.Paths()).Milliseconds())
	if known, holds := t.memory.Controls[w.ID]; holds && known.Key != "" && known.Key == c.controlKey(t, w) {
		w.Controlled, w.controlled = known.Controlled, true
		w.leaveOut(known.Never)
	}
	return w
}

// control runs each chosen candidate on the instrumented file, unless it is known what it does there.
func (c *campaign) control(targets []*target, choose func(*target) []*candidate) error {
	var work []dispatch.Work
	// A unit's controls for further targets wait for its first, which shows whether it may run beside itself.
	first, further := map[string]*candidate{}, map[string][]dispatch.Work{}
	for _, t := range targets {
		for _, w := range choose(t) {
			if w.controlled {
				continue
			}
			w.controlled, w.fresh = true, true
			ifRed := "passes as it is, and fails when Probe loads " + t.Path + " for it, so its mutants cannot be tried. Is the test flaky, or does it rewrite code?"
			if c.mayBeRed(w) {
				ifRed = "loads " + t.Path + " and fails without any mutant, so no kill would mean anything. Fix it first."
			}
			if first[w.ID] == nil {
				first[w.ID], work = w, append(work, c.controlWork(t, w, ifRed))
			} else {
				further[w.ID] = append(further[w.ID], c.controlWork(t, w, ifRed))
			}
		}
	}
	if err := c.dispatch("Control", work); err != nil {
		return err
	}
	work = nil
	for _, id := range slices.Sorted(maps.Keys(further)) {
		for _, job := range further[id] {
			job.Solo = len(first[id].PutsBack) > 0
			work = append(work, job)
		}
	}
	if err := c.dispatch("Further control", work); err != nil || len(first) == 0 {
		return err
	}
	// A control that had tests in quarantine is made again.
	return c.control(targets, func(t *target) []*candidate {
		return slices.DeleteFunc(slices.Clone(t.candidates), func(w *candidate) bool { return !w.fresh })
	})
}

// mayBeRed reports whether the candidate may be one that failed in the run before the campaign.
func (c *campaign) mayBeRed(w *candidate) bool { return c.suiteIsRed && w.Fingerprint == "" }

func (c *campaign) controlWork(t *target, w *candidate, ifRed string) dispatch.Work {
	setup := c.suite.setup()
	setup.Source = t.source(t.instrumented)
	job := ask(c, task.KindControl, w.ID, task.Control{Setup: setup, Unit: w.Unit}, func(answer task.Controlled) error {
		if c.setAsideQuarantined(w, answer) {
			return nil
		}
		w.Controlled = answer
		// A unit that does not load the file can kill no mutant, so it need not pass.
		isUnrelated := c.mayBeRed(w) && !answer.Loaded && len(w.kills) == 0
		if len(answer.Failures) == 0 || isUnrelated {
			return nil
		}
		return c.endRed(w, ifRed)
	})
	job.Solo = len(w.PutsBack) > 0
	return job
}

// endRed ends the campaign with the failures of a candidate's control.
func (c *campaign) endRed(w *candidate, why string) error {
	c.red = w.Failures
	for i := range c.red {
		c.red[i].ID = strconv.Itoa(i + 1)
	}
	return errors.New(w.ID + " " + why)
}

// vetReach refuses a score for a named file that no test loads, and for a choice in which there is no other.
func (c *campaign) vetReach(targets []*target) error {
	anyLoaded := slices.ContainsFunc(targets, (*target).isLoaded)
	for _, t := range targets {
		red := slices.IndexFunc(t.candidates, func(w *candidate) bool { return len(w.Failures) > 0 })
		switch {
		case t.isLoaded() || (anyLoaded && !t.named):
		case red >= 0:
			return c.endRed(t.candidates[red], "fails without any mutant, and no passing test loads "+t.Path+". Fix it, or write one that does.")
		case len(t.candidates) > 0:
			return fault.New(fault.NoTests, "No test loads %s in its own process, so its mutants would all be uncovered. Write one that does.", t.Path)
		default:
			return fault.New(fault.NoTests, "No test reaches %s, so its mutants would all be uncovered. Write one first.", t.Path)
		}
	}
	return nil
}

// try runs each mutant that is alive with the candidates that it has not met.
func (c *campaign) try(targets []*target) error {
	var work []dispatch.Work
	for _, t := range targets {
		for _, m := range t.alive() {
			untried := t.untried(m)
			if len(untried) == 0 {
				continue
			}
			// The order of the tests is settled last, to learn from the mutants before this one.
			payload := late(func() any { return t.job(m, untried, c.suite.setup(), c.call) })
			job := ask(c, task.KindMutant, fmt.Sprintf("%s:%d", t.Path, m.Line), payload, func(tried task.Tried) error {
				t.learn(m, untried, tried)
				return nil
			})
			// A test that ran beside itself could take the other's rewritten file for the original, and put that back.
			job.Solo = len(putsBack(untried)) > 0
			work = append(work, job)
		}
	}
	return c.dispatch("Mutant", work)
}

// late is a payload that is made when it is sent.
type late func() any

func (l late) MarshalJSON() ([]byte, error) { return json.Marshal(l()) }

// ask makes a job whose one answer goes to take at once.
func ask[T any](c *campaign, kind, about string, payload any, take func(T) error) dispatch.Work {
	return dispatch.Inquiry(c.suite.dispatcher, dispatch.Work{Kind: kind, About: about, Payload: payload}, func(answer T) error {
		c.left--
		c.report()
		return take(answer)
	})
}

func (c *campaign) dispatch(phase string, work []dispatch.Work) error {
	c.phase, c.left, c.total = phase, len(work), len(work)
	if len(work) == 0 {
		return nil
	}
	c.report()
	err := c.suite.dispatcher.Dispatch(work)
	if err == nil && c.left != 0 {
		return errors.New("a job of mutation testing ended without an answer")
	}
	return err
}

func (c *campaign) report() {
	c.call.Report(tool.Progress{Phase: fmt.Sprintf("%s %d of %d", c.phase, min(c.total-c.left+1, c.total), c.total)})
}

func (c *campaign) findings(targets []*target) survey.Survey {
	found := survey.Survey{Survivors: []survey.Survivor{}, Others: []survey.Other{}, Inputs: map[string]tree.Hash{}}
	note := func(files ...string) {
		for _, file := range files {
			if _, known := found.Inputs[file]; !known && !c.suite.isGenerated(file) {
				found.Inputs[file] = tree.HashFile(c.call.Project.Path(file))
			}
		}
	}
	for _, t := range targets {
		note(t.Path)
		if !t.isLoaded() {
			found.Untested = append(found.Untested, t.Path)
		}
		for _, w := range t.candidates {
			note(c.suite.filesOf(w.Unit)...)
		}
		for _, m := range t.mutants {
			got := t.outcomes[m.ID]
			note(got.Inputs...)
			found.Add(got.Outcome)
			if got.Outcome == task.Survived {
				found.Survivors = append(found.Survivors, t.survivor(m))
			} else {
				found.Others = append(found.Others, survey.Other{Place: survey.PlaceOf(t.File, m), Outcome: got.Outcome, Test: got.Test, TestFile: got.Unit})
			}
		}
	}
	return found
}
