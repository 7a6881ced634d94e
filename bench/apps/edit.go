package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"probe/bench/internal/harness"
	"probe/bench/internal/plain"
)

const (
	// maxSmall is the most tests that a file may have to be run after an edit.
	maxSmall = 5
	// editPairs is how many controllers are timed.
	editPairs = 3
	// untimedEdits let the daemon see such a call, and then get ready for the next.
	untimedEdits = 2
	// editsPerRound is more than one, since calls so short differ by a third from one to the next.
	editsPerRound = 3
	// editTime is how long a person or an agent takes to make an edit, at the least. The daemon is idle meanwhile.
	editTime = time.Second
)

// An editPair is a controller, and a small test file that an edit to it selects.
type editPair struct{ class, test string }

// findPairs goes through the controllers in a seeded order. No test file is in two pairs.
func (e editor) findPairs(ctx context.Context, report plain.Report, seed uint64) ([]editPair, error) {
	found, err := findSources(os.DirFS(e.root))
	if err != nil {
		return nil, err
	}
	// What a call runs in any case says nothing of the edit.
	taken, err := e.selected(ctx)
	if err != nil {
		return nil, err
	}
	sizes := map[string]int{}
	for _, test := range report {
		sizes[test.File]++
	}
	var pairs []editPair
	for _, class := range draw(found.controllers, len(found.controllers), seed) {
		selected, err := e.selectedWhile(ctx, class, edit)
		if err != nil {
			return nil, err
		}
		selected = without(selected, taken, e.sourceReaders([][]string{selected}))
		if i := slices.IndexFunc(selected, func(test string) bool { return sizes[test] > 0 && sizes[test] <= maxSmall }); i >= 0 {
			pairs, taken = append(pairs, editPair{class, selected[i]}), append(taken, selected[i])
		}
		if len(pairs) == editPairs {
			break
		}
	}
	return pairs, nil
}

// timeEdits returns the match of the pair with the median ratio, which is empty if there is no pair or no round.
func timeEdits(ctx context.Context, rounds int, pairs []editPair, probe subject, project plain.Project, say func(string)) (match, error) {
	if rounds == 0 || len(pairs) == 0 {
		return match{}, nil
	}
	probe.Binary = filepath.Join(filepath.Dir(probe.Binary), "probe")
	matches := make([]match, len(pairs))
	for i, pair := range pairs {
		say("editing " + pair.class)
		sides := [2]*side{{Runner: probe.runner("--tests=" + pair.test)}, {Runner: project.Single(pair.test)}}
		if err := afterEdits(ctx, untimedEdits+rounds*editsPerRound, filepath.Join(project.Root, pair.class), sides, say); err != nil {
			return match{}, err
		}
		verdicts, err := compare(sides[1].reports, sides[0].reports)
		if err != nil || len(verdicts.different) > 0 {
			return match{}, errors.Join(fmt.Errorf("the runs of %s after an edit do not agree: %q", pair.test, verdicts.different), err)
		}
		matches[i] = match{probe: sides[0].times[untimedEdits:], runner: sides[1].times[untimedEdits:]}
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Compare(a.ratio(), b.ratio()) })
	return matches[(len(matches)-1)/2], nil
}

// afterEdits edits the class before each run of either side, and puts it back in the end.
func afterEdits(ctx context.Context, rounds int, class string, sides [2]*side, say func(string)) (err error) {
	original, err := os.ReadFile(class)
	if err != nil {
		return err
	}
	addConstant, err := harness.ClassEditor(class)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.WriteFile(class, original, 0o600)) }()
	for range rounds {
		for _, s := range sides {
			time.Sleep(editTime)
			if err := addConstant(); err != nil {
				return err
			}
			if err := s.run(ctx, say); err != nil {
				return err
			}
		}
	}
	return nil
}
