package fork

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"probe/results"
)

// maxLastWords bounds the output that a message quotes, in bytes.
const maxLastWords = 400

// Crashed reports whether a process that runs tests ended other than by the framework's own exit.
func (t *Transcript) Crashed() bool { return !t.done || t.died() }

func (t *Transcript) died() bool { return t.fatal != nil || t.Exit.Signal != 0 || t.Exit.TimedOut }

// Printed is the end of the process's output, without the framework's banner.
func (t *Transcript) Printed() string {
	output := t.Exit.Output
	if _, after, found := strings.Cut(output, "and contributors."); found {
		output = after
	}
	return strings.TrimSpace(output)
}

// LastWords quotes the end of the process's output, to be added to a sentence. It is empty if there was none.
func (t *Transcript) LastWords() string {
	output := t.Printed()
	if output == "" {
		return ""
	}
	return " Its last output:\n" + output[max(0, len(output)-maxLastWords):]
}

// Death describes a process that ended before the framework had finished.
func (t *Transcript) Death() results.Fault {
	cause := results.Fault{Type: "Exit", Message: fmt.Sprintf("PHP ended early with code %d, as exit(), die() or dd() does.", t.Exit.Code)}
	switch signal := syscall.Signal(t.Exit.Signal); {
	case t.Exit.TimedOut:
		cause = results.Fault{Type: "Timeout", Message: fmt.Sprintf("timed out after %s and was killed. --timeout sets the limit for each test file.", t.Timeout.Round(time.Millisecond))}
	case t.fatal != nil:
		return *t.fatal
	case signal != 0:
		cause = results.Fault{Type: "Crash", Message: fmt.Sprintf("PHP was killed by signal %d (%s).", t.Exit.Signal, unix.SignalName(signal))}
		if t.Exit.Forked && slices.Contains([]syscall.Signal{syscall.SIGSEGV, syscall.SIGABRT, syscall.SIGBUS, syscall.SIGILL, syscall.SIGTRAP}, signal) {
			cause.Message += " If a plain run does not crash, an extension may not survive a fork: set PROBE_SELECTIVE_MODE=process."
		}
	}
	cause.Message += t.LastWords()
	return cause
}

// BlameDeath gives the cause of a crash to the test, or else the file, that was running.
func (t *Transcript) BlameDeath() {
	cause := t.Death()
	switch {
	case t.At.Test != NoTest:
		test := &t.Tests[t.At.Test]
		if len(cause.Frames) == 0 {
			cause.Frames = []string{frameOf(*test)}
		}
		test.Outcome, test.Fault = results.TestErrored, &cause
	case t.At.File != "":
		// An isolated test reports only when it ends, so it may be the one.
		next := slices.IndexFunc(t.Tests, func(test results.Test) bool { return test.File == t.At.File && test.Outcome == "" })
		if next >= 0 {
			cause.Message = "before or in " + t.Tests[next].Title() + ": " + cause.Message
		}
		t.Problems = append(t.Problems, results.Problem{File: t.At.File, Fault: cause})
	case !slices.ContainsFunc(t.Problems, func(p results.Problem) bool { return p.File == "" }):
		t.Problems = append(t.Problems, results.Problem{Fault: cause})
	}
}

func frameOf(test results.Test) string {
	if test.Line > 0 {
		return test.File + ":" + strconv.Itoa(test.Line)
	}
	return test.File
}

// WhyUnanswered is the first cause for which a process that runs no test gave no Answer.
func (t *Transcript) WhyUnanswered() string {
	t.BlameDeath()
	return t.Problems[0].Fault.Message
}
