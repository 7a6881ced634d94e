package worker

import (
	"context"
	"encoding/json"
	"slices"
	"syscall"
	"time"

	"probe/internal/base/bounded"
)

// watchEvery is how often a running job's time and output are looked at.
const watchEvery = 50 * time.Millisecond

// running is one job on its way through a process.
type running struct {
	parent  *process
	request Request
	scratch string
	// uncached keeps the job from the shared cache.
	uncached bool

	// step is when the job's latest step began, from which its timeout counts.
	began, step time.Time
	pid         int
	// doomed means that the job is to be killed, perhaps before its pid is known.
	doomed bool
	// graceOver is nil until the job must end soon.
	graceOver <-chan time.Time
	exit      Exit
	// included is the job's own word on its scripts.
	included     includedEvent
	saidIncluded bool
	cacheFull    bool
	// orphaned means that the parked process which forked the job has died.
	orphaned bool
}

func (r *running) run(ctx context.Context, slot slotDetails) (Exit, error) {
	r.began = time.Now()
	r.step = r.began
	if !r.parent.forks {
		r.pid = r.parent.cmd.Process.Pid
	}
	r.parent.output.reset()
	requests, forget := r.parent.parkedRequests, []string(nil)
	if r.parent.parked == nil {
		requests, forget = r.parent.requests, r.parent.takeChanged()
		r.exit.OnStandby = r.request.Standby != "" && !r.uncached && r.parent.takeStandby(r.request.Standby)
	}
	line, err := json.Marshal(envelope{
		Job: r.request.Job, Slot: slot, Forget: forget, Uncached: r.uncached, Settled: settledAt(r.began), ForStandby: r.exit.OnStandby,
	})
	if err != nil {
		return Exit{}, err
	}
	if _, err := requests.Write(append(line, '\n')); err != nil {
		return Exit{}, ErrAgain
	}

	err = r.follow(ctx)
	if !r.exit.TimedOut {
		r.exit.Output = r.parent.output.tail()
	}
	if ctx.Err() != nil {
		return Exit{Output: r.exit.Output, MissedWarning: r.exit.MissedWarning, Parked: r.exit.Parked}, ctx.Err()
	}
	return r.exit, err
}

// settledAt is the Unix time before which a file must have been written to be cached. File times lag the clock a little.
func settledAt(now time.Time) int64 { return now.Add(-watchEvery).Unix() }

func (r *running) follow(ctx context.Context) error {
	watch := time.NewTicker(watchEvery)
	defer watch.Stop()
	cancelled := ctx.Done()
	var hurry <-chan struct{}
	for {
		select {
		case line, open := <-r.parent.events:
			if !open {
				return r.processEnded()
			}
			if !r.receive(line) {
				continue
			}
			if r.orphaned {
				r.kill()
				return ErrAgain
			}
			return nil
		case <-watch.C:
			r.parent.output.trim()
			if r.request.Timeout > 0 && time.Since(r.step) > r.request.Timeout && !r.doomed && !r.exit.TimedOut {
				r.timeOut()
			}
		case <-cancelled:
			cancelled, hurry = nil, r.request.Stopping.Hurry
			r.stop(r.request.Stopping.OnCancel)
		case <-hurry:
			hurry = nil
			r.killAfterGrace()
		case <-r.graceOver:
			r.kill()
		}
	}
}

func (r *running) kill() {
	r.doomed = true
	killGroup(r.pid)
	if !r.parent.forks {
		r.parent.kill()
	}
}

// receive handles one event, and reports whether the job has ended or parked.
func (r *running) receive(line []byte) (ended bool) {
	switch eventName(line) {
	case "forked":
		decodeInto(line, r.forked)
	case "included":
		decodeInto(line, func(e includedEvent) { r.included, r.saidIncluded = e, true })
	case "primed":
		return decodeInto(line, r.parked)
	case "exited":
		return decodeInto(line, r.exited)
	default:
		if !r.exit.TimedOut && r.request.Handle(line) {
			r.step = time.Now()
		}
	}
	return false
}

// decodeInto gives an event to take, unless its line is cut short.
func decodeInto[Event any](line []byte, take func(Event)) (taken bool) {
	var e Event
	if json.Unmarshal(line, &e) != nil {
		return false
	}
	take(e)
	return true
}

func (r *running) forked(e forkedEvent) {
	r.pid = e.PID
	if r.doomed {
		r.kill()
	}
}

func (r *running) parked(e parkedEvent) {
	r.exit.Parked, r.exit.MissedWarning = true, e.MissedWarning
	r.parent.hasParked = true
	r.parent.scripts.note(e.Scripts, r.began)
}

func (r *running) exited(e exitedEvent) {
	r.orphaned = r.parent.parked != nil && !e.FromParked
	if r.orphaned {
		r.parent.parked = nil
	}
	r.exit.Code, r.exit.Signal, r.exit.MissedWarning, r.cacheFull = e.Code, e.Signal, e.MissedWarning, e.CacheFull
	if slices.ContainsFunc(e.GoneSuspects, func(script string) bool { return slices.Contains(r.included.Scripts, script) }) {
		r.exit.MissedWarning = UnknownWarning
	}
	r.parent.scripts.note(e.Scripts, r.began)
	// A killed child does not say what it included.
	if r.included.Scripts == nil {
		r.included.Scripts = e.Scripts
	}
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
