package workspaces

import (
	"context"
	"sync"

	"probe/internal/runner/executor"
)

// WarmUpAfterwards has work done, once the run has ended, in the slot that the next run will get first.
// That run cancels it before any file changes. Only a run's first request counts, and it must come from one of its jobs.
func (l *Lease) WarmUpAfterwards(work func(context.Context, *executor.Slot)) {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	if l.workspace.stopWarmUp != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	var group sync.WaitGroup
	group.Go(func() {
		select {
		case <-ctx.Done():
		case <-l.run.Done():
			if slot := l.slotToWarmUp(); slot != nil {
				work(ctx, slot)
			}
		}
	})
	l.workspace.stopWarmUp = func() {
		cancel()
		group.Wait()
	}
}

// slotToWarmUp is nil if a job of this run is still ending, or the next run has begun.
func (l *Lease) slotToWarmUp() *executor.Slot {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	w := l.workspace
	if !w.isFree() || len(w.idle) == 0 {
		return nil
	}
	return w.idle[len(w.idle)-1]
}

// endWarmUp is for whoever has the workspace alone, and does not hold the pool's lock.
func (w *workspace) endWarmUp() {
	if w.stopWarmUp != nil {
		w.stopWarmUp()
		w.stopWarmUp = nil
	}
}
