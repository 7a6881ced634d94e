package worker

import (
	"bytes"
	"context"
	"encoding/json"
	"syscall"
	"time"

	"probe/internal/base/bounded"
	"probe/internal/base/environ"
	"probe/internal/project/tree"
)

const watchEvery = 50 * time.Millisecond

type slotPaths struct {
	Env      environ.Env `json:"env"`
	Hooks    string      `json:"hooks"`
	Scratch  string      `json:"scratch"`
	Prepared string      `json:"prepared"`
	// Build identifies the PHP side, whose judgements are stored with prepared state.
	Build tree.Hash `json:"build"`
	Umask int       `json:"umask"`
}

// running is one job on its way through a process.
type running struct {
	parent  *process
	request Request
	// uncached keeps the job from the shared cache.
	uncached bool

	began, step time.Time
	pid         int
	doomed      bool
	exit        Exit
	// loaded has the job's scripts that were not in the cache before.
	loaded []string
	// replaced has the job's scripts that may have been swapped for others of the same mtime.
	replaced  []string
	cacheFull bool
	// unheard is the worst compiler warning that the job's error handlers did not get.
	unheard string
	// primed means that the job's process has become a primer, and orphaned that its primer has died.
	primed, orphaned bool
}

func (r *running) run(ctx context.Context, slot slotPaths) (Exit, error) {
	r.began = time.Now()
	r.step = r.began
	if !r.parent.forks {
		r.pid = r.parent.cmd.Process.Pid
	}
	r.parent.output.reset()
	requests, forget := r.parent.primedRequests, []string(nil)
	if r.parent.primer == nil {
		requests, forget = r.parent.requests, r.parent.scripts.takeChanged()
	}
	line, err := json.Marshal(map[string]any{
		"job": r.request.Job, "slot": slot, "forget": forget, "uncached": r.uncached,
		// File times lag the clock a little.
		"settled": r.began.Add(-watchEvery).Unix(),
	})
	if err != nil {
		return Exit{}, err
	}
	if _, err := requests.Write(append(line, '\n')); err != nil {
		return Exit{}, ErrAgain
	}

	err = r.follow(ctx)
	r.exit.Output = r.parent.output.tail()
	if ctx.Err() != nil {
		return Exit{Output: r.exit.Output}, ctx.Err()
	}
	return r.exit, err
}

func (r *running) follow(ctx context.Context) error {
	watch := time.NewTicker(watchEvery)
	defer watch.Stop()
	cancelled := ctx.Done()
	for {
		select {
		case line, open := <-r.parent.events:
			if !open {
				return r.processEnded()
			}
			if ended := r.receive(line); ended && r.orphaned {
				r.kill()
				return ErrAgain
			} else if ended {
				return nil
			}
		case <-watch.C:
			r.parent.output.trim()
			if r.request.Timeout > 0 && time.Since(r.step) > r.request.Timeout && !r.doomed {
				r.exit.TimedOut = true
				r.kill()
			}
		case <-cancelled:
			cancelled = nil
			r.kill()
		}
	}
}

func (r *running) kill() {
	r.doomed = true
	if killGroup(r.pid); !r.parent.forks {
		r.parent.kill()
	}
}

// receive handles one event, and reports whether the job has ended.
func (r *running) receive(line []byte) bool {
	name, _, _ := bytes.Cut(bytes.TrimPrefix(line, []byte(`{"event":"`)), []byte(`"`))
	var event struct {
		PID, Code, Signal int
		Scripts, Replaced []string
		Full, Primed      bool
		Unheard           string
	}
	switch string(name) {
	case "forked", "included", "exited", "primed":
		if json.Unmarshal(line, &event) != nil {
			return false
		}
	default:
		if r.request.Handle(line) {
			r.step = time.Now()
		}
		return false
	}

	switch string(name) {
	case "forked":
		if r.pid = event.PID; r.doomed {
			r.kill()
		}
	case "included":
		r.loaded, r.replaced = event.Scripts, event.Replaced
	case "primed":
		r.primed, r.unheard = true, event.Unheard
		r.parent.scripts.note(event.Scripts, r.began)
		return true
	case "exited":
		if r.orphaned = r.parent.primer != nil && !event.Primed; r.orphaned {
			r.parent.primer = nil
		}
		r.exit.Code, r.exit.Signal, r.cacheFull, r.unheard = event.Code, event.Signal, event.Full, event.Unheard
		r.parent.scripts.note(event.Scripts, r.began)
		// A killed child does not say what it included.
		if r.loaded == nil {
			r.loaded = event.Scripts
		}
		return true
	}
	return false
}

func (r *running) processEnded() error {
	if bounded.IsRefusal(r.parent.unread) {
		r.kill()
		return r.parent.unread
	}
	if r.parent.forks {
		r.kill()
		return ErrAgain
	}
	<-r.parent.exited
	if status, ok := r.parent.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		r.exit.Signal = int(status.Signal())
	} else {
		r.exit.Code = r.parent.cmd.ProcessState.ExitCode()
	}
	return nil
}
