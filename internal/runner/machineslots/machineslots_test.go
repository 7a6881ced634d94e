package machineslots

import (
	"context"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"probe/internal/base/lockfile"
)

func TestNoMoreAreBusyThanThereAreSlots(t *testing.T) {
	dir := t.TempDir()
	var busy, served atomic.Int32
	var group sync.WaitGroup
	for range 12 {
		group.Go(func() {
			defer Take(t.Context(), dir, 2, time.Hour)()
			defer busy.Add(-1)
			if now := busy.Add(1); now > 2 {
				t.Errorf("%d are busy on two slots", now)
			}
			time.Sleep(2 * lookEvery)
			served.Add(1)
		})
	}
	group.Wait()
	if served.Load() != 12 {
		t.Errorf("%d of 12 were served", served.Load())
	}
}

func TestWaitingEndsWithoutTakingAnothersSlot(t *testing.T) {
	dir := t.TempDir()
	slot := filepath.Join(dir, "seat-1.lock")
	release := Take(t.Context(), dir, 1, 0)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()

	Take(t.Context(), dir, 1, 3*lookEvery)()
	Take(cancelled, dir, 1, time.Hour)()
	if !lockfile.IsHeld(slot) {
		t.Error("the first holder lost its slot")
	}
	release()
	if lockfile.IsHeld(slot) {
		t.Error("the slot was not given up")
	}
}

func TestNumbersAreTheLowestFreeOnes(t *testing.T) {
	dir := t.TempDir()
	take := func(want int) func() {
		t.Helper()
		got, release, err := Number(dir)
		if err != nil || got != want {
			t.Fatalf("got the number %d and %v, want %d", got, err, want)
		}
		return release
	}
	first := take(1)
	defer take(2)()
	first()
	defer take(1)()
	take(3)()
}
