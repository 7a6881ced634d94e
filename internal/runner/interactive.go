package runner

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"go.uber.org/zap"

	"probe/internal/base/fault"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor"
	"probe/jobs"
)

// beatEvery is how often a busy interactive runner says that it is alive.
const beatEvery = time.Second

// interactive is a local runner whose jobs come over its pipe. Someone is waiting on each, and the broker would take longer than a snippet does.
type interactive struct {
	slot   *executor.Slot
	goJobs GoJobs
	log    *zap.Logger

	mu      sync.Mutex
	replies *json.Encoder
}

// runInteractive does one job at a time, until ctx ends or the coordinator closes its pipe.
func runInteractive(ctx context.Context, options Options, log *zap.Logger) error {
	slot, release, err := claimSlot(options.Project, jobs.Interactive)
	if err != nil {
		return err
	}
	defer release()
	defer options.GoJobs.Close()
	// Only a read that does not block its thread can be interrupted.
	if err := syscall.SetNonblock(syscall.Stdin, true); err != nil {
		return err
	}
	orders := os.NewFile(uintptr(syscall.Stdin), "orders")
	defer context.AfterFunc(ctx, func() { _ = orders.SetReadDeadline(time.Now()) })()

	r := &interactive{slot: slot, goJobs: options.GoJobs, log: log, replies: verbatim(os.Stdout)}
	if err := r.reply(task.Reply{}); err != nil {
		return err
	}
	r.serve(ctx, orders)
	return nil
}

func (r *interactive) serve(ctx context.Context, orders io.Reader) {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cancel := func() {}
	for lines := json.NewDecoder(orders); ; {
		var order task.Order
		if lines.Decode(&order) != nil {
			return
		}
		cancel()
		if order.Cancel {
			continue
		}
		job, end := context.WithCancel(ctx)
		cancel = end
		running.Go(func() {
			defer end()
			done := r.do(job, order)
			// A job that the runner's own end has cut short is lost, and has not failed.
			if ctx.Err() == nil {
				_ = r.reply(done)
			}
		})
	}
}

// do returns the job's last reply.
func (r *interactive) do(ctx context.Context, order task.Order) task.Reply {
	// Until it has this, the coordinator may give the job to another runner.
	err := r.reply(task.Reply{})
	defer r.beat()()
	if err == nil && r.goJobs.Serves(order.Kind) {
		err = r.goJobs.Execute(ctx, order.Kind, order.Payload, order.Caller, r)
	} else if err == nil {
		err = r.slot.Execute(ctx, ctx.Done(), order.Kind, order.Payload, order.Caller, r)
	}
	if err == nil {
		return task.Reply{Done: true}
	}
	if ctx.Err() == nil {
		r.log.Warn("job not done", zap.String("kind", order.Kind), zap.Error(err))
	}
	reason := fault.From(err)
	return task.Reply{Done: true, ErrorID: string(reason.ID), Error: reason.Message}
}

// beat sends signs of life. None is sent once stop has returned.
func (r *interactive) beat() (stop func()) {
	ticker, stopped := time.NewTicker(beatEvery), make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				_ = r.reply(task.Reply{})
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		beating.Wait()
	}
}

func (r *interactive) reply(reply task.Reply) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.replies.Encode(reply)
}

// Result implements task.Sink.
func (r *interactive) Result(value any) error {
	var result bytes.Buffer
	if err := verbatim(&result).Encode(value); err != nil {
		return err
	}
	return r.reply(task.Reply{Result: result.Bytes()})
}

// Progress implements task.Sink. Nobody watches an interactive job.
func (*interactive) Progress(any) {}

// verbatim returns an encoder that leaves a snippet's value as PHP wrote it.
func verbatim(to io.Writer) *json.Encoder {
	encoder := json.NewEncoder(to)
	encoder.SetEscapeHTML(false)
	return encoder
}
