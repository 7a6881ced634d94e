package jobs

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// pullWait bounds one pull, during which a slot is deaf to other runs.
const pullWait = 100 * time.Millisecond

// ErrReturned, in a handler's error, gives the job back undone. The runner takes no more of that
// run until it has weighed the offer again, and the error is its reason meanwhile.
var ErrReturned = errors.New("it gave a job back")

// Sink takes a job's output. Values are sent as JSON. It is not for concurrent use.
type Sink interface {
	// Result returns once the coordinator has the value.
	Result(value any) error
	// Progress does not wait, and the value may be dropped.
	Progress(value any)
}

// Handler does one job. Its context ends when the job is no longer wanted.
type Handler func(ctx context.Context, job Job, sink Sink) error

// Runner describes a process that takes jobs.
type Runner struct {
	// ID must be unique in the project.
	ID   string
	Lane Lane
	// Slots each do one job at a time.
	Slots []Handler
	// Admit returns why the runner takes no work from a run, or nil. It is asked again now and then
	// after a refusal. Without it, every run is taken. ctx ends with the run, and fetch asks the run's source.
	Admit func(ctx context.Context, offer Offer, fetch Source) error
	// Lacks, if set, names what a run's jobs may miss on this runner. It must not block.
	Lacks func(run string) []string
	// Ended, if set, is told of the end of each run that was weighed, and must not block. last means
	// that the coordinator said so, and that the runner was working for this run and no other.
	Ended func(run string, last bool)
}

type worker struct {
	Runner
	queue *Queue
	ctx   context.Context
	group sync.WaitGroup

	mu      sync.Mutex
	changed *sync.Cond
	runs    map[string]*offered
	turns   int
	refusal string
}

// Work is Serve for a runner with one slot that takes every run.
func (q *Queue) Work(ctx context.Context, lane Lane, runner string, handle Handler) error {
	return q.Serve(ctx, Runner{ID: runner, Lane: lane, Slots: []Handler{handle}})
}

// Serve takes jobs until ctx ends or the connection does. A job that it has to leave unfinished is given back.
func (q *Queue) Serve(ctx context.Context, runner Runner) error {
	w := &worker{Runner: runner, queue: q, runs: map[string]*offered{}}
	w.changed = sync.NewCond(&w.mu)
	var stop context.CancelFunc
	w.ctx, stop = context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(q.closed, stop)()
	sub, err := q.conn.Subscribe(q.subject(subjectOffer), w.receiveOffer)
	if err != nil {
		return fmt.Errorf("listen for runs: %w", err)
	}
	_ = q.conn.Publish(q.subject(subjectHello), nil)
	w.group.Go(w.beat)
	for _, handle := range runner.Slots {
		w.group.Go(func() { w.fill(handle) })
	}

	<-w.ctx.Done()
	_ = sub.Unsubscribe()
	w.mu.Lock()
	w.changed.Broadcast()
	w.mu.Unlock()
	w.group.Wait()
	w.present(true)
	_ = q.conn.FlushTimeout(retryPause)
	if last := q.conn.LastError(); ctx.Err() == nil && last != nil {
		return connectionError(last)
	} else if ctx.Err() == nil {
		return errors.New("the connection to the broker is closed")
	}
	return nil
}

// fill keeps one slot busy.
func (w *worker) fill(handle Handler) {
	var consumer jetstream.Consumer
	for run := w.next(); run != nil; run = w.next() {
		ctx, cancel := context.WithTimeout(run.open, replyWait)
		var err error
		if name := consumerName(w.Lane, run.Run); consumer == nil || consumer.CachedInfo().Name != name {
			consumer, err = w.queue.js.Consumer(ctx, w.queue.stream(), name)
		}
		cancel()
		var msg jetstream.Msg
		if err == nil {
			msg, err = consumer.Next(jetstream.FetchMaxWait(pullWait))
		}
		if err != nil {
			continue
		}
		if err := w.take(run, msg, handle); errors.Is(err, ErrReturned) {
			w.decide(run, err)
		}
	}
}

// next waits for a run with a job to spare, and returns the one that was served longest ago. It returns nil at the end.
func (w *worker) next() *offered {
	w.mu.Lock()
	defer w.mu.Unlock()
	for ; w.ctx.Err() == nil; w.changed.Wait() {
		var best *offered
		for _, run := range w.runs {
			if run.admitted() && run.State == stateOpen && run.Waiting[w.Lane] > 0 && (best == nil || run.served < best.served) {
				best = run
			}
		}
		if best != nil {
			w.turns++
			best.served = w.turns
			best.Waiting[w.Lane]--
			return best
		}
	}
	return nil
}
