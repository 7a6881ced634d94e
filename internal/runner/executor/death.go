package executor

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"probe/internal/base/fault"
	"probe/internal/protocol/task"
	"probe/results"
)

// refusal is the error, if the runner would not start for a reason that is not in the user's code.
func (t *transcript) refusal(setup task.Setup) error {
	if t.unsupported != nil {
		return fault.New(fault.Unsupported, "Probe cannot run this project: %s. It supports PHPUnit 9.6 to 13 and Pest 3 and later.", t.unsupported.Message)
	}
	finished := t.done || t.answer != nil || t.exit.Primed
	inUserCode := t.runner == "" || t.inBootstrap || t.file != "" || len(t.problems) > 0
	died := t.fatal != nil || t.exit.Signal != 0 || t.exit.TimedOut
	if finished || inUserCode || died {
		return nil
	}
	// PHPUnit answers a configuration without suites with its help.
	if strings.Contains(t.exit.Output, "--atleast-version") {
		return fault.New(fault.RunnerConfig, "%s finds no test suite in %s. Add a <testsuite> inside <testsuites>, both in lower case.", setup.Runner, setup.Configuration)
	}
	said := cmp.Or(strings.Join(strings.Fields(t.printed()), " "), "it gave no reason")
	return fault.New(fault.RunnerConfig, "%s stopped before any test: %s. Check %s and the flags.", setup.Runner, strings.TrimSuffix(said, "."), setup.Configuration)
}

// printed is the end of the fork's output, without the runner's banner.
func (t *transcript) printed() string {
	output := t.exit.Output
	if _, after, found := strings.Cut(output, "and contributors."); found {
		output = after
	}
	return strings.TrimSpace(output)
}

// death describes a process that ended before the runner had finished.
func (t *transcript) death() results.Fault {
	cause := results.Fault{Type: "Exit", Message: fmt.Sprintf("PHP ended early with code %d, as exit(), die() or dd() does.", t.exit.Code)}
	switch {
	case t.exit.TimedOut:
		cause = results.Fault{Type: "Timeout", Message: fmt.Sprintf("timed out after %s and was killed. --timeout sets the limit for each test file.", t.timeout.Round(time.Millisecond))}
	case t.fatal != nil:
		return *t.fatal
	case t.exit.Signal != 0:
		cause = results.Fault{Type: "Crash", Message: fmt.Sprintf("PHP was killed by signal %d (%s).", t.exit.Signal, unix.SignalName(syscall.Signal(t.exit.Signal)))}
		if t.exit.Forked && slices.Contains([]syscall.Signal{syscall.SIGSEGV, syscall.SIGABRT, syscall.SIGBUS, syscall.SIGILL, syscall.SIGTRAP}, syscall.Signal(t.exit.Signal)) {
			cause.Message += " If a plain run does not crash, an extension may not survive a fork: set PROBE_SELECTIVE_MODE=process."
		}
	}
	cause.Message += t.lastWords()
	return cause
}

func (t *transcript) lastWords() string {
	const longest = 400
	output := t.printed()
	if output == "" {
		return ""
	}
	return " Its last output:\n" + output[max(0, len(output)-longest):]
}

// blameDeath gives the cause of a crash to the test, or else the file, that was running.
func (t *transcript) blameDeath() {
	cause := t.death()
	switch {
	case t.test >= 0:
		test := &t.tests[t.test]
		if place := test.File + ":" + strconv.Itoa(test.Line); len(cause.Frames) == 0 && test.Line > 0 {
			cause.Frames = []string{place}
		} else if len(cause.Frames) == 0 {
			cause.Frames = []string{test.File}
		}
		test.Outcome, test.Fault = results.TestErrored, &cause
	case t.file != "":
		// An isolated test reports only when it ends, so it may be the one.
		if next := slices.IndexFunc(t.tests, func(test results.Test) bool { return test.File == t.file && test.Outcome == "" }); next >= 0 {
			cause.Message = "before or in " + t.tests[next].Title() + ": " + cause.Message
		}
		t.problems = append(t.problems, results.Problem{File: t.file, Fault: cause})
	case !slices.ContainsFunc(t.problems, func(p results.Problem) bool { return p.File == "" }):
		t.problems = append(t.problems, results.Problem{Fault: cause})
	}
}

// whyUnanswered is the first cause for which a fork that runs no test gave no answer.
func (t *transcript) whyUnanswered() string {
	t.blameDeath()
	return t.problems[0].Fault.Message
}
