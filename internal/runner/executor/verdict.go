package executor

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"probe/internal/base/bounded"
	"probe/internal/protocol/task"
	"probe/results"
)

// largestJUnit bounds what is read back; the report holds all that the tests printed.
const largestJUnit = 512 * bounded.MiB

const progressEvery = 100 * time.Millisecond

// attempt is one fork's units, each with the report that this fork alone would give it.
type attempt struct {
	*transcript
	reports []results.Report
}

// tryOnce runs units in one fork.
func (j job) tryOnce(setup task.Setup, units []task.Unit) (attempt, error) {
	request := testsJob(setup)
	for i, unit := range units {
		for _, file := range unit.Files {
			request.Files[file.Path] = phpFile{File: file, Unit: i}
			request.Listings[file.Path] = append([]int{}, file.Listings...)
		}
		for _, need := range unit.Needs {
			request.Needs = append(request.Needs, need.Path)
			request.Listings[need.Path] = append([]int{}, need.Listings...)
		}
	}
	counts := make([]int, len(units))
	var told time.Time
	t, err := j.fork(request, func(test results.Test) {
		unit := request.Files[test.File].Unit
		counts[unit]++
		news := task.Progress{Unit: units[unit].ID, Finished: counts[unit]}
		if test.Outcome.Red() {
			news.Failure = results.Report{Tests: []results.Test{test}}.Failures()[0].Message
		}
		if news.Failure != "" || time.Since(told) > progressEvery || len(units) == 1 {
			told = time.Now()
			j.sink.Progress(news)
		}
	})
	if err != nil {
		return attempt{}, err
	}

	if t.crashed() {
		t.blameDeath()
	} else {
		t.checkJUnit(filepath.Join(j.worker.Scratch(), "junit.xml"))
		t.explainExitCode()
	}
	if t.red() {
		j.annotate(t, j.plainRun(setup, units, t.runner))
		if err := j.checkSpace(); err != nil {
			return attempt{}, err
		}
	}
	j.noteSnapshots(t, units)
	a := attempt{transcript: t}
	for _, unit := range units {
		report := t.report(unit)
		for _, file := range unit.Paths() {
			report.Writes = append(report.Writes, t.wrote[file]...)
		}
		if setup.Coverage {
			report.Coverage = t.coverageOf(report, unit)
		}
		a.reports = append(a.reports, report)
	}
	return a, nil
}

// checkJUnit holds the events against the runner's own report.
func (t *transcript) checkJUnit(path string) {
	if len(t.entered) == 0 {
		return
	}
	text, err := largestJUnit.ReadFile(path)
	if bounded.IsRefusal(err) {
		return
	}
	var unplanned []results.Test
	if err == nil {
		unplanned, err = results.Reconcile(t.tests, text)
	}
	switch {
	case t.red():
	case err != nil:
		t.problems = append(t.problems, results.Problem{Fault: results.Fault{Message: "The runner left no usable JUnit report: " + err.Error()}})
	case len(unplanned) > 0:
		t.problems = append(t.problems, results.Problem{Test: unplanned[0].Title(), Fault: t.frames.own(*unplanned[0].Fault)})
	}
}

func (t *transcript) red() bool {
	return results.Report{Tests: t.tests, Problems: t.problems}.Red()
}

// explainExitCode turns issues into problems if the runner failed. With exit code 0 they were harmless.
func (t *transcript) explainExitCode() {
	if t.exit.Code == 0 {
		return
	}
	explained := t.red() || slices.ContainsFunc(t.issues, func(i issue) bool { return i.Fault.Type == runnerError })
	for _, issue := range t.issues {
		// Beside a failure, the exit code does not tell whether the runner minds its own warnings.
		if !issue.weak && (!explained || issue.Fault.Type != runnerWarning) && !t.repeatsVerdict(issue) {
			t.problems = append(t.problems, issue.Problem)
		}
	}
	// A runner may refuse an empty suite, but this is only a part of one.
	if t.red() || len(t.tests) == 0 {
		return
	}
	for _, issue := range t.issues {
		t.problems = append(t.problems, issue.Problem)
	}
	if !t.red() {
		t.problems = append(t.problems, results.Problem{Fault: results.Fault{
			Type: "Exit", Message: fmt.Sprintf("The runner exited with code %d although no test failed.%s", t.exit.Code, t.lastWords()),
		}})
	}
}

// repeatsVerdict reports whether an issue is about a test that is red already.
func (t *transcript) repeatsVerdict(issue issue) bool {
	return issue.Test != "" && slices.ContainsFunc(t.tests, func(test results.Test) bool {
		return test.Outcome.Red() && test.Title() == issue.Test
	})
}

// report is the unit's part of the fork. It shares in the problems of no file, and of those it needs.
func (t *transcript) report(unit task.Unit) results.Report {
	report := results.Report{Unit: unit.ID, Millis: map[string]float64{}}
	paths := unit.Paths()
	var retried results.Report
	for i, test := range t.tests {
		if !slices.Contains(paths, test.File) {
			continue
		}
		report.Tests = append(report.Tests, test)
		if failed, was := t.attempts[i]; was && test.Outcome == results.TestPassed {
			retried.Tests = append(retried.Tests, failed)
		}
	}
	for _, problem := range t.problems {
		needed := slices.ContainsFunc(unit.Needs, func(need task.File) bool { return need.Path == problem.File })
		if problem.File == "" || needed || slices.Contains(paths, problem.File) {
			report.Problems = append(report.Problems, problem)
		}
	}
	for _, path := range paths {
		if millis, loaded := t.millis[path]; loaded && (t.planned || t.file == path) {
			report.MarkLoaded(path)
			report.Millis[path] = millis
		}
	}
	if retried.Red() && !report.Red() {
		report.Flaky, report.Forgiven = true, &retried
	}
	return report
}
