package coord

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"go.uber.org/zap"

	"probe/internal/base/fault"
	"probe/internal/coord/pool"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/tool/lastrun"
	"probe/jobs"
)

// interactiveRunner is a local runner that takes its jobs over its own pipe, with no broker. It serves one call
// at a time, and the lowest free one is taken first, so that what is warm gets used.
type interactiveRunner struct {
	pool *pool.Pool
	// started has the news of the latest process, until a call takes it.
	started chan start
	// busy and job are guarded by the coordinator's lock. job is nil unless one is running.
	busy bool
	job  *JobStatus
	// pipe belongs to whoever has made the runner busy. Its process may have ended.
	pipe *pipe
}

// start is the pipe of a new process, or else why there can be none.
type start struct {
	pipe *pipe
	err  error
}

func (c *Coordinator) newInteractive(number int) *interactiveRunner {
	runner := &interactiveRunner{started: make(chan start, 1)}
	options := c.poolOptions(fmt.Sprintf("snippets%d", number), jobs.Interactive)
	options.Attend = func(id string, from io.Reader, to io.Writer) bool {
		return readReplies(id, from, to, func(p *pipe) { runner.announce(start{pipe: p}) })
	}
	options.Broken = func(err error) { runner.announce(start{err: notInstalled(err)}) }
	runner.pool = pool.New(options, c.Log)
	return runner
}

// announce replaces any earlier news.
func (runner *interactiveRunner) announce(news start) {
	for {
		select {
		case runner.started <- news:
			return
		case <-runner.started:
		}
	}
}

// connect starts a process if there is none, and waits until it is ready.
func (runner *interactiveRunner) connect(ctx context.Context) error {
	if runner.pipe != nil {
		return nil
	}
	runner.pool.Resize(1)
	select {
	case news := <-runner.started:
		runner.pipe = news.pipe
		return news.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// waiter is a call that waits for an interactive runner.
type waiter struct {
	// eligible is how many runners it may use, counting from the first.
	eligible int
	assigned chan *interactiveRunner
}

// Interact does short work that someone is waiting on. It waits, in turn, for one of that many runners, which no suite uses.
// Work that a runner has begun is never done again: if that runner dies, the error is the one that work.Lost gives.
func (c *Coordinator) Interact(ctx context.Context, caller task.Caller, eligible int, work dispatch.Work) error {
	if err := c.install.CheckRunner(); err != nil {
		return err
	}
	payload, err := json.Marshal(work.Payload)
	if err != nil {
		return err
	}
	runner, err := c.awaitInteractive(ctx, eligible)
	if err != nil {
		return err
	}
	defer c.free(runner)
	heard, stop := watch(ctx, func() {
		c.Log.Warn("replacing an interactive runner, which does not answer")
		runner.pool.Replace()
	})
	defer stop()

	for range dispatch.MaxAttempts {
		if err := runner.connect(ctx); err != nil {
			return err
		}
		c.noteJob(runner, work)
		err := runner.pipe.do(ctx, task.Order{Kind: work.Kind, Payload: payload, Caller: caller}, work, heard)
		if errors.Is(err, errNotBegun) || errors.Is(err, errLost) {
			runner.pipe = nil
		}
		if errors.Is(err, errLost) && ctx.Err() == nil {
			c.Log.Warn("job lost", zap.String("kind", work.Kind))
			_, err = work.Lost()
		}
		if !errors.Is(err, errNotBegun) || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	return fault.New(fault.RunnerLost, "The runners do not answer. See %s.", c.LogPath())
}

// noteJob shows the work in Status until the runner is free.
func (c *Coordinator) noteJob(runner *interactiveRunner, work dispatch.Work) {
	c.mu.Lock()
	defer c.mu.Unlock()
	runner.job = &JobStatus{Run: lastrun.NewID(), ID: "1", Kind: work.Kind, About: work.About, runner: runner.pipe.id}
}

// interactiveJobs lists those that are running.
func (c *Coordinator) interactiveJobs() (running []JobStatus) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, runner := range c.interactive {
		if runner.job != nil {
			running = append(running, *runner.job)
		}
	}
	return running
}

func (c *Coordinator) awaitInteractive(ctx context.Context, eligible int) (*interactiveRunner, error) {
	w := &waiter{eligible: eligible, assigned: make(chan *interactiveRunner, 1)}
	c.mu.Lock()
	for number := len(c.interactive) + 1; number <= eligible; number++ {
		c.interactive = append(c.interactive, c.newInteractive(number))
	}
	c.waiters = append(c.waiters, w)
	c.assignRunners()
	c.mu.Unlock()

	select {
	case runner := <-w.assigned:
		return runner, nil
	case <-ctx.Done():
	}
	c.mu.Lock()
	c.waiters = slices.DeleteFunc(c.waiters, func(other *waiter) bool { return other == w })
	c.mu.Unlock()
	if len(w.assigned) > 0 {
		c.free(<-w.assigned)
	}
	return nil, ctx.Err()
}

func (c *Coordinator) free(runner *interactiveRunner) {
	c.mu.Lock()
	defer c.mu.Unlock()
	runner.busy, runner.job = false, nil
	c.assignRunners()
}

// assignRunners gives each waiter, in turn, the lowest runner that is free. It is called with the lock held.
func (c *Coordinator) assignRunners() {
	c.waiters = slices.DeleteFunc(c.waiters, func(w *waiter) bool {
		at := slices.IndexFunc(c.interactive[:w.eligible], func(runner *interactiveRunner) bool { return !runner.busy })
		if at >= 0 {
			c.interactive[at].busy = true
			w.assigned <- c.interactive[at]
		}
		return at >= 0
	})
}

// ifFree keeps calls from the runner while it acts.
func (c *Coordinator) ifFree(runner *interactiveRunner, act func()) {
	c.mu.Lock()
	taken := runner.busy
	runner.busy = true
	c.mu.Unlock()
	if !taken {
		defer c.free(runner)
		act()
	}
}

// coolInteractive ends the interactive runners that are free.
func (c *Coordinator) coolInteractive() {
	c.mu.Lock()
	runners := slices.Clone(c.interactive)
	c.mu.Unlock()
	for _, runner := range runners {
		c.ifFree(runner, func() {
			runner.pool.Resize(0)
			runner.pipe = nil
		})
	}
}

// pools lists that of the suites, and those of the interactive runners.
func (c *Coordinator) pools() []*pool.Pool {
	c.mu.Lock()
	defer c.mu.Unlock()
	var pools []*pool.Pool
	if c.pool != nil {
		pools = append(pools, c.pool)
	}
	for _, runner := range c.interactive {
		pools = append(pools, runner.pool)
	}
	return pools
}
