package main

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"probe/bench/internal/plain"
)

// An audit is a full run of one commit by the app's parallel runner.
type audit struct {
	// took is 0 if the run left no report, and so is no measure of the suite.
	took time.Duration
	// missed has the test files that fail there and alone, and did not under Probe.
	missed []string
}

// wholeRun stands in missed for a run that failed outside any test, where Probe passed.
const wholeRun = "(the run as a whole)"

func auditOf(ctx context.Context, project plain.Project, parallel plain.Runner, probe call) (audit, error) {
	if err := dropLaravelCaches(project.Root); err != nil {
		return audit{}, err
	}
	began := time.Now()
	report, exit := parallel.Run(ctx)
	var a audit
	if report != nil {
		a.took = time.Since(began)
	}
	red := redFiles(report.Within(project.Root))
	if exit != nil && len(red) == 0 && probe.passed {
		a.missed = []string{wholeRun}
	}
	for _, file := range slices.Sorted(maps.Keys(red)) {
		if probe.red[file] || probe.broken != "" {
			continue
		}
		if err := dropLaravelCaches(project.Root); err != nil {
			return audit{}, err
		}
		// A file that passes alone was flaky, or met another's side effects.
		if _, exit := project.Single(file).Run(ctx); exit != nil {
			a.missed = append(a.missed, file)
		}
	}
	return a, ctx.Err()
}

// sampleOf cuts the commits into equal stretches and picks one from each, so that each commit has an audit near it.
func sampleOf(commits, audits int, seed uint64) map[int]bool {
	audits = min(audits, commits)
	random, picked := rand.New(rand.NewPCG(seed, 0)), map[int]bool{}
	for i := range audits {
		from, to := i*commits/audits, (i+1)*commits/audits
		picked[from+random.IntN(to-from)] = true
	}
	return picked
}
