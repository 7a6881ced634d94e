package main

import (
	"context"

	"probe/bench/internal/harness"
)

// ciJob has each side start on a new checkout, to which Probe's cache has been restored.
func ciJob(ctx context.Context, a *app) (match, error) {
	if err := a.moveToCopy(ctx); err != nil {
		return match{}, err
	}
	m, err := warmSuite(ctx, a)
	m.probe = a.probe("--all", "--no-daemon")
	m.before = func() error { return harness.NextCIJob(a.root, a.probeHome()) }
	return m, err
}

// ciJobAgainstFileCache grants the plain runners a cache that new mtimes do not outdate. They could not trust it after an edit.
func ciJobAgainstFileCache(ctx context.Context, a *app) (match, error) {
	return againstFileCache(ctx, a, ciJob, "opcache.validate_timestamps=0")
}
