package executor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"probe/internal/bounded"
	"probe/internal/project"
	"probe/internal/task"
	"probe/internal/tree"
)

// substitutionFields are those of the events about a job's Source.
type substitutionFields struct {
	Block    int   `json:"block"`
	Bypassed bool  `json:"bypassed"`
	Peak     int64 `json:"peak"`
}

// substitution is what became of a fork's Source.
type substitution struct {
	substitutionFields
	// elsewhere means that the process of an isolated test got it.
	served, elsewhere, invalid bool
	blocks                     map[int][]int
	// inputs is nil if the fork died without saying.
	inputs []string
	// changed has the files that an unguarded Source changed, and attempts the programs and services that it reached.
	changed, attempts []string
	// refused is the first thing that a guarded one was kept from, such as "start rm".
	refused string
}

func (s *substitution) receive(e event, test int) {
	switch e.Event {
	case "served":
		s.served = true
	case "invalid":
		s.invalid = true
	case "hit":
		if s.blocks == nil {
			s.blocks = map[int][]int{}
		}
		s.blocks[e.Block] = append(s.blocks[e.Block], test)
	case "substituted":
		s.substitutionFields, s.inputs = e.substitutionFields, append([]string{}, e.Inputs...)
	}
}

// readGuard takes in the notes of the PHP side's Guard. A note that is not there has nothing to say.
func (s *substitution) readGuard(scratch string) {
	changed, _ := bounded.Generated.ReadFile(filepath.Join(scratch, "guard.changed"))
	refused, _ := bounded.Generated.ReadFile(filepath.Join(scratch, "guard.refused"))
	attempts, _ := bounded.Generated.ReadFile(filepath.Join(scratch, "guard.attempts"))
	isEnd := func(r rune) bool { return r == 0 }
	s.changed, s.attempts, s.refused = strings.FieldsFunc(string(changed), isEnd), strings.FieldsFunc(string(attempts), isEnd), string(refused)
}

func (s *substitution) loaded() bool { return s.served || s.elsewhere }

// quietSink drops progress, which is of no use where tests are meant to fail.
type quietSink struct{ Sink }

func (quietSink) Progress(any) {}

// substitute runs units on a source, and a mutant only until a test fails. If the file gets in another way, it sets ByPath and runs them again.
func (j job) substitute(setup task.Setup, source *task.Source, units []task.Unit) (attempt, error) {
	j.sink, setup.Source, setup.Args = quietSink{j.sink}, source, nil
	// A control goes on, since a later test may be the one that loads the file.
	if source.Mutated {
		setup.Args = []string{"--stop-on-failure", "--stop-on-error"}
	}
	if source.ShapesViews {
		setup.Views = string(tree.Sum(setup.Views, string(source.Text), units[0].ID))
	}
	a, err := j.tryPrimed(setup, units)
	if err == nil && a.substitution.Bypassed && !source.ByPath {
		source.ByPath = true
		a, err = j.tryPrimed(setup, units)
	}
	if err != nil {
		return a, err
	}
	s := &a.substitution
	_, absent := os.Stat(filepath.Join(j.worker.Scratch(), "substitute.served"))
	s.elsewhere = absent == nil
	s.readGuard(j.worker.Scratch())
	for i, path := range s.inputs {
		s.inputs[i] = strings.TrimPrefix(filepath.Clean(path), j.project.Root+"/")
	}
	s.inputs = slices.DeleteFunc(s.inputs, func(path string) bool { return project.Under(path, setup.Vendor) })

	// A stopOn… option of the project's may have ended a fork in which nothing failed.
	for i := 0; i < len(units) && err == nil && a.firstRed() < 0; i++ {
		if !whole(units[i], a.reports[i]) {
			a.reports[i], err = j.alone(setup, units[i])
			s.elsewhere, s.inputs = true, nil
		}
	}
	return a, err
}

// tryPrimed does without a primer for a file that is loaded by its path, which may happen before any test.
func (j job) tryPrimed(setup task.Setup, units []task.Unit) (a attempt, err error) {
	if source := setup.Source; !source.ByPath && !source.Unprimed {
		j, err = j.primed(setup, source.Priming)
	}
	if err == nil {
		a, err = j.try(setup, units)
	}
	if err == nil {
		j.priming.learn(a.declared)
	}
	return a, err
}

// firstRed is the place of the unit that failed, or -1. A fault of no file belongs to all, and is put to the last that was begun.
func (a attempt) firstRed() int {
	first := -1
	for i, report := range a.reports {
		if ownFault(report) {
			return i
		}
		if report.Red() && (first < 0 || finished(report.Tests) > 0) {
			first = i
		}
	}
	return first
}
