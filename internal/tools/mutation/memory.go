package mutation

import (
	"cmp"
	"errors"
	"path/filepath"

	"probe/internal/project/store"
	"probe/internal/project/tree"
	"probe/internal/protocol/task"
	"probe/internal/tools/mutation/mutant"
)

const (
	memoryVersion = 1
	// maxMemories bounds the source files whose outcomes are kept.
	maxMemories = 5000
)

// memory is what is kept of one source file between calls.
type memory struct {
	Hash     tree.Hash          `json:"hash"`
	Controls map[string]control `json:"controls"`
	Outcomes map[string]outcome `json:"outcomes"`
	// Lists has the outcomes' inputs, each list once.
	Lists map[tree.Hash][]string `json:"lists"`
	// Killers has the unit that last killed each mutant. It outlasts an edit, and only orders the tests.
	Killers map[string]string `json:"killers"`
}

// Each Key covers all that its entry rests on. An empty one never holds.
type (
	control struct {
		task.Controlled
		// Never has the tests that it left out.
		Never []string  `json:"never,omitempty"`
		Key   tree.Hash `json:"key"`
	}
	outcome struct {
		task.Tried
		List tree.Hash `json:"list,omitempty"`
		Key  tree.Hash `json:"key"`
	}
)

func (c *campaign) folder() string { return c.call.Project.CacheFile("mutants") }

func (c *campaign) document(t *target) store.Document[memory] {
	return store.Document[memory]{Path: filepath.Join(c.folder(), string(tree.Sum(t.Path))+".json"), Version: memoryVersion}
}

func (c *campaign) recall(t *target) (memory, error) {
	old, err := c.document(t).Read()
	if old.Hash != tree.HashBytes(t.Text()) {
		old = memory{Killers: old.Killers}
	}
	return old, err
}

func (c *campaign) keyOf(candidates ...*candidate) tree.Hash {
	parts := []string{string(c.unobserved)}
	for _, w := range candidates {
		if w == nil || w.Fingerprint == "" {
			return ""
		}
		parts = append(parts, string(w.Fingerprint))
	}
	return tree.Sum(parts...)
}

// controlKey covers the instrumented text too, which gives the control's numbers their meaning.
func (c *campaign) controlKey(t *target, w *candidate) tree.Hash {
	key := c.keyOf(w)
	if key == "" {
		return ""
	}
	return tree.Sum(string(key), string(t.instrumented))
}

// outcomeKey covers the killer's recorded inputs, or else those of all affected units, and what the mutant loaded, which may be more.
// The layout stands for what it looked for and did not find.
func (c *campaign) outcomeKey(t *target, m mutant.Mutant, tried task.Tried) tree.Hash {
	affected, _ := t.affected(m)
	if tried.Unit != "" {
		affected = []*candidate{t.candidate(tried.Unit)}
	}
	parts := []string{string(c.keyOf(affected...)), m.With, string(c.layout)}
	if parts[0] == "" {
		return ""
	}
	for _, file := range tried.Inputs {
		parts = append(parts, file, c.suite.hash(file))
	}
	if tried.Inputs == nil {
		parts = append(parts, c.suite.setup().Code)
	}
	if tried.Outcome == task.TimedOut {
		parts = append(parts, c.call.Config.Mutate.Timeout.String())
	}
	return tree.Sum(parts...)
}

func (c *campaign) recalled(t *target, m mutant.Mutant) (known outcome, holds bool) {
	known = t.memory.Outcomes[m.ID]
	known.Inputs = t.memory.Lists[known.List]
	return known, known.Key != "" && known.Key == c.outcomeKey(t, m, known.Tried)
}

func (c *campaign) remember(targets []*target) (err error) {
	for _, t := range targets {
		err = errors.Join(err, c.document(t).Write(t.memory))
	}
	store.KeepNewest(c.folder(), "*", maxMemories)
	return err
}

func (c *campaign) memoryOf(t *target) memory {
	kept := memory{
		Hash: tree.HashBytes(t.Text()), Controls: map[string]control{}, Outcomes: map[string]outcome{}, Lists: map[tree.Hash][]string{}, Killers: map[string]string{},
	}
	for _, w := range t.candidates {
		if w.controlled {
			kept.Controls[w.ID] = control{Controlled: w.Controlled, Never: w.never, Key: c.controlKey(t, w)}
		}
	}
	for _, m := range t.Mutants {
		got, isNew := t.outcomes[m.ID]
		if isNew {
			got.Key = c.outcomeKey(t, m, got.Tried)
		} else {
			got, _ = c.recalled(t, m)
		}
		if killer := cmp.Or(got.Unit, t.memory.Killers[m.ID]); killer != "" {
			kept.Killers[m.ID] = killer
		}
		if got.Inputs != nil {
			got.List = tree.Sum(got.Inputs...)
			kept.Lists[got.List], got.Inputs = got.Inputs, nil
		}
		if got.Key != "" {
			kept.Outcomes[m.ID] = got
		}
	}
	return kept
}
