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

// runLingers is how long a desk's run stays open for the next visitor, which saves setting one up in the broker.
// It must end before the broker takes it for abandoned.
const runLingers = 40 * time.Second

// A desk is a local runner of the interactive lane. It serves one visitor at a time, and the lowest
// free one is taken first, so that what is warm gets used.
type desk struct {
	// id is what the runs for this desk name in their terms.
	id   string
	pool *pool.Pool
	busy bool
	// run and expiry belong to whoever has made the desk busy.
	run    *Run
	expiry *time.Timer
}

// A visitor waits for one of the first so many desks.
type visitor struct {
	desks  int
	seated chan *desk
}

// Interact does short work that someone is waiting on. It waits, in turn, for one of that many runners, which no suite uses.
func (c *Coordinator) Interact(ctx context.Context, caller task.Caller, desks int, work dispatch.Work) error {
	if err := c.install.CheckRunner(); err != nil {
		return err
	}
	d, err := c.awaitDesk(ctx, desks)
	if err != nil {
		return err
	}
	defer c.free(d)
	if d.run == nil {
		if d.run, err = c.open(ctx, &Run{id: lastrun.NewID(), runners: 1, lane: jobs.Interactive, pool: d.pool}, d.id); err != nil {
			return err
		}
	}
	run := d.run
	c.mu.Lock()
	run.fail(context.Canceled)
	run.caller = caller
	run.ctx, run.fail = context.WithCancelCause(ctx)
	c.mu.Unlock()
	d.pool.Resize(1)
	if err := run.Dispatch([]dispatch.Work{work}); err != nil {
		d.endRun()
		return err
	}
	if d.expiry != nil {
		d.expiry.Stop()
	}
	d.expiry = time.AfterFunc(runLingers, func() { c.ifFree(d, d.endRun) })
	return nil
}

func (d *desk) endRun() {
	if d.expiry != nil {
		d.expiry.Stop()
	}
	if d.run != nil {
		d.run.End()
	}
	d.run, d.expiry = nil, nil
}

func (c *Coordinator) awaitDesk(ctx context.Context, desks int) (*desk, error) {
	v := &visitor{desks: desks, seated: make(chan *desk, 1)}
	c.mu.Lock()
	for number := len(c.desks) + 1; number <= desks; number++ {
		id := fmt.Sprintf("%s-%d", c.id, number)
		c.desks = append(c.desks, &desk{id: id, pool: c.newPool(fmt.Sprintf("snippets%d", number), id, jobs.Interactive)})
	}
	c.visitors = append(c.visitors, v)
	c.seatVisitors()
	c.mu.Unlock()

	select {
	case d := <-v.seated:
		return d, nil
	case <-ctx.Done():
	}
	c.mu.Lock()
	c.visitors = slices.DeleteFunc(c.visitors, func(other *visitor) bool { return other == v })
	c.mu.Unlock()
	if len(v.seated) > 0 {
		c.free(<-v.seated)
	}
	return nil, ctx.Err()
}

func (c *Coordinator) free(d *desk) {
	c.mu.Lock()
	defer c.mu.Unlock()
	d.busy = false
	c.seatVisitors()
}

// seatVisitors is called with the lock held.
func (c *Coordinator) seatVisitors() {
	c.visitors = slices.DeleteFunc(c.visitors, func(v *visitor) bool {
		at := slices.IndexFunc(c.desks[:v.desks], func(d *desk) bool { return !d.busy })
		if at >= 0 {
			c.desks[at].busy = true
			v.seated <- c.desks[at]
		}
		return at >= 0
	})
}

// ifFree keeps visitors from the desk while it acts.
func (c *Coordinator) ifFree(d *desk, act func()) {
	c.mu.Lock()
	taken := d.busy
	d.busy = true
	c.mu.Unlock()
	if !taken {
		defer c.free(d)
		act()
	}
}

// coolDesks ends the runs and runners of the desks that are free.
func (c *Coordinator) coolDesks() {
	c.mu.Lock()
	desks := slices.Clone(c.desks)
	c.mu.Unlock()
	for _, d := range desks {
		c.ifFree(d, func() {
			d.endRun()
			d.pool.Resize(0)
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
	for _, d := range c.desks {
		pools = append(pools, d.pool)
	}
	return pools
}
