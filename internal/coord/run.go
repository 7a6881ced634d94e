package coord

import (
	"context"
	"encoding/json"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"

	"probe/internal/base/fault"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/fleet"
	"probe/internal/protocol/task"
	"probe/jobs"
)

const (
	// cancelWait bounds the wait for cancelled jobs to end. It is longer than a runner waits for a test.
	cancelWait = 3 * time.Second
	// tick is how often a dispatch looks at its runners.
	tick = 50 * time.Millisecond
	// maxReturns is how often work may be given back before that counts as a loss. A test may be what stops the runners.
	maxReturns = 8
)

// queuedWork is work with what a run keeps about it.
type queuedWork struct {
	dispatch.Work
	queuedAt time.Time
	// returns counts the times that a runner gave it back.
	returns int
}

func enqueue(work []dispatch.Work, returns int) []queuedWork {
	queued := make([]queuedWork, len(work))
	for i, one := range work {
		queued[i] = queuedWork{Work: one, returns: returns}
	}
	return queued
}

// Run is one call's use of the runners, and a dispatch.Dispatcher. It is for one goroutine.
type Run struct {
	// Waiting, if set, is told when the run has no runner.
	Waiting func(news string)

	coordinator *Coordinator
	id          string
	caller      task.Caller
	runners     int
	jobs        *jobs.Run
	ctx         context.Context
	fail        context.CancelCauseFunc
	published   int
	queued      time.Duration
	added       []queuedWork
	terms       fleet.Terms
	// files is nil until others may join. lacked has the withheld ones that a runner did not have.
	files  Files
	lacked []string
	// remote counts the slots on other machines that take its jobs, and unserved is how long it has had no slot at all.
	remote   int
	unserved time.Duration
	// fetchedFor is how long it has waited for runners that were getting its files, which is no part of unserved.
	fetchedFor time.Duration

	// mu guards what Status reads. backlog counts the jobs that have not ended.
	mu      sync.Mutex
	running map[string]JobStatus
	backlog int
}

// Begin starts a run that uses that many local runners, until ctx ends or End is called.
func (c *Coordinator) Begin(ctx context.Context, id string, caller task.Caller, runners int) (*Run, error) {
	if err := c.install.CheckRunner(); err != nil && runners > 0 {
		return nil, err
	}
	if runners == 0 && !c.IsOpen() {
		return nil, fault.New(fault.Usage, "--runners=0 leaves the work to other machines, and none can join. Add --listen or --nats, or start `probe serve` with one.")
	}
	offered, err := c.queue.Open(id)
	if err != nil {
		return nil, err
	}
	run := &Run{coordinator: c, id: id, caller: caller, runners: runners, jobs: offered, running: map[string]JobStatus{}}
	if runners > 0 {
		run.terms.Coordinator = c.id
	}
	run.setTerms(nil)
	run.ctx, run.fail = context.WithCancelCause(ctx)
	c.mu.Lock()
	c.runs[id] = run
	c.mu.Unlock()
	c.fitPool(runtime.GOMAXPROCS(0))
	return run, nil
}

// Drain cancels what is left of the run, and waits for the running tests to end, unless the call is cancelled.
func (r *Run) Drain() { r.jobs.Drain(r.ctx) }

// End cancels what is left of the run and waits for its jobs to stop. It is safe to call twice.
func (r *Run) End() {
	ctx, cancel := context.WithTimeout(context.Background(), cancelWait)
	defer cancel()
	r.jobs.Close(ctx)
	r.coordinator.mu.Lock()
	delete(r.coordinator.runs, r.id)
	r.coordinator.mu.Unlock()
	r.fail(context.Canceled)
}

// LogPath is the file that the runners log to.
func (r *Run) LogPath() string { return r.coordinator.LogPath() }

// Queued is how long the run's jobs have waited for a runner, in all.
func (r *Run) Queued() time.Duration { return r.queued }

// Add puts work ahead of all that is waiting, in the dispatch that is under way or else in the next.
func (r *Run) Add(work dispatch.Work) { r.added = append(r.added, queuedWork{Work: work}) }

// Dispatch does the work, in order, and returns when all of it is done or on the first error.
func (r *Run) Dispatch(work []dispatch.Work) error {
	waiting, open := enqueue(work, 0), map[string]queuedWork{}
	defer r.report(0, func() { clear(r.running) })
	checked := time.Now()
	for len(waiting) > 0 || len(open) > 0 || len(r.added) > 0 {
		if len(r.added) > 0 {
			waiting, r.added = append(r.added, waiting...), nil
		}
		for ; len(waiting) > 0 && r.hasRoom(open, waiting[0]); waiting = waiting[1:] {
			waiting[0].queuedAt = time.Now()
			id, err := r.publish(waiting[0])
			if err != nil {
				return err
			}
			open[id] = waiting[0]
		}
		r.report(len(waiting)+len(open), func() {})
		event, err := r.next(&checked)
		if err != nil {
			return err
		}
		work, known := open[event.Job]
		if !known {
			continue
		}
		instead, err := r.handle(event, work)
		if err != nil {
			return err
		}
		if event.Type == jobs.Done || event.Type == jobs.Lost {
			delete(open, event.Job)
		}
		// Work that must run by itself goes last, where it holds up no other.
		for _, again := range slices.Backward(instead) {
			if again.Solo {
				waiting = append(waiting, again)
			} else {
				waiting = slices.Insert(waiting, 0, again)
			}
		}
	}
	return nil
}

func (r *Run) hasRoom(open map[string]queuedWork, next queuedWork) bool {
	for _, work := range open {
		if work.Solo || next.Solo {
			return false
		}
	}
	return len(open) < max(r.runners+r.remote, 1)
}

// next returns an event, or an empty one after a look at the runners.
func (r *Run) next(checked *time.Time) (jobs.Event, error) {
	if time.Since(*checked) < tick {
		ctx, cancel := context.WithDeadline(r.ctx, checked.Add(tick))
		defer cancel()
		if event, err := r.jobs.Next(ctx); err == nil || r.ctx.Err() != nil {
			return event, err
		}
	}
	*checked = time.Now()
	return jobs.Event{}, r.checkRunners()
}

func (r *Run) report(backlog int, change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.backlog = backlog
	change()
}

func (r *Run) handle(event jobs.Event, work queuedWork) ([]queuedWork, error) {
	if event.Type == jobs.Done || event.Type == jobs.Lost {
		r.report(r.backlog-1, func() { delete(r.running, event.Job) })
		r.noteLacks(event.Runner)
		if work.Ended != nil {
			work.Ended()
		}
	}
	switch {
	case event.Type == jobs.Started:
		r.queued += time.Since(work.queuedAt)
		r.report(r.backlog, func() {
			r.running[event.Job] = JobStatus{Run: r.id, ID: event.Job, Kind: work.Kind, About: work.About, runner: event.Runner}
		})
		if work.Started != nil {
			work.Started(runnerName(event.Runner))
		}
	case event.Type == jobs.Result:
		return nil, work.Result(event.Payload)
	case event.Type == jobs.Progress && work.Progress != nil:
		work.Progress(event.Payload)
	case event.Type == jobs.Lost && event.Returned && work.Rest != nil && work.returns < maxReturns:
		return enqueue(work.Rest(), work.returns+1), nil
	case event.Type == jobs.Lost:
		r.coordinator.Log.Warn("job lost", zap.String("run", r.id), zap.String("job", event.Job), zap.String("runner", event.Runner))
		instead, err := work.Lost()
		return enqueue(instead, 0), err
	case event.Err != nil && !strings.Contains(event.Runner, localMark):
		return nil, fault.New(fault.ID(event.Err.ID), "On the runner %s: %s", event.Runner, strings.TrimSpace(event.Err.Message+" "+r.Lacking()))
	case event.Err != nil:
		return nil, fault.New(fault.ID(event.Err.ID), "%s", event.Err.Message)
	}
	return nil, nil
}

// runnerName leaves out the part of a local runner's id that names its coordinator.
func runnerName(id string) string {
	name, _, _ := strings.Cut(id, localMark)
	return name
}

func (r *Run) publish(work queuedWork) (string, error) {
	payload, err := json.Marshal(work.Payload)
	if err != nil {
		return "", err
	}
	r.published++
	job := jobs.Job{ID: strconv.Itoa(r.published), Attempt: work.Attempt, Kind: work.Kind, Payload: payload}
	return job.ID, r.jobs.Publish(jobs.Batch, job)
}
