// Command fleet times the live queue: many runners on jobs that only sleep, against the ideal. It exits 1
// on a miss. The coordinator, its broker and each runner's connection are real; no PHP runs.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"

	"probe/bench/internal/harness"
	"probe/internal/base/buildinfo"
	"probe/internal/base/environ"
	"probe/internal/coord"
	"probe/internal/project"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/fleet"
	"probe/internal/protocol/task"
	"probe/internal/protocol/transfer"
	"probe/jobs"
)

// target is the least share of the ideal speed-up.
const target = 0.9

type options struct {
	runners, jobs int
	sleep         time.Duration
}

func main() {
	var o options
	flag.IntVar(&o.runners, "runners", 64, "runners, each with one slot")
	flag.IntVar(&o.jobs, "jobs", 640, "jobs")
	flag.DurationVar(&o.sleep, "sleep", time.Second, "how long each job sleeps")
	flag.Parse()

	harness.Main("fleet", func(ctx context.Context) error {
		if o.runners < 1 || o.jobs < o.runners || o.sleep <= 0 {
			return errors.New("give at least one runner, as many jobs as runners, and some sleep")
		}
		elapsed, err := measure(ctx, o)
		if err != nil {
			return err
		}
		speedUp := float64(o.jobs) * o.sleep.Seconds() / elapsed.Seconds()
		share := speedUp / float64(o.runners)
		fmt.Printf("fleet: %d runners, %d jobs of %s: %d ms, a speed-up of %.1f, %.1f%% of the ideal (target %.0f%%)\n",
			o.runners, o.jobs, o.sleep, elapsed.Milliseconds(), speedUp, 100*share, 100*target)
		if share < target {
			return harness.ErrMissed
		}
		return nil
	})
}

// measure starts the clock when every runner is connected, and counts only if each job answers once.
func measure(ctx context.Context, o options) (_ time.Duration, err error) {
	root, err := os.MkdirTemp("", "probe-fleet-")
	if err != nil {
		return 0, err
	}
	p := project.Project{Root: root, Home: root + "/.probe"}
	defer func() { err = errors.Join(err, os.RemoveAll(root), os.RemoveAll(p.RuntimeDir())) }()
	network, err := fleet.Network{Listen: "127.0.0.1:0"}.Complete(environ.Env{}, root)
	if err != nil {
		return 0, err
	}
	coordinator, err := coord.Start(ctx, p, buildinfo.Install{}, coord.Options{Network: network, Wait: time.Minute})
	if err != nil {
		return 0, err
	}
	defer coordinator.Stop()

	ctx, stop := context.WithCancelCause(ctx)
	var runners sync.WaitGroup
	defer runners.Wait()
	defer stop(nil)
	for i := range o.runners {
		runners.Go(func() { stop(serve(ctx, p, coordinator.Address(), strconv.Itoa(i), o.sleep)) })
	}
	for ready, _ := coordinator.Status(); len(ready) < o.runners; ready, _ = coordinator.Status() {
		time.Sleep(10 * time.Millisecond)
		if ctx.Err() != nil {
			return 0, context.Cause(ctx)
		}
	}
	return timeJobs(ctx, coordinator, o.jobs)
}

func serve(ctx context.Context, p project.Project, address, id string, sleep time.Duration) error {
	joining, err := fleet.Network{NATS: address}.Options(p, fleet.Name(p, ""))
	if err != nil {
		return err
	}
	queue, err := jobs.Connect(ctx, joining)
	if err != nil {
		return err
	}
	defer queue.Close()
	return queue.Work(ctx, jobs.Batch, id, func(_ context.Context, _ jobs.Job, sink jobs.Sink) error {
		time.Sleep(sleep)
		return sink.Result(true)
	})
}

func timeJobs(ctx context.Context, coordinator *coord.Coordinator, count int) (time.Duration, error) {
	began := time.Now()
	run, err := coordinator.Begin(ctx, "bench", task.Caller{}, 0)
	if err != nil {
		return 0, err
	}
	defer run.End()
	answers, work := 0, make([]dispatch.Work, count)
	for i := range work {
		work[i] = dispatch.Work{
			Kind: "sleep", Result: func(json.RawMessage) error { answers++; return nil },
			Lost: func() ([]dispatch.Work, error) { return nil, errors.New("a job was lost") },
		}
	}
	run.Admit(transfer.Summary{}, &transfer.Snapshot{})
	err = run.Dispatch(work)
	if err == nil && answers != count {
		err = fmt.Errorf("%d jobs gave %d answers", count, answers)
	}
	return time.Since(began), err
}
