// Package runner is the probe-runner process: it takes jobs from the queue and gives them to its slots.
// It never opens the store.
//
// A local runner belongs to the coordinator that started it, and runs each job as that job's caller.
// A remote one uses its own PHP and environment, and takes work only from a run whose code it has.
package runner

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"go.uber.org/zap"

	"probe/internal/config"
	"probe/internal/executor"
	"probe/internal/fault"
	"probe/internal/fleet"
	"probe/internal/lockfile"
	"probe/internal/project"
	"probe/internal/task"
	"probe/jobs"
)

// Options describe a runner.
type Options struct {
	Project project.Project
	Network fleet.Network
	// Local is the id that a coordinator on this machine gave it, and Queue the name of that one's queue.
	Local, Queue string
	// Lane and Desk are a local runner's.
	Lane string
	Desk Desk

	Name  string
	Slots int
	// ExitWhenDone ends a remote runner with its run, or after Wait without one.
	ExitWhenDone bool
	Wait         time.Duration
}

// Desk does the jobs that need no PHP. It is given from outside, so that probe-coord does not link their libraries.
type Desk interface {
	// Serves reports whether it knows that kind of job.
	Serves(kind string) bool
	Execute(ctx context.Context, kind string, payload []byte, caller task.Caller, sink executor.Sink) error
	// Close ends all that it has kept.
	Close()
}

// handler takes a nil desk where there is none.
func handler(slot *executor.Slot, desk Desk, callerOf func(run string) (task.Caller, error), log *zap.Logger) jobs.Handler {
	return func(ctx context.Context, job jobs.Job, sink jobs.Sink) error {
		caller, err := callerOf(job.Run)
		if err == nil && desk != nil && desk.Serves(job.Kind) {
			err = desk.Execute(ctx, job.Kind, job.Payload, caller, sink)
		} else if err == nil {
			err = slot.Execute(ctx, job.Kind, job.Payload, caller, sink)
		}
		if err == nil || errors.Is(err, jobs.ErrReturned) {
			return err
		}
		if ctx.Err() == nil {
			log.Warn("job not done", zap.String("run", job.Run), zap.String("job", job.ID), zap.Error(err))
		}
		reason := fault.From(err)
		return &jobs.Error{ID: reason.ID, Message: reason.Message}
	}
}

func claimSlots(p project.Project, lane jobs.Lane, count int) (slots []*executor.Slot, release func(), err error) {
	var releases []func()
	release = func() {
		for _, one := range releases {
			one()
		}
	}
	for range count {
		slot, one, err := claimSlot(p, lane)
		if err != nil {
			release()
			return nil, nil, err
		}
		slots, releases = append(slots, slot), append(releases, one)
	}
	return slots, release, nil
}

// claimSlot takes the lowest slot number that no other runner of this checkout holds, whichever
// coordinator it serves. Numbers are reused so that a slot's database is too.
func claimSlot(p project.Project, lane jobs.Lane) (*executor.Slot, func(), error) {
	dir, err := p.EnsureRuntimeDir()
	if err != nil {
		return nil, nil, err
	}
	first, last := 1, 3*config.MostRunners
	if lane == jobs.Interactive {
		// A token has three digits for the number.
		first, last = last+1, 999
	}
	for number := first; number <= last; number++ {
		name := filepath.Join(dir, fmt.Sprintf("slot-%d", number))
		lock, err := lockfile.Try(name + ".lock")
		if errors.Is(err, lockfile.ErrHeld) {
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		slot := executor.NewSlot(p, name, p.Token(number))
		return slot, func() {
			slot.Close()
			lock.Release()
		}, nil
	}
	return nil, nil, errors.New("every slot of this project is taken")
}
