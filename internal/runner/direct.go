package runner

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"probe/internal/project"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor"
	"probe/internal/runner/worker"
	"probe/jobs"
)

// Direct is a dispatch.Dispatcher that gives work straight to this process's slots, with no queue.
// It takes a slot when it first needs one.
type Direct struct {
	project project.Project
	caller  task.Caller
	slots   int
	// console is nil except under --debug.
	console *worker.Console

	// ctx ends when the jobs are no longer wanted, and patient when they must hurry.
	ctx, patient  context.Context
	cancel, hurry context.CancelFunc
	running       sync.WaitGroup
	news          chan func() error
	added         []dispatch.Work
	idle          []*executor.Slot
	busy          int
	releases      []func()
}

// NewDirect returns a dispatcher with up to that many slots. If console is not nil, tests read from it and write to it.
func NewDirect(ctx context.Context, p project.Project, caller task.Caller, slots int, console *worker.Console) *Direct {
	d := &Direct{project: p, caller: caller, slots: slots, console: console, news: make(chan func() error)}
	d.patient, d.hurry = context.WithCancel(ctx)
	d.ctx, d.cancel = context.WithCancel(d.patient)
	return d
}

func (d *Direct) Add(work dispatch.Work) { d.added = append(d.added, work) }
func (d *Direct) Runners() int           { return d.slots }
func (d *Direct) Queued() time.Duration  { return 0 }
func (d *Direct) LogPath() string        { return "this job's output" }

func (d *Direct) Drain() {
	d.cancel()
	d.running.Wait()
}

func (d *Direct) End() {
	d.hurry()
	d.running.Wait()
	for _, release := range d.releases {
		d.running.Go(release)
	}
	d.releases = nil
	d.running.Wait()
}

func (d *Direct) Dispatch(waiting []dispatch.Work) error {
	for d.ctx.Err() == nil {
		if len(d.added) > 0 {
			waiting, d.added = slices.Concat(d.added, waiting), nil
		}
		for ; len(waiting) > 0 && d.busy < d.slots; waiting = waiting[1:] {
			if err := d.start(waiting[0]); err != nil {
				return err
			}
		}
		if d.busy == 0 {
			return nil
		}
		select {
		case <-d.ctx.Done():
		case handle := <-d.news:
			// What a job says once it is cancelled is no verdict.
			if d.ctx.Err() != nil {
				break
			}
			if err := handle(); err != nil {
				return err
			}
		}
	}
	return d.ctx.Err()
}

func (d *Direct) start(work dispatch.Work) error {
	payload, err := json.Marshal(work.Payload)
	if err != nil {
		return err
	}
	if len(d.idle) == 0 {
		slot, release, err := claimSlot(d.project, jobs.Batch)
		if err != nil {
			return err
		}
		slot.Attach(d.console)
		d.idle, d.releases = append(d.idle, slot), append(d.releases, release)
	}
	slot := d.idle[0]
	d.idle, d.busy = d.idle[1:], d.busy+1
	d.running.Go(func() {
		err := slot.Execute(d.ctx, d.patient.Done(), work.Kind, payload, d.caller, directSink{d, work})
		_ = d.tell(func() error {
			d.idle, d.busy = append(d.idle, slot), d.busy-1
			return err
		})
	})
	return nil
}

// tell has the dispatching goroutine call handle.
func (d *Direct) tell(handle func() error) error {
	select {
	case d.news <- handle:
		return nil
	case <-d.ctx.Done():
		return d.ctx.Err()
	}
}

// directSink passes one job's output to its work.
type directSink struct {
	direct *Direct
	work   dispatch.Work
}

func (s directSink) Result(value any) error {
	payload, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.direct.tell(func() error { return s.work.Result(payload) })
}

func (s directSink) Progress(value any) {
	if payload, err := json.Marshal(value); err == nil && s.work.Progress != nil {
		_ = s.direct.tell(func() error {
			s.work.Progress(payload)
			return nil
		})
	}
}
