package coord

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"probe/internal/base/fault"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
)

var (
	// errNotBegun and errLost mean that a runner ended before it began a job, and after.
	errNotBegun = errors.New("the runner ended before the job")
	errLost     = errors.New("the runner ended during the job")
)

// pipe reaches one process of an interactive runner.
type pipe struct {
	// id is the process's, as in Status.
	id     string
	orders *json.Encoder
	// replies is closed when the process has ended.
	replies chan task.Reply
}

// readReplies returns when the runner has ended. The pipe goes to ready once the runner takes jobs, if it gets that far.
func readReplies(id string, from io.Reader, to io.Writer, ready func(*pipe)) (wasReady bool) {
	p := &pipe{id: id, orders: json.NewEncoder(to), replies: make(chan task.Reply, 1)}
	defer close(p.replies)
	for lines := json.NewDecoder(from); ; wasReady = true {
		var reply task.Reply
		if lines.Decode(&reply) != nil {
			return wasReady
		}
		if wasReady {
			p.replies <- reply
		} else {
			ready(p)
		}
	}
}

// do gives the runner one job, and returns when that is done or the runner has ended, also if ctx ends first.
// It calls heard for each sign of life.
func (p *pipe) do(ctx context.Context, order task.Order, work dispatch.Work, heard func()) error {
	// If this fails, the runner has ended, and so will its replies.
	_ = p.orders.Encode(order)
	ending, cancelled := errNotBegun, ctx.Done()
	var resultErr error
	for {
		select {
		case <-cancelled:
			cancelled = nil
			_ = p.orders.Encode(task.Order{Cancel: true})
		case reply, open := <-p.replies:
			switch {
			case !open:
				return ending
			case reply.Done && reply.ErrorID != "":
				return fault.New(fault.ID(reply.ErrorID), "%s", reply.Error)
			case reply.Done:
				return resultErr
			case reply.Result != nil && resultErr == nil && ctx.Err() == nil:
				resultErr = work.Result(reply.Result)
			}
			ending = errLost
			heard()
		}
	}
}

// watch calls stuck if a runner is silent for stuckAfter, or if its job goes on for cancelWait after ctx has ended.
// It counts ticks and not time, so that a pause of this process is not blamed on the runner.
func watch(ctx context.Context, stuck func()) (heard, stop func()) {
	var silent atomic.Int64
	ticker, stopped := time.NewTicker(time.Second), make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		defer ticker.Stop()
		var overdue time.Duration
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
			}
			if ctx.Err() != nil {
				overdue += time.Second
			}
			if time.Duration(silent.Add(int64(time.Second))) > stuckAfter || overdue > cancelWait {
				silent.Store(0)
				stuck()
			}
		}
	})
	return func() { silent.Store(0) }, func() {
		close(stopped)
		watching.Wait()
	}
}
