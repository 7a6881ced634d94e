package executor

import (
	"encoding/json"
	"slices"
	"time"

	"probe/internal/protocol/task"
	"probe/internal/runner/worker"
	"probe/results"
)

// event is one line from the PHP side.
type event struct {
	Event      string          `json:"event"`
	Micros     int64           `json:"us"`
	File       string          `json:"file"`
	Test       *int            `json:"test"`
	Tests      []results.Test  `json:"tests"`
	Status     results.Outcome `json:"status"`
	Assertions int             `json:"assertions"`
	Detail     *results.Fault  `json:"detail"`
	Weak       bool            `json:"weak"`
	Version    string          `json:"version"`
	Answer     json.RawMessage `json:"answer"`
	Inputs     []string        `json:"inputs"`
	Trail      *rawTrail       `json:"trail"`
	Classes    []string        `json:"classes"`
	task.Cost
	clueFields
	substitutionFields
}

// The types of PHPUnit's own complaints, such as an invalid data provider and a class without tests.
const (
	runnerError   = "PHPUnit Error"
	runnerWarning = "PHPUnit Warning"
)

// issue is something that the configuration may count as a failure.
type issue struct {
	results.Problem
	weak bool
}

// mostWrites bounds the written paths that are kept for a test file.
const mostWrites = 200

// transcript is the account of one fork, built from its events.
type transcript struct {
	frames  frames
	timeout time.Duration
	// starting and finished may be nil.
	starting, finished func(results.Test)

	// runner is PHPUnit's version, known once the project's autoloader has loaded.
	runner      string
	inBootstrap bool
	// tests is the plan that the runner announced, filled in as it goes.
	tests   []results.Test
	planned bool
	// attempts has, by its place in tests, the first failure of each that the runner itself tried again.
	attempts map[int]results.Test
	problems []results.Problem
	issues   []issue
	// millis has each file that was loaded, and entered those whose tests were begun.
	millis  map[string]float64
	entered []string
	// wrote has, for each test file, the project's paths that it wrote through a local disk.
	wrote map[string][]string
	// file and test are what is running now; test is -1 between tests.
	file  string
	test  int
	clock int64

	fatal, unsupported *results.Fault
	answer             json.RawMessage
	done               bool
	exit               worker.Exit
	cost               task.Cost
	images             []image
	began              time.Time
	raw                *rawTrail
	declared           []string
	clues              clues
	measured           measurement
	substitution       substitution
}

func newTranscript(frames frames, timeout time.Duration, finished func(results.Test)) *transcript {
	return &transcript{
		frames: frames, timeout: timeout, finished: finished, test: -1,
		millis: map[string]float64{}, wrote: map[string][]string{}, attempts: map[int]results.Test{},
	}
}

// receive takes one event, and reports whether the runner moved to another file.
func (t *transcript) receive(line []byte) bool {
	var e event
	// A line that is cut short belongs to a process that was killed, and its end says so.
	if json.Unmarshal(line, &e) != nil || (e.Test != nil && (*e.Test < 0 || *e.Test >= len(t.tests))) {
		return false
	}
	if t.file != "" {
		t.millis[t.file] += float64(e.Micros-t.clock) / 1000
	}
	t.clock = e.Micros
	if e.Detail != nil {
		*e.Detail = t.frames.own(*e.Detail)
	}

	t.clues.receive(e, t.file)
	t.substitution.receive(e, t.test)
	before := t.file
	if e.Test != nil && e.Event != "issue" {
		t.testEvent(e, &t.tests[*e.Test])
	} else {
		t.runEvent(e)
	}
	return t.file != before
}

func (t *transcript) runEvent(e event) {
	switch e.Event {
	case "runner":
		t.runner = e.Version
	case "bootstrap":
		t.inBootstrap = true
	case "bootstrapped":
		t.inBootstrap = false
	case "load":
		t.file = e.File
		t.millis[e.File] += 0
	case "enter":
		t.enter(e.File)
	case "leave":
		t.file, t.test = "", -1
	case "plan":
		t.tests, t.planned = e.Tests, true
	case "done":
		t.file, t.test, t.done = "", -1, true
	case "answer":
		t.answer = e.Answer
	case "prepared":
		t.cost = e.Cost
	case "image":
		t.images = append(t.images, image{e.File, e.Inputs})
	case "trail":
		t.raw = e.Trail
	case "wrote":
		if paths := t.wrote[t.file]; len(paths) < mostWrites && !slices.Contains(paths, e.File) {
			t.wrote[t.file] = append(paths, e.File)
		}
	case "declared":
		t.declared = e.Classes
	case "coverage":
		t.measured.add(e.File, e.Answer)
	case "unmeasured":
		t.measured.lack = e.Detail
	case "fatal":
		t.fatal = e.Detail
	case "unsupported":
		t.unsupported = e.Detail
	case "problem", "issue":
		t.complaint(e)
	}
}

func (t *transcript) complaint(e event) {
	if e.Detail == nil {
		return
	}
	problem := results.Problem{File: t.file, Fault: *e.Detail, Issue: e.Event == "issue" && e.Detail.Type != runnerError}
	if e.Test != nil {
		problem.File, problem.Test = t.tests[*e.Test].File, t.tests[*e.Test].Title()
	}
	if e.Event == "problem" {
		t.problems = append(t.problems, problem)
	} else {
		t.issues = append(t.issues, issue{problem, e.Weak})
	}
}

func (t *transcript) enter(file string) {
	if t.file = file; len(t.entered) == 0 || t.entered[len(t.entered)-1] != file {
		t.entered = append(t.entered, file)
	}
}

func (t *transcript) testEvent(e event, test *results.Test) {
	// A PHPT file has no suite of its own to enter.
	t.enter(test.File)
	open := test.Outcome == ""
	switch e.Event {
	case "start":
		if t.test = *e.Test; t.starting != nil {
			t.starting(*test)
		}
	case "attempt":
		if _, known := t.attempts[*e.Test]; !known {
			failed := *test
			failed.Outcome, failed.Fault = e.Status, e.Detail
			t.attempts[*e.Test] = failed
		}
	case "outcome":
		if !test.Outcome.Red() {
			test.Outcome, test.Fault = e.Status, e.Detail
		}
		// The runner does not always finish a test that it skipped or could not set up.
		t.test = -1
	case "finish":
		if test.Assertions, t.test = e.Assertions, -1; open {
			test.Outcome = results.TestPassed
		}
	}
	if open && test.Outcome != "" && t.finished != nil {
		t.finished(*test)
	}
}

func (t *transcript) end(began time.Time, exit worker.Exit) {
	t.began, t.exit = began, exit
	if exit.TimedOut && t.file != "" {
		t.millis[t.file] = max(t.millis[t.file], float64(t.timeout.Milliseconds()))
	}
}

func (t *transcript) costSince(began time.Time) *task.Cost {
	t.cost.Wall = time.Since(began)
	for _, millis := range t.millis {
		t.cost.Files += time.Duration(millis * float64(time.Millisecond))
	}
	return &t.cost
}

// crashed reports whether the process ended other than by the runner's own exit.
func (t *transcript) crashed() bool {
	return !t.done || t.exit.Signal != 0 || t.exit.TimedOut || t.fatal != nil
}
