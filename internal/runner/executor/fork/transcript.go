package fork

import (
	"encoding/json"
	"iter"
	"slices"
	"time"

	"probe/internal/protocol/task"
	"probe/internal/runner/executor/event"
	"probe/internal/runner/worker"
	"probe/results"
)

// maxWrites bounds the written paths that are kept for a test file.
const maxWrites = 200

// NoTest is a Position's Test between tests.
const NoTest = -1

// Position is what a process is running.
type Position struct {
	// File is empty outside any test file.
	File string
	// Test is a place in the plan, or NoTest.
	Test int
}

// Listener hears of tests as they run. Either function may be nil.
type Listener struct {
	Started, Finished func(results.Test)
}

// Transcript is the account of one process. It follows the test framework, and keeps the events of
// every other feature as they came, for that feature to read with All and Last.
type Transcript struct {
	Began time.Time
	Exit  worker.Exit
	// Timeout is the limit that the process was under.
	Timeout time.Duration
	Frames  Frames

	// Version is PHPUnit's, known once the project's autoloader has loaded.
	Version string
	// Tests is the plan that the framework announced, with the outcomes so far.
	Tests   []results.Test
	Planned bool
	// Retried has, by its place in Tests, the first failure of each test that the framework itself tried again.
	Retried map[int]results.Test
	// Problems are the faults outside any test.
	Problems []results.Problem
	// Millis has each file that was loaded, and Entered those whose tests were begun, in order.
	Millis  map[string]float64
	Entered []string
	// Wrote has, for each test file, the project's paths that it wrote through a local disk.
	Wrote map[string][]string
	// At is what is running, or was when the process died.
	At Position
	// Answer is the result of a job that runs no test, or nil.
	Answer json.RawMessage

	listener          Listener
	log               []logged
	clock             time.Duration
	inBootstrap, done bool
	fatal             *results.Fault
	seed              *int64
}

// logged is an event, with what was running when it came.
type logged struct {
	event event.Event
	at    Position
}

// NewTranscript begins the account of a process that is about to start.
func NewTranscript(frames Frames, timeout time.Duration, listener Listener) *Transcript {
	frames.views = map[string]string{}
	return &Transcript{
		Began: time.Now(), Frames: frames, Timeout: timeout, listener: listener,
		At: Position{Test: NoTest}, Millis: map[string]float64{}, Wrote: map[string][]string{}, Retried: map[int]results.Test{},
	}
}

// All yields the events of one type in order, each with what was running when it came.
func All[E event.Event](t *Transcript) iter.Seq2[E, Position] {
	return func(yield func(E, Position) bool) {
		for _, entry := range t.log {
			if e, ok := entry.event.(E); ok && !yield(e, entry.at) {
				return
			}
		}
	}
}

// Last returns the latest event of one type, and whether there was any.
func Last[E event.Event](t *Transcript) (last E, found bool) {
	for _, entry := range slices.Backward(t.log) {
		if e, ok := entry.event.(E); ok {
			return e, true
		}
	}
	return last, false
}

// Receive takes one event, and reports whether the framework has moved to another file.
func (t *Transcript) Receive(e event.Event) (moved bool) {
	place, ofTest := placeOf(e)
	if ofTest && (place < 0 || place >= len(t.Tests)) {
		return false
	}
	if t.At.File != "" {
		t.Millis[t.At.File] += float64((e.Elapsed() - t.clock).Microseconds()) / 1000
	}
	t.clock = e.Elapsed()
	if detail := event.FaultOf(e); detail != nil {
		*detail = t.Frames.Own(*detail)
	}
	// A test may write without end, so these alone are not logged.
	if wrote, ok := e.(event.Wrote); ok {
		t.noteWrite(wrote.Path)
		return false
	}

	before := t.At
	t.log = append(t.log, logged{e, before})
	// An issue may be reported long after its test.
	if _, isIssue := e.(event.Issue); ofTest && !isIssue {
		t.followTest(e, &t.Tests[place])
	} else {
		t.followFramework(e)
	}
	return t.At.File != before.File
}

// End closes the account.
func (t *Transcript) End(exit worker.Exit) {
	t.Exit = exit
	if exit.TimedOut && t.At.File != "" {
		t.Millis[t.At.File] = max(t.Millis[t.At.File], float64(t.Timeout.Milliseconds()))
	}
}

// placeOf returns the place in the plan of the test that an event is about, if it is about one.
func placeOf(e event.Event) (place int, ofTest bool) {
	var optional *int
	switch e := e.(type) {
	case event.Start:
		return e.Test, true
	case event.Attempt:
		return e.Test, true
	case event.Outcome:
		return e.Test, true
	case event.Finish:
		return e.Test, true
	case event.Echoed:
		optional = e.Test
	case event.Issue:
		optional = e.Test
	}
	if optional == nil {
		return 0, false
	}
	return *optional, true
}

func (t *Transcript) followFramework(e event.Event) {
	switch e := e.(type) {
	case event.Framework:
		t.Version = e.Version
	case event.Bootstrap:
		t.inBootstrap = true
	case event.Bootstrapped:
		t.inBootstrap = false
	case event.Load:
		t.At.File = e.File
		t.Millis[e.File] += 0
	case event.Enter:
		t.enter(e.File)
	case event.Leave:
		t.At = Position{Test: NoTest}
	case event.Plan:
		t.Tests, t.Planned, t.seed = e.Tests, true, e.Seed
		// Each test has a start and a finish.
		t.log = slices.Grow(t.log, 2*len(e.Tests))
	case event.Done:
		t.At, t.done = Position{Test: NoTest}, true
	case event.Answer:
		t.Answer = e.Value
	case event.Fatal:
		t.fatal = e.Detail
	case event.Problem:
		if e.Detail != nil {
			t.Problems = append(t.Problems, results.Problem{File: t.At.File, Fault: *e.Detail})
		}
	}
}

func (t *Transcript) followTest(e event.Event, test *results.Test) {
	// A PHPT file has no suite of its own to enter.
	t.enter(test.File)
	wasOpen := test.Outcome == ""
	switch e := e.(type) {
	case event.Start:
		t.At.Test, test.Pattern = e.Test, e.Pattern
		if t.listener.Started != nil {
			t.listener.Started(*test)
		}
	case event.Attempt:
		if _, known := t.Retried[e.Test]; !known {
			failed := *test
			failed.Outcome, failed.Fault = e.Status, e.Detail
			t.Retried[e.Test] = failed
		}
	case event.Outcome:
		if !test.Outcome.Red() {
			t.conclude(test, e)
		}
		// The framework does not always finish a test that it skipped or could not set up.
		t.At.Test = NoTest
	case event.Finish:
		test.Assertions, t.At.Test = e.Assertions, NoTest
		if wasOpen {
			test.Outcome = results.TestPassed
		}
	}
	if wasOpen && test.Outcome != "" && t.listener.Finished != nil {
		t.listener.Finished(*test)
	}
}

func (t *Transcript) conclude(test *results.Test, e event.Outcome) {
	test.Outcome = e.Status
	if e.Status.Red() {
		test.Fault, test.Seed = e.Detail, t.seed
	} else if e.Detail != nil {
		test.Reason, test.Incomplete = e.Detail.Message, e.Detail.Type == "Incomplete"
	}
}

func (t *Transcript) enter(file string) {
	t.At.File = file
	if len(t.Entered) == 0 || t.Entered[len(t.Entered)-1] != file {
		t.Entered = append(t.Entered, file)
	}
}

func (t *Transcript) noteWrite(path string) {
	if paths := t.Wrote[t.At.File]; len(paths) < maxWrites && !slices.Contains(paths, path) {
		t.Wrote[t.At.File] = append(paths, path)
	}
}

// Red reports whether any test has failed, or there is a fault outside one.
func (t *Transcript) Red() bool {
	return results.Report{Tests: t.Tests, Problems: t.Problems}.Red()
}

// completed reports whether the process got to the end of what it was asked to do.
func (t *Transcript) completed() bool { return t.done || t.Answer != nil || t.Exit.Parked }

// cost says where the time of a process that has just ended went.
func (t *Transcript) cost() *task.Cost {
	prepared, _ := Last[event.Prepared](t)
	cost := prepared.Cost
	cost.Wall = time.Since(t.Began)
	for _, millis := range t.Millis {
		cost.Files += time.Duration(millis * float64(time.Millisecond))
	}
	return &cost
}
