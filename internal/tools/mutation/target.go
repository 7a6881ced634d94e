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

	candidates  []*candidate
	shapesViews bool
	forkServer  task.ForkServer
	memory      memory
	outcomes    map[string]outcome
}

// candidate is a unit of tests that may load a target, and so may kill its mutants.
type candidate struct {
	coveringUnit
	task.Controlled
	// fresh means that its control ran in this call, and kills counts its kills in this call, by block.
	fresh bool
	kills map[int]int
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

// bodies lists the outermost bodies in which the mutants lie. It is nil if any lies outside all of them.
func (t *target) bodies() (keys []input.Key) {
	bodies := outline.Of(t.Text()).Bodies
	for _, m := range t.mutants {
		at := slices.IndexFunc(bodies, func(body outline.Body) bool { return body.Start <= m.Start && m.End <= body.End })
		if at < 0 || m.Method == 0 {
			return nil
		}
		keys = append(keys, input.BodyOf(t.Path, bodies[at].Name))
	}
	return keys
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

// entering lists the candidate's tests that enter the mutant's block. It is nil where any test may be affected.
func (w *candidate) entering(m mutant.Mutant) (tests []task.TestName) {
	if w.Partial || slices.Contains(w.Blocks[m.Block], -1) {
		return nil
	}
	for _, place := range w.Blocks[m.Block] {
		tests = append(tests, w.Tests[place])
	}
	return tests
}

// narrowed is the unit with only the tests that enter the mutant's block, if that saves time, and about how long it takes.
func (w *candidate) narrowed(m mutant.Mutant) (task.Unit, float64) {
	tests := w.entering(m)
	millis := w.Millis * float64(len(tests)) / float64(max(len(w.Tests), 1))
	if tests == nil || len(w.Files) > 1 || w.Millis-millis < 2*(millis+forkMillis) {
		return w.Unit, w.Millis
	}
	unit, file := w.Unit, w.Files[0]
	for _, test := range tests {
		file.Only = append(file.Only, test.ID)
	}
	unit.Files = []task.File{file}
	return unit, millis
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
	_, millis := w.narrowed(m)
	return (millis + forkMillis) / float64(promise)
}

// rounds puts the likeliest killers first, each narrowed. A test can show what an earlier one left
// behind, so a mutant survives only once every file that it can affect has run whole, in batches that grow.
func (t *target) rounds(m mutant.Mutant, affected []*candidate) (rounds []task.Round) {
	slices.SortStableFunc(affected, func(a, b *candidate) int { return cmp.Compare(t.price(a, m), t.price(b, m)) })
	var rest []*candidate
	for i, w := range affected {
		if i >= leads || (i > 0 && len(w.kills) == 0) {
			rest = append(rest, w)
			continue
		}
		unit, _ := w.narrowed(m)
		isWhole := unit.Files[0].Only == nil
		rounds = append(rounds, task.Round{Units: []task.Unit{unit}, Vouched: isWhole && w.fresh})
		if !isWhole {
			rest = append(rest, w)
		}
	}
	for size := leads; len(rest) > 0; size *= leads {
		batch := rest[:min(size, len(rest))]
		round := task.Round{Vouched: len(batch) == 1 && batch[0].fresh}
		for _, w := range batch {
			round.Units = append(round.Units, w.Unit)
		}
		rounds, rest = append(rounds, round), rest[len(batch):]
	}
	return rounds
}

func (t *target) job(m mutant.Mutant, setup task.Setup, call *tool.Call) task.Mutant {
	affected, _ := t.affected(m)
	setup.Source, setup.Timeout = t.source(t.Apply(m)), 0
	for _, w := range affected {
		setup.Timeout = max(setup.Timeout, call.Config.Mutate.Timeout+time.Duration(slower*w.Millis)*time.Millisecond)
		setup.Source.MemoryLimit = max(setup.Source.MemoryLimit, spareMemory+larger*w.Peak)
		setup.Source.ByPath = setup.Source.ByPath || w.ByPath
		setup.Source.NoPreload = setup.Source.NoPreload || w.NoPreload
	}
	setup.Source.Mutated = true
	return task.Mutant{Setup: setup, Original: t.Text(), Rounds: t.rounds(m, affected), PutsBack: t.putsBack(m)}
}

// putsBack lists the files that the mutant's tests change and restore.
func (t *target) putsBack(m mutant.Mutant) (files []string) {
	affected, _ := t.affected(m)
	for _, w := range affected {
		files = append(files, w.PutsBack...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func (t *target) learn(m mutant.Mutant, tried task.Tried) {
	t.outcomes[m.ID] = outcome{Tried: tried}
	if killer := t.candidate(tried.Unit); killer != nil {
		killer.kills[m.Block]++
	}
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
		for _, test := range w.entering(m) {
			s.Entering = append(s.Entering, test.Title)
		}
	}
	s.Entering = s.Entering[:min(len(s.Entering), maxListed)]
	return s
}
