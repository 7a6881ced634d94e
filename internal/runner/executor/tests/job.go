package tests

import (
	"context"

	"probe/internal/protocol/task"
	"probe/internal/runner/executor/fork"
)

// Run does a job of tests that records nothing. Its units share forks, and each one's report is sent as soon as it is final.
func Run(ctx context.Context, launcher fork.Launcher, job task.Tests, sink task.Sink) error {
	r, err := Begin(ctx, launcher, job)
	if err != nil {
		return err
	}
	pending := job.Units
	for len(pending) > 0 && err == nil {
		pending, err = batch{runner: r, setup: job.Setup, units: pending, sink: sink}.run(ctx)
	}
	return err
}

// Debug runs all of a job's units in one process, once: a breakpoint is met once, and input is read once.
func Debug(ctx context.Context, launcher fork.Launcher, job task.Tests, sink task.Sink) error {
	r := NewRunner(launcher)
	attempt, err := r.forkOnce(ctx, job.Setup, job.Units)
	if err != nil {
		return err
	}
	return r.send(sink, attempt.Reports...)
}
