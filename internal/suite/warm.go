package suite

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"go.uber.org/zap"

	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/tool/lastrun"
)

const (
	// settle is the pause before a warm-up. A file is cached only once its second has passed.
	settle = 1100 * time.Millisecond
	// pollShare bounds the share of one core that looking for edits takes.
	pollShare = 100
)

// warmer owns the one goroutine that works while no call does. It only fills caches that every
// call checks for itself, so no answer depends on its timing.
type warmer struct {
	enabled bool

	mu    sync.Mutex
	calls int
	stop  func()
}

// KeepWarm says, before the first call, that the service will outlive its calls. Close must then be called.
func (s *Service) KeepWarm() { s.warmer.enabled = true }

// Close ends the work between calls, and waits for it.
func (s *Service) Close() {
	s.warmer.pause()
}

// pause makes way for a call.
func (w *warmer) pause() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.calls++; w.stop != nil {
		w.stop()
		w.stop = nil
	}
}

// resume goes on with the settings of the call that has just ended, if that was the last.
func (w *warmer) resume(last *session) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.calls--; w.calls > 0 || !w.enabled || last.catalog == nil || !last.call.Config.Warm || last.runners == 0 {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	var group sync.WaitGroup
	idle := &session{Service: last.Service, request: last.request, ctx: ctx, call: last.call, catalog: last.catalog}
	group.Go(idle.watch)
	w.stop = func() {
		cancel()
		group.Wait()
	}
}

// watch warms up the runners at once, and again when the code has been the same for a moment after an edit.
func (s *session) watch() {
	s.warmUp()
	packages := s.setup.Packages
	seen, warmed, pause := s.setup.Code, s.setup.Code, settle
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-time.After(pause):
		}
		began := time.Now()
		if s.scan() != nil {
			return
		}
		pause = max(settle, pollShare*time.Since(began))
		switch {
		case s.setup.Code != seen:
			seen, pause = s.setup.Code, settle
		case seen != warmed:
			warmed, s.graph = seen, nil
			s.staticGraph()
			// Loading a package's class can run its code, so new packages wait for a call.
			if s.setup.Packages == packages {
				s.warmUp()
			}
		}
	}
}

// warmUp gives each runner one job, since all are waiting for one.
func (s *session) warmUp() {
	run, err := s.coordinator.Begin(s.ctx, lastrun.NewID(), s.caller, s.runners)
	if err == nil {
		defer run.End()
		work := make([]dispatch.Work, s.runners)
		for i := range work {
			work[i] = dispatch.Work{
				Kind: task.KindWarm, Payload: s.setup,
				Result: func(json.RawMessage) error { return nil }, Lost: func() ([]dispatch.Work, error) { return nil, nil },
			}
		}
		err = run.Dispatch(work)
	}
	if err == nil {
		s.coordinator.Log.Info("warmed up")
	} else if s.ctx.Err() == nil {
		s.coordinator.Log.Warn("the warm-up failed", zap.Error(err))
	}
}
