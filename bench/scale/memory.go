package main

import (
	"context"
	"fmt"
	"slices"

	"probe/bench/internal/harness"
)

const (
	// warmUpRuns lets heaps and caches reach their working size.
	warmUpRuns = 100
	// window is how many runs a reading is the median of, since a collected heap rises and falls.
	window = 25
)

type kilobytes = int

// growth is one process's resident memory after the warm-up, and at the end.
type growth struct {
	name          string
	before, after kilobytes
}

// soak runs one test file again and again on a new daemon with one runner.
func soak(ctx context.Context, p *project, runs int) ([]growth, error) {
	if err := p.stop(); err != nil {
		return nil, err
	}
	grown := []growth{{name: "coordinator"}, {name: "runner"}, {name: "PHP worker"}}
	readings := make([][]kilobytes, len(grown))
	var pids []int
	for range warmUpRuns + runs {
		got, err := p.call(ctx, "run_affected", "--runners=1", "--tests="+testPath(0, 0))
		if err != nil {
			return nil, err
		}
		if want := len(entitiesOf(0)[0].Fields); got.Ran != want {
			return nil, fmt.Errorf("ran %d tests of %d", got.Ran, want)
		}
		// The same processes are read throughout, so one that is replaced is an error, not a saving.
		if pids == nil {
			pids, err = p.lineage(ctx, len(grown))
			if err != nil {
				return nil, err
			}
		}
		for i, pid := range pids {
			resident, err := harness.ProcessField(pid, "VmRSS")
			if err != nil {
				return nil, fmt.Errorf("the %s: %w", grown[i].name, err)
			}
			readings[i] = append(readings[i], resident)
		}
	}
	reading := func(all []kilobytes) kilobytes { return slices.Sorted(slices.Values(all[len(all)-window:]))[window/2] }
	for i := range grown {
		grown[i].before, grown[i].after = reading(readings[i][:warmUpRuns]), reading(readings[i])
	}
	return grown, nil
}

// lineage returns the ids of the daemon, its child, and so on.
func (p *project) lineage(ctx context.Context, length int) ([]int, error) {
	status, err := p.call(ctx, "status")
	if err != nil {
		return nil, err
	}
	return harness.Lineage(status.PID, length)
}
