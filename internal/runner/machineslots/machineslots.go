// Package machineslots caps how many slots of all checkouts on a machine run tests at once. Each of the
// machine's slots is a lock file, so a runner that dies gives its own up. Waiting is bounded: whoever holds
// one may itself be waiting for the one who wants it, as a test that runs Probe is.
package machineslots

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"probe/internal/base/lockfile"
)

const lookEvery = 10 * time.Millisecond

// Take waits for one of count slots in dir, and returns the function that gives it up. It goes
// without a slot once patience or ctx has run out, or if the folder cannot be used.
func Take(ctx context.Context, dir string, count int, patience time.Duration) (release func()) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// Only the head of the line may take a slot, so that whoever has just given one up cannot take it straight back.
	head := await(ctx, []string{filepath.Join(dir, "seat-line.lock")})
	if head != nil {
		defer head.Release()
	}
	// Other installs of Probe on the machine lock the same files, so the names cannot change.
	paths := make([]string, count)
	for i := range paths {
		paths[i] = filepath.Join(dir, fmt.Sprintf("seat-%d.lock", i+1))
	}
	if slot := await(ctx, paths); slot != nil {
		return slot.Release
	}
	return func() {}
}

// await takes the first of the locks that is or becomes free. It tries at least once.
func await(ctx context.Context, paths []string) *lockfile.Lock {
	for {
		for _, path := range paths {
			if lock, err := lockfile.Try(path); !errors.Is(err, lockfile.ErrHeld) {
				return lock
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(lookEvery):
		}
	}
}

// Number takes the lowest number, from 1, that no other holder in dir has, and keeps it until release is called.
func Number(dir string) (number int, release func(), err error) {
	for number = 1; ; number++ {
		lock, err := lockfile.Try(filepath.Join(dir, fmt.Sprintf("number-%d.lock", number)))
		if errors.Is(err, lockfile.ErrHeld) {
			continue
		}
		if err != nil {
			return 0, nil, err
		}
		return number, lock.Release, nil
	}
}
