package watch

import (
	"context"
	"path/filepath"
	"time"

	"probe/internal/base/lockfile"
)

const lockRetry = 10 * time.Millisecond

// A pauser stops the project's forks between test files, so that cancelling them cannot leave a
// file as a test rewrote it. It is the folder of two locks, which Pause.php knows too.
type pauser string

// locks lists the one that keeps forks from starting a test file, and then the one that they share while they work.
func (p pauser) locks() []string {
	return []string{filepath.Join(string(p), "turnstile.lock"), filepath.Join(string(p), "working.lock")}
}

// offer makes the locks' files, which a fork looks for as it starts. If that fails, so does pause, and no round is cancelled.
func (p pauser) offer() {
	for _, path := range p.locks() {
		lock, err := lockfile.Try(path)
		if err == nil {
			lock.Release()
		}
	}
}

// pause returns when no fork is in a test file, or when ctx ends. None starts one until resume is called.
func (p pauser) pause(ctx context.Context) (resume func()) {
	var held []*lockfile.Lock
	for locks := p.locks(); len(held) < len(locks) && ctx.Err() == nil; {
		lock, err := lockfile.Try(locks[len(held)])
		if err == nil {
			held = append(held, lock)
			continue
		}
		select {
		case <-time.After(lockRetry):
		case <-ctx.Done():
		}
	}
	return func() {
		for _, lock := range held {
			lock.Release()
		}
	}
}
