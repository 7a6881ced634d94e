package results

import (
	"slices"
	"strconv"
	"strings"
)

// Outcome is one test's verdict. The zero value means that the test did not finish.
type Outcome string

// A test's verdicts, as JUnit has them: an incomplete test is skipped, and a risky one passes.
const (
	TestPassed  Outcome = "passed"
	TestSkipped Outcome = "skipped"
	TestFailed  Outcome = "failed"
	TestErrored Outcome = "errored"
)

// Red reports whether the outcome fails the run.
func (o Outcome) Red() bool { return o == TestFailed || o == TestErrored }

// Test is one test, with one data set, and what became of it.
type Test struct {
	// File is the test file that the plan names, relative to the project.
	File string `json:"file"`
	// ID addresses the test within its file.
	ID string `json:"id"`
	// Name and Class are those of the runner's own JUnit report.
	Name       string  `json:"name"`
	Class      string  `json:"class,omitempty"`
	Line       int     `json:"line,omitempty"`
	Outcome    Outcome `json:"outcome,omitempty"`
	Seconds    float64 `json:"seconds,omitempty"`
	Assertions int     `json:"assertions,omitempty"`
	Output     string  `json:"output,omitempty"`
	Fault      *Fault  `json:"fault,omitempty"`
	// Command repeats the failure with the plain runner, from the project's root. Seed is set if the order was random.
	Command string `json:"command,omitempty"`
	Seed    *int64 `json:"seed,omitempty"`
	// Repeat does the same with Probe.
	Repeat string `json:"repeat,omitempty"`
	// Pattern is the --filter that runs just this test. Only the runner has it.
	Pattern string `json:"-"`
	// Steady means that the test ran more than once and never passed.
	Steady bool `json:"steady,omitempty"`
	// Tries and Failures count those of a test that failed, if it was repeated or retried.
	Tries    int `json:"tries,omitempty"`
	Failures int `json:"failures,omitempty"`
	// Quarantine is set if the test failed, and that does not fail the run.
	Quarantine *Quarantine `json:"quarantine,omitempty"`
	// Reason is why the test was skipped. Incomplete means that it marked itself as that.
	Reason     string `json:"reason,omitempty"`
	Incomplete bool   `json:"incomplete,omitempty"`

	// qualified means that the title needs the class's namespace.
	qualified bool
}

// Title is the test's name as messages give it, such as "CartTest::test_total".
func (t Test) Title() string {
	if t.Class == "" {
		return t.File
	}
	if t.qualified {
		return t.Class + "::" + t.NameWithDataSet()
	}
	return t.Class[strings.LastIndexByte(t.Class, '\\')+1:] + "::" + t.NameWithDataSet()
}

// NameWithDataSet adds the data set if Name lacks it, as Pest's does when a description has a "$".
func (t Test) NameWithDataSet() string {
	const words = " with data set "
	_, method, _ := strings.Cut(t.ID, "::")
	_, dataSet, found := strings.Cut(method, "#")
	if !found || strings.Contains(t.Name, words) {
		return t.Name
	}
	if _, err := strconv.Atoi(dataSet); err == nil {
		return t.Name + words + "#" + dataSet
	}
	return t.Name + words + `"` + dataSet + `"`
}

// Fault is what went wrong, in a test or around it.
type Fault struct {
	// Type is an exception's class, or the kind of fault.
	Type    string `json:"type,omitempty"`
	Message string `json:"message"`
	Diff    string `json:"diff,omitempty"`
	// Frames are the project's own, each "path:line", innermost first.
	Frames []string `json:"frames,omitempty"`
	// Code has the numbered lines around the first frame, with ">" before its own.
	Code string `json:"code,omitempty"`
}

// Problem is a fault that fails a run without being a test's verdict: a file that does not parse,
// a hook that throws, a warning that the configuration makes fatal.
type Problem struct {
	// File is empty when the fault is in the runner's set-up, so that every file shares it.
	File string `json:"file,omitempty"`
	// Test is the title of the test that caused it, if one did.
	Test  string `json:"test,omitempty"`
	Fault Fault  `json:"fault"`
	// Issue means that the runner did all it was asked, and failed the run for a warning or the like.
	Issue bool `json:"issue,omitempty"`
	// Command and Seed are as in a Test.
	Command string `json:"command,omitempty"`
	Seed    *int64 `json:"seed,omitempty"`
	// Steady means that the unit ran more than once and never passed.
	Steady bool `json:"steady,omitempty"`
}

// Report is a runner's whole account of one unit.
type Report struct {
	Unit string `json:"unit"`
	// Tests has every test that the unit was found to hold, also those that did not finish.
	Tests    []Test    `json:"tests,omitempty"`
	Problems []Problem `json:"problems,omitempty"`
	// Remarks leaves out the reasons for skips, which the tests have.
	Remarks []Remark `json:"remarks,omitempty"`
	// Loaded has the unit's files that the test framework loaded. A planned file that is absent did not run.
	Loaded []string `json:"loaded,omitempty"`
	// Millis has the time that each file took. No verdict rests on it.
	Millis map[string]float64 `json:"millis,omitempty"`
	// Flaky means that the failures here, but for the Steady ones, did not repeat on the same inputs.
	Flaky bool `json:"flaky,omitempty"`
	// Forgiven has the failed tests and the problems that a retry made good. They do not make the report red.
	Forgiven *Report `json:"forgiven,omitempty"`
	// Isolate means that the unit passes whole and alone, and fails in its batch or when split.
	Isolate bool `json:"isolate,omitempty"`
	// Writes has paths of the project that the unit was seen to write, in a run that did not record.
	Writes []string `json:"writes,omitempty"`
	// After is the unit that ran before it in the same fork, if it passed there.
	After string `json:"after,omitempty"`
	// Coverage has opaque pieces, from the run that gave these verdicts. An empty piece was lost.
	Coverage [][]byte `json:"coverage,omitempty"`
}

// Red reports whether the unit failed.
func (r Report) Red() bool {
	for _, test := range r.Tests {
		if test.Outcome.Red() {
			return true
		}
	}
	return len(r.Problems) > 0
}

// Finished reports whether the unit loaded and each of its tests has a verdict.
func (r Report) Finished() bool {
	return len(r.Loaded) > 0 && !slices.ContainsFunc(r.Tests, func(test Test) bool { return test.Outcome == "" })
}

// MarkLoaded adds files to Loaded, each once.
func (r *Report) MarkLoaded(files ...string) {
	for _, file := range files {
		if !slices.Contains(r.Loaded, file) {
			r.Loaded = append(r.Loaded, file)
		}
	}
}

// Failures lists what is wrong in the report, in the detailed form and without ids.
func (r Report) Failures() []Failure {
	var rows []Failure
	for _, test := range r.Tests {
		if test.Outcome.Red() {
			row := test.fault().failure(test.Title(), test.Title(), test.File)
			row.Output, row.Command, row.Seed = printable(test.Output), test.Command, test.Seed
			row.Repeat, row.Quarantine = test.Repeat, test.Quarantine
			rows = append(rows, row)
		}
	}
	for _, problem := range r.Problems {
		subject := problem.Test
		if subject == "" && (len(problem.Fault.Frames) == 0 || !strings.HasPrefix(problem.Fault.Frames[0], problem.File+":")) {
			subject = problem.File
		}
		row := problem.Fault.failure(subject, problem.Test, problem.File)
		row.Command, row.Seed = problem.Command, problem.Seed
		rows = append(rows, row)
	}
	return rows
}

func (t Test) fault() Fault {
	if t.Fault == nil {
		return Fault{Message: "The runner gave no reason."}
	}
	return *t.Fault
}
