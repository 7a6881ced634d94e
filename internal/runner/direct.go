package runner

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"probe/internal/coord"
	"probe/internal/project"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor"
	"probe/internal/runner/worker"
	"probe/jobs"
)

// direct is a coord.Dispatcher that gives work straight to this process's slots. It takes a slot when it first needs one.
type direct struct {
	project project.Project
	caller  task.Caller
	slots   int
	// console is nil but under --debug.
	console *worker.Console

	ctx      context.Context
	cancel   context.CancelFunc
	running  sync.WaitGroup
	news     chan func() error
	added    []coord.Work
	idle     []*executor.Slot
	busy     int
	releases []func()
}

func newDirect(ctx context.Context, p project.Project, caller task.Caller, slots int) *direct {
	d := &direct{project: p, caller: caller, slots: slots, news: make(chan func() error)}
	d.ctx, d.cancel = context.WithCancel(ctx)
	return d
}

func (d *direct) Add(work coord.Work)   { d.added = append(d.added, work) }
func (d *direct) Runners() int          { return d.slots }
func (d *direct) Queued() time.Duration { return 0 }
func (d *direct) LogPath() string       { return "this job's output" }

func (d *direct) End() {
	d.cancel()
	d.running.Wait()
	for _, release := range d.releases {
		d.running.Go(release)
	}
	d.releases = nil
	d.running.Wait()
}

func (d *direct) Dispatch(waiting []coord.Work) error {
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

func (d *direct) start(work coord.Work) error {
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
		err := slot.Execute(d.ctx, work.Kind, payload, d.caller, directSink{d, work})
		_ = d.tell(func() error {
			d.idle, d.busy = append(d.idle, slot), d.busy-1
			return err
		})
	})
	return nil
}

// tell has the dispatching goroutine call handle.
func (d *direct) tell(handle func() error) error {
	select {
	case d.news <- handle:
		return nil
	case <-d.ctx.Done():
		return d.ctx.Err()
	}
}

// directSink passes one job's output to its work.
type directSink struct {
	direct *direct
	work   coord.Work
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
