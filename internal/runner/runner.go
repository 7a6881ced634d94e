// Package runner takes jobs from the queue and gives them to its slots. It knows no tool and no
// coordinator, only their protocol, and it never opens the store.
//
// A local runner belongs to the coordinator that started it, and runs each job as that job's caller.
// A remote one uses its own PHP and environment, and fetches each run's files into a workspace.
package runner

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/protocol/fleet"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor"
	"probe/jobs"
)

// Options describe a runner.
type Options struct {
	Project project.Project
	Network fleet.Network
	// Local is the id that a coordinator on this machine gave it, and Queue the name of that one's queue.
	Local, Queue string
	// Lane and GoJobs are a local runner's.
	Lane   string
	GoJobs GoJobs

	Name  string
	Slots int
	// Workspaces is the folder for those of a remote runner, or empty for the usual one.
	Workspaces string
	// ExitWhenDone ends a remote runner with its run, or after Wait without one.
	ExitWhenDone bool
	Wait         time.Duration
}

// GoJobs does the jobs that need no PHP. It is given from outside, so that probe-coord does not link their libraries.
type GoJobs interface {
	// Serves reports whether it knows that kind of job.
	Serves(kind string) bool
	Execute(ctx context.Context, kind string, payload []byte, caller task.Caller, sink task.Sink) error
	// Close ends all that it has kept.
	Close()
}

// handler does the jobs of a local runner.
func handler(slot *executor.Slot, callerOf func(run string) (task.Caller, error), log *zap.Logger) jobs.Handler {
	return func(ctx context.Context, job jobs.Job, sink jobs.Sink) error {
		caller, err := callerOf(job.Run)
		if err == nil {
			err = slot.Execute(ctx, job.Hurry, job.Kind, job.Payload, caller, sink)
		}
		return reasonFor(ctx, job, err, log)
	}
}

// reasonFor turns the error of a job, which may be nil, into what its coordinator is told.
func reasonFor(ctx context.Context, job jobs.Job, err error, log *zap.Logger) error {
	if err == nil || errors.Is(err, jobs.ErrReturned) {
		return err
	}
	if ctx.Err() == nil {
		log.Warn("job not done", zap.String("run", job.Run), zap.String("job", job.ID), zap.Error(err))
	}
	reason := fault.From(err)
	return &jobs.Error{ID: string(reason.ID), Message: reason.Message}
}
