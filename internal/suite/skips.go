package suite

import (
	"maps"
	"slices"

	"probe/internal/protocol/task"
	"probe/internal/record/input"
	"probe/results"
)

// A skipped test has no verdict. Its file is reused only if the skip rests on recorded inputs alone,
// since a test that was skipped because a service was down may fail once it is up.

// conditionalSkip says where a test of the unit was skipped for a reason that its trail may not hold.
func (e *execution) conditionalSkip(report results.Report, trail *task.Trail) string {
	switch skipped := skippedIn(report, e.units[report.Unit].Paths()...); {
	case skipped == 0:
		return ""
	case trail.ConditionalSkip != "":
		return trail.ConditionalSkip
	case skipped > trail.SkipsSeen && slices.Contains(trail.Also, input.Tree):
		// It was decided in another process, or without the recorder.
		return report.Unit
	}
	return ""
}

// skippedIn counts the skipped tests of these files.
func skippedIn(report results.Report, files ...string) (count int) {
	for _, test := range report.Tests {
		if test.Outcome == results.TestSkipped && slices.Contains(files, test.File) {
			count++
		}
	}
	return count
}

// isReusable reports whether a gate may leave the test file out.
func (s *session) isReusable(path string) bool {
	return s.green[path] && s.holding[path].ConditionalSkip == ""
}

// retriedSkips lists the chosen files whose green record holds but for a conditional skip.
func (s *session) retriedSkips(chosen choice) []string {
	running := setOf(chosen.files)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.green)), func(path string) bool { return !running[path] || s.isReusable(path) })
}
