// Package jobs carries work from a coordinator to its runners over NATS, and reports back.
//
// It knows no kind of job. A coordinator offers each run to all runners, and its jobs wait in a
// JetStream work queue. A runner that accepts the run's terms pulls one job at a time for each slot, and
// claims it from the coordinator, which grants each job once. Results are requests that the
// coordinator acknowledges. Before it accepts, a runner may fetch the run's files, through an object store.
//
// The coordinator's account is the truth, and the broker need keep nothing. A job that the broker has
// forgotten is queued again. One whose runner falls silent is reported lost, and the coordinator
// decides what to publish in its place.
package jobs

import (
	"encoding/json"
	"fmt"
	"regexp"
)

// Version is the version of the job format and of the messages around it.
const Version = 2

// Job is one piece of work for one runner.
type Job struct {
	Version int    `json:"version"`
	Run     string `json:"run"`
	// ID is unique within the run.
	ID string `json:"id"`
	// Attempt counts, from 1, how often this work has been handed out.
	Attempt int             `json:"attempt"`
	Kind    string          `json:"kind"`
	Payload json.RawMessage `json:"payload"`
	// Hurry is set for a handler. It is closed when the job must end soon. Until then, one whose
	// context has ended may take its time to stop.
	Hurry <-chan struct{} `json:"-"`
}

// Lane is a queue of its own, so that short work need not wait behind long work.
type Lane string

// The lanes.
const (
	// Batch carries suites and other long work.
	Batch Lane = "batch"
	// Interactive carries work that someone is waiting on, in milliseconds.
	Interactive Lane = "interactive"
)

// EventType says what happened to a job.
type EventType string

// A job is Started, sends any number of Progress and Result events, and ends Done or Lost.
const (
	Started EventType = "started"
	// Progress may be dropped.
	Progress EventType = "progress"
	Result   EventType = "result"
	Done     EventType = "done"
	Lost     EventType = "lost"
)

// Event is news of one job.
type Event struct {
	Type    EventType
	Job     string
	Runner  string
	Payload json.RawMessage
	// Err is set on Done when the runner could not do the job.
	Err *Error
	// Returned is set on Lost when the runner gave the job back, as it does when it is told to stop.
	Returned bool
}

// Error is a runner's reason for not doing a job. A handler returns one to choose the ID.
type Error struct {
	ID      string `json:"id"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

var token = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func checkToken(what, value string) error {
	if !token.MatchString(value) {
		return fmt.Errorf("the %s %q may hold only letters, digits, - and _", what, value)
	}
	return nil
}
