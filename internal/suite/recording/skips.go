package recording

import (
	"slices"

	"probe/internal/protocol/task"
	"probe/internal/record/input"
	"probe/results"
)

// conditionalSkip says where a test of the files was skipped for a reason that the observation may not hold.
func conditionalSkip(report results.Report, files []string, observation *task.Observed) string {
	switch skipped := skippedIn(report, files...); {
	case skipped == 0:
		return ""
	case observation.ConditionalSkip != "":
		return observation.ConditionalSkip
	case skipped > observation.SkipsSeen && slices.Contains(observation.ExtraKeys, input.Tree.Key()):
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
