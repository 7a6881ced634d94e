package coord

import (
	"context"
	"fmt"
	"slices"
	"time"

	"probe/internal/coord/pool"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/tool/lastrun"
	"probe/jobs"
)

// runLingers is how long an interactive runner's run stays open for the next call, which saves setting one up
// in the broker. It must end before the broker takes it for abandoned.
const runLingers = 40 * time.Second

// interactiveRunner is a local runner of the interactive lane. It serves one call at a time, and the lowest
// free one is taken first, so that what is warm gets used.
type interactiveRunner struct {
	// id is what this runner's runs name in their terms.
	id   string
	pool *pool.Pool
	busy bool
	// run and expiry belong to whoever has made the runner busy.
	run    *Run
	expiry *time.Timer
}

// waiter is a call that waits for an interactive runner.
type waiter struct {
	// eligible is how many runners it may use, counting from the first.
	eligible int
	assigned chan *interactiveRunner
}

// Interact does short work that someone is waiting on. It waits, in turn, for one of that many runners, which no suite uses.
func (c *Coordinator) Interact(ctx context.Context, caller task.Caller, eligible int, work dispatch.Work) error {
	if err := c.install.CheckRunner(); err != nil {
		return err
	}
	runner, err := c.awaitInteractive(ctx, eligible)
	if err != nil {
		return err
	}
	defer c.free(runner)
	if runner.run == nil {
		runner.run, err = c.open(ctx, &Run{id: lastrun.NewID(), runners: 1, lane: jobs.Interactive, pool: runner.pool}, runner.id)
		if err != nil {
			return err
		}
	}
	run := runner.run
	c.mu.Lock()
	run.fail(context.Canceled)
	run.caller = caller
	run.ctx, run.fail = context.WithCancelCause(ctx)
	c.mu.Unlock()
	runner.pool.Resize(1)
	if err := run.Dispatch([]dispatch.Work{work}); err != nil {
		runner.endRun()
		return err
	}
	if runner.expiry != nil {
		runner.expiry.Stop()
	}
	runner.expiry = time.AfterFunc(runLingers, func() { c.ifFree(runner, runner.endRun) })
	return nil
}

func (runner *interactiveRunner) endRun() {
	if runner.expiry != nil {
		runner.expiry.Stop()
	}
	if runner.run != nil {
		runner.run.End()
	}
	runner.run, runner.expiry = nil, nil
}

func (c *Coordinator) awaitInteractive(ctx context.Context, eligible int) (*interactiveRunner, error) {
	w := &waiter{eligible: eligible, assigned: make(chan *interactiveRunner, 1)}
	c.mu.Lock()
	for number := len(c.interactive) + 1; number <= eligible; number++ {
		id := fmt.Sprintf("%s-%d", c.id, number)
		c.interactive = append(c.interactive, &interactiveRunner{id: id, pool: c.newPool(fmt.Sprintf("snippets%d", number), id, jobs.Interactive)})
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
	runner.busy = false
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

// coolInteractive ends the runs and runners of the interactive lane that are free.
func (c *Coordinator) coolInteractive() {
	c.mu.Lock()
	runners := slices.Clone(c.interactive)
	c.mu.Unlock()
	for _, runner := range runners {
		c.ifFree(runner, func() {
			runner.endRun()
			runner.pool.Resize(0)
		})
	}
}

// pools lists those of both lanes.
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
