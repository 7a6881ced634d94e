// Package teamcity writes a run as TeamCity's service messages, in the form of PHPUnit's and Pest's own loggers.
// PhpStorm and other editors read those.
//
// A message cannot be taken back. So a test is told only from its unit's final report, after any confirmation or
// retry, and a run that is not green always has a failed test.
package teamcity

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"probe/results"
)

const prefix = "##teamcity["

// Log is the messages of one call. Its methods are called one at a time.
type Log struct {
	out io.Writer
	// anyFailed means that a failed test has been told.
	anyFailed bool
}

// New returns a log that writes to out. It ignores errors, which the summary that follows meets too.
func New(out io.Writer) *Log { return &Log{out: out} }

// Report tells one unit. root is the project's, since an editor needs absolute paths.
func (l *Log) Report(root string, report results.Report) {
	problems := slices.Clone(report.Problems)
	var open []suite
	for _, test := range bySuite(root, report.Tests) {
		named := nameOf(root, test)
		open = l.enter(open, named.suites)
		l.write("testStarted", "name", named.name, "locationHint", named.location)
		if test.Output != "" {
			l.write("testStdOut", "name", named.name, "out", test.Output)
		}

		// A warning that the configuration makes fatal is a problem, and its test has passed.
		isOwn := func(problem results.Problem) bool { return problem.Test == test.Title() && problem.File == test.File }
		switch own := slices.IndexFunc(problems, isOwn); {
		case test.Quarantine != nil && own < 0:
			l.write("testIgnored", "name", named.name, "message", test.Quarantine.String()+"\n"+results.Report{Tests: []results.Test{test}}.Failures()[0].Message)
		case test.Blocks():
			l.fail(root, named.name, *cmp.Or(test.Fault, &results.Fault{Message: "The runner gave no reason."}))
		case own >= 0:
			l.fail(root, named.name, problems[own].Fault)
			problems = slices.Delete(problems, own, own+1)
		case test.Outcome == results.TestSkipped:
			l.write("testIgnored", "name", named.name, "message", test.Reason)
		case test.Outcome == "":
			l.write("testIgnored", "name", named.name, "message", "It did not run to its end.")
		case wasForgiven(report, test):
			l.write("testStdErr", "name", named.name, "out", "It is flaky: it failed, and passed on a retry.\n")
		}
		l.write("testFinished", "name", named.name, "duration", strconv.Itoa(int(math.Round(test.Seconds*1000))))
	}
	l.enter(open, nil)

	for _, problem := range problems {
		name, location := cmp.Or(problem.Test, problem.File, "The set-up"), ""
		if problem.File != "" {
			location = "file://" + filepath.Join(root, problem.File)
		}
		l.write("testStarted", "name", name, "locationHint", location)
		l.fail(root, name, problem.Fault)
		l.write("testFinished", "name", name, "duration", "0")
	}
}

// Finish tells what no report had: an error, a failure outside the tests, or that files were reused.
func (l *Log) Finish(result results.Result, reused int) {
	if reused > 0 {
		// Without it, an editor takes a run that reuses every file for a project with no tests.
		const name = "Known to be green"
		l.write("testStarted", "name", name)
		l.write("testStdOut", "name", name, "out", fmt.Sprintf("Test files that did not run, since nothing that they use has changed: %d.\n", reused))
		l.write("testFinished", "name", name, "duration", "0")
	}
	if result.Status == results.Passed || (result.Status == results.Failed && l.anyFailed) {
		return
	}
	name, message := "The run", "It did not pass."
	if len(result.Failures) > 0 {
		message = result.Failures[0].Message
	}
	l.write("testStarted", "name", name)
	l.fail("", name, results.Fault{Message: message})
	l.write("testFinished", "name", name, "duration", "0")
}

// Text is for all else that goes to the same stream. What a test has printed is then not taken for a message.
func (l *Log) Text() io.Writer { return text{l.out} }

type text struct{ out io.Writer }

func (t text) Write(written []byte) (int, error) {
	_, err := io.WriteString(t.out, strings.ReplaceAll(string(written), prefix, "## teamcity["))
	return len(written), err
}

// enter closes and opens suites until the wanted ones are open, and returns those.
func (l *Log) enter(open, wanted []suite) []suite {
	kept := 0
	for kept < min(len(open), len(wanted)) && open[kept] == wanted[kept] {
		kept++
	}
	for _, left := range slices.Backward(open[kept:]) {
		l.write("testSuiteFinished", "name", left.name)
	}
	for _, entered := range wanted[kept:] {
		l.write("testSuiteStarted", "name", entered.name, "locationHint", entered.location)
	}
	return wanted
}

// fail gives the diff as text. An editor's own view of a difference needs both values whole, and a report has only the diff.
func (l *Log) fail(root, name string, fault results.Fault) {
	l.anyFailed = true
	message := fault.Message
	if fault.Type != "" && !strings.HasPrefix(fault.Type, `PHPUnit\Framework\`) {
		message = strings.TrimSuffix(fault.Type+": "+message, ": ")
	}
	var details strings.Builder
	if fault.Diff != "" {
		details.WriteString(strings.Trim(fault.Diff, "\n") + "\n\n")
	}
	for _, frame := range fault.Frames {
		if !filepath.IsAbs(frame) {
			frame = filepath.Join(root, frame)
		}
		details.WriteString(frame + "\n")
	}
	l.write("testFailed", "name", name, "message", message, "details", details.String())
}

// write takes the attributes as names and values in turn.
func (l *Log) write(event string, attributes ...string) {
	var line strings.Builder
	line.WriteString(prefix + event)
	for pair := range slices.Chunk(attributes, 2) {
		if pair[0] != "locationHint" || pair[1] != "" {
			fmt.Fprintf(&line, " %s='%s'", pair[0], escaper.Replace(pair[1]))
		}
	}
	// Units are told one after the other, so one flow has them all.
	line.WriteString(" flowId='1']\n")
	_, _ = io.WriteString(l.out, line.String())
}

// escaper is PHPUnit's.
var escaper = strings.NewReplacer("|", "||", "'", "|'", "\n", "|n", "\r", "|r", "]", "|]", "[", "|[")

func wasForgiven(report results.Report, test results.Test) bool {
	return report.Forgiven != nil && slices.ContainsFunc(report.Forgiven.Tests, func(failed results.Test) bool {
		return failed.File == test.File && failed.ID == test.ID
	})
}
