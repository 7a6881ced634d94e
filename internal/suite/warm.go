package suite

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"probe/internal/coord"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/suite/catalog"
	"probe/internal/suite/staticgraph"
	"probe/internal/suite/workspace"
	"probe/internal/tool/lastrun"
)

const (
	// settle is the pause before a warm-up. A file is cached only once its second has passed.
	settle = 1100 * time.Millisecond
	// pollShare bounds the share of one core that looking for edits takes.
	pollShare = 100
)

// KeepWarm says, before the first call, that the service will outlive its calls. Close must then be called.
func (s *Service) KeepWarm() { s.warmer.enabled = true }

// IsResident reports whether KeepWarm was called.
func (s *Service) IsResident() bool { return s.warmer.enabled }

// Close ends the work between calls, and waits for it.
func (s *Service) Close() { s.warmer.pause() }

// warmUpFor returns the work to do after a call that found this, or nil if there is none.
func (s *Service) warmUpFor(last Found) *warmUp {
	if last.Catalog == nil || !last.Workspace.Config.Warm || last.Workspace.Settings.Runners == 0 {
		return nil
	}
	return &warmUp{coordinator: s.coordinator, graphs: &s.finder.graphs, first: last.Workspace, catalog: last.Catalog}
}

// warmer owns the one goroutine that works while no call does.
type warmer struct {
	enabled bool

	mu    sync.Mutex
	calls int
	stop  func()
}

// pause makes way for a call.
func (w *warmer) pause() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.calls++
	if w.stop != nil {
		w.stop()
		w.stop = nil
	}
}

// resume starts the work of the call that has just ended, if that was the last.
func (w *warmer) resume(work *warmUp) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.calls--
	if w.calls > 0 || !w.enabled || work == nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	var group sync.WaitGroup
	group.Go(func() { work.watch(ctx) })
	w.stop = func() {
		cancel()
		group.Wait()
	}
}

// warmUp only fills caches that every call checks for itself, so no answer depends on its timing.
type warmUp struct {
	coordinator *coord.Coordinator
	graphs      *staticgraph.Cache
	// first and catalog are the last call's.
	first   *workspace.Workspace
	catalog *catalog.Catalog
}

// watch warms up the runners at once, and again when the code has been the same for a moment after an edit.
func (w *warmUp) watch(ctx context.Context) {
	w.warmRunners(ctx, w.first)
	seen, warmed, pause := w.first.Code, w.first.Code, settle
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		began := time.Now()
		ws, err := w.first.Rescan()
		if err != nil {
			return
		}
		pause = max(settle, pollShare*time.Since(began))
		switch {
		case ws.Code != seen:
			seen, pause = ws.Code, settle
		case seen != warmed:
			warmed = seen
			staticgraph.Of(ws, w.catalog, w.graphs).Warm()
			// Loading a package's class can run its code, so new packages wait for a call.
			if ws.Packages == w.first.Packages {
				w.warmRunners(ctx, ws)
			}
		}
	}
}

// warmRunners gives each runner one job, since all are waiting for one.
func (w *warmUp) warmRunners(ctx context.Context, ws *workspace.Workspace) {
	run, err := w.coordinator.Begin(ctx, lastrun.NewID(), ws.Settings.Caller, ws.Settings.Runners)
	if err == nil {
		defer run.End()
		job := dispatch.Work{
			Kind: task.KindWarm, Payload: ws.Setup(workspace.Job{}),
			Result: func(json.RawMessage) error { return nil }, Lost: func() ([]dispatch.Work, error) { return nil, nil },
		}
		err = run.Dispatch(slices.Repeat([]dispatch.Work{job}, ws.Settings.Runners))
	}
	if err == nil {
		w.coordinator.Log.Info("warmed up")
	} else if ctx.Err() == nil {
		w.coordinator.Log.Warn("the warm-up failed", zap.Error(err))
	}
}
