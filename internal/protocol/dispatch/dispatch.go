// Package dispatch is how a tool gets jobs done without knowing who does them. The coordinator implements
// Dispatcher with its queue, and a runner with its own slots, for a matrix's shard and for --debug.
package dispatch

import (
	"encoding/json"
	"fmt"
	"time"

	"probe/internal/base/fault"
)

// MaxAttempts is how many runners may die in a piece of work before it is given up.
const MaxAttempts = 3

// Dispatcher gets one call's work done, through the queue or without one. It is for one goroutine.
type Dispatcher interface {
	// Dispatch does the work, in order, and returns when all of it is done or on the first error.
	Dispatch(work []Work) error
	// Add puts work ahead of all that is waiting, in the dispatch that is under way or else in the next.
	Add(work Work)
	// Runners is how many jobs can run at once.
	Runners() int
	// Queued is how long the jobs have waited for a runner, in all.
	Queued() time.Duration
	// LogPath says where the runners' log is.
	LogPath() string
	// Drain cancels what is left, and waits while each test that is running ends by itself. End must follow.
	Drain()
	// End cancels what is left, and waits for it to stop. A test that does not end within moments is killed. It is safe to call twice.
	End()
}

// Work is a job to do, and what to do with its output.
type Work struct {
	Kind    string
	Payload any
	// Solo runs it while no other job of the run does, so that a runner's death can be put down to it.
	Solo bool
	// About is a few words for status.
	About string
	// Attempt counts from 1; 0 means 1.
	Attempt int
	// Result takes each result. An error ends the dispatch.
	Result func(json.RawMessage) error
	// Progress, Started and Ended are optional. A job that is lost has ended too.
	Progress func(json.RawMessage)
	Started  func(runner string)
	Ended    func()
	// Lost is called when the job's runner has died, and returns what to do in its place.
	Lost func() ([]Work, error)
	// Rest, if set, is called in place of Lost when a runner gave the job back, which is no fault of the job's.
	Rest func() []Work
}

// Ask does one job that has one result, and any other work beside it.
func Ask[T any](d Dispatcher, kind string, payload any, alongside ...Work) (T, error) {
	work, answer := Question[T](d, kind, payload)
	if err := d.Dispatch(append([]Work{work}, alongside...)); err != nil {
		var none T
		return none, err
	}
	return answer()
}

// Question returns a job that has one result, and a function that gives that once the job is done.
func Question[T any](d Dispatcher, kind string, payload any) (Work, func() (T, error)) {
	var answer T
	err := fmt.Errorf("a %s job ended without an answer", kind)
	work := Inquiry(d, Work{Kind: kind, Payload: payload}, func(given T) error {
		answer, err = given, nil
		return nil
	})
	return work, func() (T, error) { return answer, err }
}

// Inquiry completes a job that has one result, which goes to take. The job is repeated if its runner dies.
func Inquiry[T any](d Dispatcher, work Work, take func(T) error) Work {
	answered := false
	work.Attempt = 1
	work.Result = func(result json.RawMessage) error {
		var answer T
		if err := json.Unmarshal(result, &answer); err != nil {
			return err
		}
		answered = true
		return take(answer)
	}
	work.Rest = func() []Work {
		if answered {
			return nil
		}
		return []Work{work}
	}
	work.Lost = func() ([]Work, error) {
		if answered {
			return nil, nil
		}
		work.Attempt++
		if work.Attempt > MaxAttempts {
			return nil, fault.New(fault.RunnerLost, "%d runners in a row died in a %s job. See %s.", MaxAttempts, work.Kind, d.LogPath())
		}
		return []Work{work}, nil
	}
	return work
}
