package main

import (
	"context"

	"probe/bench/internal/harness"
)

// timeCIJobs runs --all with no daemon, a restored cache and new mtimes. An untimed run fills the cache.
// The parallel runner keeps nothing between runs, so its times from before still serve.
func timeCIJobs(ctx context.Context, rounds int, probe subject, say func(string)) (*side, error) {
	job := &side{Runner: probe.runner("--all", "--no-daemon")}
	if rounds == 0 {
		return job, nil
	}
	if err := probe.Stop(); err != nil {
		return nil, err
	}
	for range 1 + rounds {
		if err := harness.NextCIJob(probe.Dir, probe.home()); err != nil {
			return nil, err
		}
		if err := job.run(ctx, say); err != nil {
			return nil, err
		}
	}
	job.times = job.times[1:]
	return job, nil
}
