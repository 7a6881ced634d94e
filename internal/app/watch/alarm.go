package watch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// quiet is how long the files must rest before they are scanned, and restless how long that is waited for.
	quiet    = 100 * time.Millisecond
	restless = time.Second
	// Scans also come unasked: often where events are not to be had, and otherwise for what sends
	// none, such as a network mount. The shares bound the part of one core that this takes.
	pollEvery, pollShare       = 300 * time.Millisecond, 20
	recheckEvery, recheckShare = 3 * time.Second, 200
)

// events is the system's notice of changes in folders.
type events interface {
	// Add is cheap for a folder that it has already.
	Add(dir string) error
	// Close returns once stir will not be called again.
	Close() error
}

type systemEvents struct {
	*fsnotify.Watcher
	reader sync.WaitGroup
}

func openEvents(stir func()) (events, error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	e := &systemEvents{Watcher: watcher}
	e.reader.Go(func() {
		// An error, such as an overflow, stands for events that were lost.
		for open := true; open; stir() {
			select {
			case _, open = <-watcher.Events:
			case _, open = <-watcher.Errors:
			}
		}
	})
	return e, nil
}

func (e *systemEvents) Close() error {
	defer e.reader.Wait()
	return e.Watcher.Close()
}

// alarm says when the files are worth scanning.
type alarm struct {
	// events is nil once the alarm has fallen back to polling, and trouble then says why.
	events  events
	trouble string
	stirred chan struct{}
	recheck time.Duration
}

func newAlarm(open func(stir func()) (events, error)) *alarm {
	a := &alarm{stirred: make(chan struct{}, 1), recheck: recheckEvery}
	var err error
	a.events, err = open(a.stir)
	if err != nil {
		a.fallBack(err)
	}
	return a
}

func (a *alarm) stir() {
	select {
	case a.stirred <- struct{}{}:
	default:
	}
}

func (a *alarm) cover(dir string) {
	if a.events == nil {
		return
	}
	err := a.events.Add(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.ENOTDIR) {
		a.fallBack(err)
	}
}

// fallBack gives up all watches, which other programs need more than a watch with holes does.
func (a *alarm) fallBack(cause error) {
	a.close()
	a.trouble = fmt.Sprintf("File events are not available (%v), so Probe polls for changes, which is slower.", cause)
	switch {
	case errors.Is(cause, syscall.ENOSPC):
		a.trouble = "The system's limit on watched folders is reached, so Probe polls for changes, which is slower. Raise fs.inotify.max_user_watches."
	case errors.Is(cause, syscall.EMFILE):
		a.trouble += " Raise fs.inotify.max_user_instances, or ulimit -n."
	}
}

func (a *alarm) close() {
	if a.events != nil {
		_ = a.events.Close()
		a.events = nil
	}
}

// wait reports true when it is time to scan, and false when ctx ends. scan is how long a scan takes.
func (a *alarm) wait(ctx context.Context, scan time.Duration) bool {
	pause := max(a.recheck, recheckShare*scan)
	if a.events == nil {
		pause = max(pollEvery, pollShare*scan)
	}
	var latest <-chan time.Time
	for due := time.After(pause); ; due = time.After(max(quiet, scan)) {
		select {
		case <-a.stirred:
			if latest == nil {
				latest = time.After(restless)
			}
			continue
		case <-due:
		case <-latest:
		case <-ctx.Done():
		}
		return ctx.Err() == nil
	}
}
