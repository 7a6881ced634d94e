package main

import (
	"context"
	"fmt"
	"time"

	"probe/bench/internal/harness"
)

// warmUps is the number of untimed rounds: one to fill the caches and record durations, and one for
// each runner to compile the files that the recorded durations then send its way.
const warmUps = 2

// An outcome is a scenario's timings.
type outcome struct {
	scenario        scenario
	tests           int
	baselineName    string
	baseline, probe timings
}

func (o outcome) ratio() float64 { return float64(o.baseline.median()) / float64(o.probe.median()) }
func (o outcome) met() bool      { return o.ratio() >= o.scenario.target }

type timings []time.Duration

func (t timings) median() time.Duration { return harness.Median(t) }

// measure runs the two sides in turns and swaps who goes first in each round, so that a drift in the
// machine's speed, or one side's after-effects, falls on both alike.
func measure(ctx context.Context, a *app, s scenario, rounds int) (outcome, error) {
	m, err := s.setUp(ctx, a)
	if err != nil {
		return outcome{}, err
	}
	sides := [2]contender{m.baseline, m.probe}
	var times [2]timings
	for round := range warmUps + rounds*max(s.repeat, 1) {
		for turn := range sides {
			side := (round + turn) % len(sides)
			if m.before != nil {
				if err := m.before(); err != nil {
					return outcome{}, err
				}
			}
			elapsed, err := timeRun(ctx, sides[side], m.tests)
			if err != nil {
				return outcome{}, fmt.Errorf("%s: %w", sides[side].name, err)
			}
			if round >= warmUps {
				times[side] = append(times[side], elapsed)
			}
		}
	}
	return outcome{scenario: s, tests: m.tests, baselineName: m.baseline.name, baseline: times[0], probe: times[1]}, nil
}

func timeRun(ctx context.Context, c contender, want int) (time.Duration, error) {
	start := time.Now()
	ran, err := c.run(ctx)
	elapsed := time.Since(start)
	if err == nil && ran != want {
		err = fmt.Errorf("ran %d tests where the plain runner ran %d", ran, want)
	}
	return elapsed, err
}
