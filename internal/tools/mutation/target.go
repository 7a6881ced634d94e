package mutation

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"probe/internal/protocol/task"
	"probe/internal/record/input"
	"probe/internal/record/outline"
	"probe/internal/tool"
	"probe/internal/tools/mutation/mutant"
	"probe/internal/tools/mutation/survey"
)

const (
	// forkMillis is about what it costs to start a fork.
	forkMillis = 30
	// leads is how many of the likeliest killers may get a fork of their own. After the first, it takes a kill to earn one.
	leads = 3
	// A mutant may take this many times the time and the memory of its control, and a little more.
	slower, larger = 10, 4
	spareMemory    = 256 << 20
)

// target is a file under mutation.
type target struct {
	*mutant.File
	// mutants are those to try, and named means that the caller asked for this very file.
	mutants []mutant.Mutant
	named   bool

	// instrumented is the text that controls run.
	instrumented []byte

	candidates  []*candidate
	shapesViews bool
	forkServer  task.ForkServer
	memory      memory
	// steady has the runners' keys of the choices of tests that have passed without a mutant.
	steady []string

	// These are by mutant. bodies has the outermost in which it lies, if any, and passed the candidates that it
	// has lived through. Its outcome is final once it is decided, or after the last wave.
	bodies   map[string]input.Key
	passed   map[string]map[*candidate]bool
	outcomes map[string]outcome
	decided  map[string]bool
}

// candidate is a unit of tests that may load a target, and so may kill its mutants.
type candidate struct {
	coveringUnit
	// Controlled has only an estimate of Millis until it is controlled. fresh means that this was in this call.
	task.Controlled
	controlled, fresh bool
	// never has its tests that are in quarantine, once a control has shown them.
	never []string
	// entered has the bodies that its records have. It is nil if they do not tell that of the target.
	entered map[input.Key]bool
	// standsApart reports whether a mutant can show only in those of its tests that enter it.
	standsApart func() bool
	// kills counts its kills in this call, by block.
	kills map[int]int
	// killers has the title of the test that made the latest of those, by block and by method.
	killers map[int]string
	// killing has the title of the test that made each.
	killing []string
}

func (t *target) isLoaded() bool {
	return slices.ContainsFunc(t.candidates, func(w *candidate) bool { return w.Loaded })
}

// isCovered reports whether a test runs the mutant's method, or loads the file if the mutant lies in none.
func (t *target) isCovered(m mutant.Mutant) bool {
	return slices.ContainsFunc(t.candidates, func(w *candidate) bool {
		return w.Loaded && (m.Method == 0 || w.Partial || w.Blocks[m.Method] != nil)
	})
}

func (t *target) bodiesOfMutants() map[string]input.Key {
	bodies, keys := outline.Of(t.Text()).Bodies, map[string]input.Key{}
	for _, m := range t.mutants {
		at := slices.IndexFunc(bodies, func(body outline.Body) bool { return body.Start <= m.Start && m.End <= body.End })
		if at >= 0 && m.Method != 0 {
			keys[m.ID] = input.BodyOf(t.Path, bodies[at].Name)
		}
	}
	return keys
}

// dropIdle leaves out the candidates whose records show that they run no mutant. One stays if no other is
// known to load the file, to tell such a file from one that no test loads.
func (t *target) dropIdle() {
	var kept, idle []*candidate
	for _, w := range t.candidates {
		if slices.ContainsFunc(t.mutants, func(m mutant.Mutant) bool { return t.mayRun(w, m) }) || w.entered == nil {
			kept = append(kept, w)
		} else {
			idle = append(idle, w)
		}
	}
	if len(idle) > 0 && !slices.ContainsFunc(kept, func(w *candidate) bool { return w.entered != nil }) {
		kept = append(kept, idle[0])
	}
	t.candidates = kept
}

// mayRun is false if the candidate's records show that it does not enter the mutant's body.
func (t *target) mayRun(w *candidate, m mutant.Mutant) bool {
	body, inBody := t.bodies[m.ID]
	return !inBody || w.entered == nil || w.entered[body]
}

func (t *target) source(text []byte) *task.Source {
	return &task.Source{Path: t.Path, Text: text, Classes: t.Classes(), ByPath: len(t.Classes()) == 0, ShapesViews: t.shapesViews, ForkServer: t.forkServer}
}

// affected lists the candidates that a mutant can affect. If there is none, it has the quickest that
// loads the file, to show that the mutant compiles, and executed is false.
func (t *target) affected(m mutant.Mutant) (affected []*candidate, executed bool) {
	loading := slices.DeleteFunc(slices.Clone(t.candidates), func(w *candidate) bool { return !w.Loaded })
	for _, w := range loading {
		if m.Block == 0 || w.Partial || w.Blocks[m.Block] != nil {
			affected = append(affected, w)
		}
	}
	if len(affected) > 0 || len(loading) == 0 {
		return affected, len(affected) > 0
	}
	return []*candidate{slices.MinFunc(loading, func(a, b *candidate) int { return cmp.Compare(a.Millis, b.Millis) })}, false
}

// keepsValues reports whether the control has shown that the mutant would change no value in any of the candidate's tests.
func (w *candidate) keepsValues(m mutant.Mutant) bool {
	return m.Mark != 0 && !w.Partial && w.Blocks[m.Mark] == nil
}

// changesNothing reports whether tests enter the mutant's block, and it would change no value in any of them.
func (t *target) changesNothing(m mutant.Mutant) bool {
	affected, executed := t.affected(m)
	return executed && !slices.ContainsFunc(affected, func(w *candidate) bool { return !w.keepsValues(m) })
}

// testsAt lists the candidate's tests that have told of a block or a mark. It is nil where any test may be affected.
func (w *candidate) testsAt(number int) (tests []task.TestName) {
	if w.Partial || slices.Contains(w.Blocks[number], -1) {
		return nil
	}
	for _, place := range w.Blocks[number] {
		tests = append(tests, w.Tests[place])
	}
	return tests
}

// exposed lists the tests in which the mutant would change a value or, if that is not known, those that enter its block.
func (w *candidate) exposed(m mutant.Mutant) []task.TestName {
	return w.testsAt(cmp.Or(m.Mark, m.Block))
}

// narrowed is the unit with only the tests that are exposed to the mutant, and about how long that takes.
func (w *candidate) narrowed(m mutant.Mutant) (task.Unit, float64) {
	tests := w.exposed(m)
	if tests == nil || len(w.Files) > 1 || len(tests) >= len(w.Tests) {
		return w.Unit, w.Millis
	}
	return w.only(tests)
}

// only is a unit of one file with just those of its tests, and about how long that takes.
func (w *candidate) only(tests []task.TestName) (task.Unit, float64) {
	unit, file := w.Unit, w.Files[0]
	// A test's name may differ from run to run.
	file.OrAll = true
	for _, test := range tests {
		file.Only = append(file.Only, test.ID)
	}
	unit.Files = []task.File{file}
	return unit, w.Millis * float64(len(tests)) / float64(len(w.Tests))
}

// asLead is the unit as it runs in a fork of its own. It is narrowed only if that pays for the control that a kill then needs.
func (w *candidate) asLead(m mutant.Mutant) (task.Unit, float64) {
	unit, millis := w.narrowed(m)
	if w.Millis-millis < 2*(millis+forkMillis) {
		return w.Unit, w.Millis
	}
	return unit, millis
}

// lastKiller is the unit with only the test that last killed a mutant in the same block, or else in the same method.
// It may well pass, and a kill needs a control of its own. So it is worth a fork only if the tests before it take longer than two.
func (w *candidate) lastKiller(m mutant.Mutant) (unit task.Unit, worthAFork bool) {
	title := cmp.Or(w.killers[m.Block], w.killers[m.Method])
	isKiller := func(test task.TestName) bool { return test.Title == title }
	at := slices.IndexFunc(w.exposed(m), isKiller)
	if at < 0 || len(w.Files) > 1 {
		return task.Unit{}, false
	}
	before := at
	if lead, _ := w.asLead(m); lead.Files[0].Only == nil {
		before = slices.IndexFunc(w.Tests, isKiller)
	}
	unit, millis := w.only(w.exposed(m)[at : at+1])
	return unit, float64(before)*millis > 2*(millis+forkMillis)
}

// price is the time that a candidate takes, less for each sign that it will kill the mutant.
func (t *target) price(w *candidate, m mutant.Mutant) float64 {
	promise := 1 + 8*w.kills[m.Block] + len(w.kills)
	if strings.HasPrefix(path.Base(w.ID), strings.TrimSuffix(strings.TrimSuffix(path.Base(t.Path), ".php"), "Controller")) {
		promise += 4
	}
	if t.memory.Killers[m.ID] == w.ID {
		promise += 64
	}
	_, millis := w.asLead(m)
	return (millis + forkMillis) / float64(promise)
}

func (t *target) likeliestFirst(candidates []*candidate, m mutant.Mutant) []*candidate {
	return slices.SortedStableFunc(slices.Values(candidates), func(a, b *candidate) int { return cmp.Compare(t.price(a, m), t.price(b, m)) })
}

// rounds puts the likeliest killers first, and the rest in batches that grow. A test can show what an earlier
// one left behind, so a file must pass whole unless its tests stand apart.
func (t *target) rounds(m mutant.Mutant, candidates []*candidate) (rounds []task.Round) {
	var rest []task.Round
	for i, w := range t.likeliestFirst(candidates, m) {
		if killer, worthAFork := w.lastKiller(m); i == 0 && worthAFork {
			rounds = append(rounds, w.roundOf(killer))
		}
		if i < leads && (i == 0 || len(w.kills) > 0) {
			lead, _ := w.asLead(m)
			rounds = append(rounds, w.roundOf(lead))
			if lead.Files[0].Only == nil || w.standsApart() {
				continue
			}
		}
		unit, _ := w.narrowed(m)
		if unit.Files[0].Only != nil && !w.standsApart() {
			unit = w.Unit
		}
		rest = append(rest, w.roundOf(unit))
	}
	for size := leads; len(rest) > 0; size *= leads {
		batch := rest[:min(size, len(rest))]
		round := task.Round{Vouched: len(batch) == 1 && batch[0].Vouched}
		for _, single := range batch {
			round.Units = append(round.Units, single.Units...)
		}
		rounds, rest = append(rounds, round), rest[len(batch):]
	}
	return rounds
}

// roundOf runs the candidate's unit, or a part of it, alone.
func (w *candidate) roundOf(unit task.Unit) task.Round {
	return task.Round{Units: []task.Unit{unit}, Vouched: w.fresh && unit.Files[0].Only == nil}
}

func (t *target) job(m mutant.Mutant, candidates []*candidate, setup task.Setup, call *tool.Call) task.Mutant {
	setup.Source, setup.Timeout = t.source(t.Apply(m)), 0
	for _, w := range candidates {
		setup.Timeout = max(setup.Timeout, call.Config.Mutate.Timeout+time.Duration(slower*w.Millis)*time.Millisecond)
		setup.Source.MemoryLimit = max(setup.Source.MemoryLimit, spareMemory+larger*w.Peak)
		setup.Source.ByPath = setup.Source.ByPath || w.ByPath
		setup.Source.NoPreload = setup.Source.NoPreload || w.NoPreload
	}
	setup.Source.Mutated = true
	return task.Mutant{Setup: setup, Original: t.Text(), Rounds: t.rounds(m, candidates), PutsBack: putsBack(candidates), Steady: t.steady}
}

// putsBack lists the files that the candidates change and restore.
func putsBack(candidates []*candidate) (files []string) {
	for _, w := range candidates {
		files = append(files, w.PutsBack...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// candidate is nil if the unit is none of the target's.
func (t *target) candidate(unit string) *candidate {
	if at := slices.IndexFunc(t.candidates, func(w *candidate) bool { return w.ID == unit }); at >= 0 {
		return t.candidates[at]
	}
	return nil
}

func (t *target) survivor(m mutant.Mutant) survey.Survivor {
	s := survey.SurvivorOf(t.File, m)
	var affected []*candidate
	affected, s.Executed = t.affected(m)
	for _, w := range affected {
		s.Tests = append(s.Tests, w.Paths()...)
		for _, test := range w.testsAt(m.Block) {
			s.Entering = append(s.Entering, test.Title)
		}
	}
	s.Entering = s.Entering[:min(len(s.Entering), maxListed)]
	return s
}
