package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"probe/bench/internal/harness"
)

// shrink is how many times smaller the small project is.
const shrink = 10

// A scenario is a state in which a dry run is timed.
type scenario struct {
	name string
	// limit is the most that the dry run may take, in times git status. Zero reports without judging.
	limit float64
	// maxRounds, unless zero, spares a slow scenario some rounds.
	maxRounds int
	prepare   func(*project) error
}

// scenarios are in an order in which each leaves the state that the next starts from.
func scenarios() []scenario {
	return []scenario{
		{name: "first call, empty state", maxRounds: 3, prepare: func(p *project) error { return errors.Join(p.stop(), os.RemoveAll(p.home)) }},
		{name: "first graph", limit: 20, prepare: (*project).stop},
		{name: "warm, nothing changed", limit: 3, prepare: func(*project) error { return nil }},
		{name: "warm, one file edited", limit: 3, prepare: (*project).edit},
	}
}

type timings []time.Duration

func (t timings) median() time.Duration { return harness.Median(t) }

// An outcome is one scenario's timings on one project.
type outcome struct {
	scenario
	git, probe timings
}

// A size is what was measured on one project.
type size struct {
	modules  int
	outcomes []outcome
	peak     kilobytes // the highest that any of its coordinators reached
}

// measure takes both projects and both sides in turns, so that a drift in the machine's speed falls on all alike.
func measure(ctx context.Context, tenth, whole *project, rounds int, progress io.Writer) (small, large size, err error) {
	projects, sizes := [2]*project{tenth, whole}, [2]size{{modules: tenth.modules}, {modules: whole.modules}}
	for _, p := range projects {
		// The first status reads every file that is as young as the index, and writes the index again.
		if err := p.gitStatus(ctx); err != nil {
			return size{}, size{}, err
		}
	}
	for at, s := range scenarios() {
		_, _ = fmt.Fprintln(progress, "measuring:", s.name)
		for i := range sizes {
			sizes[i].outcomes = append(sizes[i].outcomes, outcome{scenario: s})
		}
		for round := 0; round < rounds && (s.maxRounds == 0 || round < s.maxRounds); round++ {
			for i, p := range projects {
				peak, err := sizes[i].outcomes[at].addRound(ctx, p)
				if err != nil {
					return size{}, size{}, fmt.Errorf("%s: %w", s.name, err)
				}
				sizes[i].peak = max(sizes[i].peak, peak)
			}
		}
	}
	return sizes[0], sizes[1], nil
}

// addRound times both sides, which take turns to go first, and returns the coordinator's peak.
func (o *outcome) addRound(ctx context.Context, p *project) (kilobytes, error) {
	if err := o.prepare(p); err != nil {
		return 0, err
	}
	sides := []struct {
		run  func(context.Context) error
		into *timings
	}{{p.gitStatus, &o.git}, {p.dryRun, &o.probe}}
	if len(o.git)%2 == 1 {
		slices.Reverse(sides)
	}
	for _, side := range sides {
		start := time.Now()
		if err := side.run(ctx); err != nil {
			return 0, err
		}
		*side.into = append(*side.into, time.Since(start))
	}
	status, err := p.call(ctx, "status")
	if err != nil {
		return 0, err
	}
	return harness.ProcessField(status.PID, "VmHWM")
}
