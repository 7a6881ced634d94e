package mutation

import (
	"slices"

	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
)

// controlAgain runs the killers once more. If a mutant or anything else has broken them, their kills mean nothing.
// A unit runs whole unless the tests that killed pass by themselves.
func (c *campaign) controlAgain(targets []*target) error {
	stillPass, err := c.controlKillingTests(targets)
	if err != nil {
		return err
	}
	var work []dispatch.Work
	for _, t := range targets {
		for _, w := range t.candidates {
			if len(w.kills) > 0 && !stillPass[w] {
				work = append(work, c.controlWork(t, w, "passed before the mutants of "+t.Path+" and fails after them, so no kill can be trusted. Is it flaky, or did a mutant damage what it needs?"))
			}
		}
	}
	return c.dispatch("Closing control", work)
}

// controlKillingTests runs only the tests that killed, where that saves time, and says of each such candidate whether they passed.
func (c *campaign) controlKillingTests(targets []*target) (passed map[*candidate]bool, err error) {
	passed = map[*candidate]bool{}
	var work []dispatch.Work
	for _, t := range targets {
		for _, w := range t.candidates {
			unit, savesTime := w.killingTests()
			if !savesTime {
				continue
			}
			setup := c.suite.setup()
			setup.Source = t.source(t.instrumented)
			setup.Source.ByPath, setup.Source.NoPreload = setup.Source.ByPath || w.ByPath, w.NoPreload
			job := ask(c, task.KindControl, w.ID, task.Control{Setup: setup, Unit: unit}, func(answer task.Controlled) error {
				passed[w] = len(answer.Failures) == 0
				return nil
			})
			job.Solo = len(w.PutsBack) > 0
			work = append(work, job)
		}
	}
	return passed, c.dispatch("Closing control", work)
}

// killingTests is the unit with only the tests that have killed in this call. Each kill must be that of a known test.
func (w *candidate) killingTests() (unit task.Unit, savesTime bool) {
	tests := slices.DeleteFunc(slices.Clone(w.Tests), func(test task.TestName) bool { return !slices.Contains(w.killing, test.Title) })
	isUnknown := func(title string) bool {
		return !slices.ContainsFunc(tests, func(test task.TestName) bool { return test.Title == title })
	}
	if len(tests) == 0 || len(w.Files) > 1 || slices.ContainsFunc(w.killing, isUnknown) {
		return task.Unit{}, false
	}
	unit, millis := w.only(tests)
	return unit, w.Millis-millis > millis+forkMillis
}
