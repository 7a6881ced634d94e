package mutation

import (
	"slices"
	"strings"

	"probe/internal/project/tree"
	"probe/internal/protocol/task"
	"probe/internal/suite/quarantine"
	"probe/results"
)

// A test in quarantine may fail by chance, so it runs in no control that counts, and with no mutant.

// withQuarantine adds the entries in force to a hash, since they decide which tests can kill.
func withQuarantine(hash tree.Hash, list quarantine.List) tree.Hash {
	for _, entry := range list.Entries() {
		if !entry.Expired {
			hash = tree.Sum(string(hash), entry.Test)
		}
	}
	return hash
}

// leaveOut keeps those tests from running in any fork of the candidate.
func (w *candidate) leaveOut(never []string) {
	w.never, w.Files = never, slices.Clone(w.Files)
	for i := range w.Files {
		w.Files[i].Never = never
	}
}

// setAsideQuarantined reports whether a control does not count, because it had tests that are in quarantine.
// The candidate is then due another without them.
func (c *campaign) setAsideQuarantined(w *candidate, answer task.Controlled) bool {
	never := c.quarantine.Exclusions(testsOf(answer))
	switch {
	case len(never) == 0:
		return false
	case w.never == nil:
		w.leaveOut(never)
		w.controlled = false
	default:
		// Their ids differ from run to run, so the whole unit must stay out.
		w.Controlled = task.Controlled{}
	}
	return true
}

func testsOf(answer task.Controlled) []results.Test {
	tests := make([]results.Test, len(answer.Tests))
	for i, test := range answer.Tests {
		_, name, _ := strings.Cut(test.Title, "::")
		tests[i] = results.Test{File: test.File, ID: test.ID, Class: test.Class, Name: name}
	}
	return tests
}
