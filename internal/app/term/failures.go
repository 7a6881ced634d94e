package term

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"probe/results"
)

// mostOutputLines cuts a test's output during a run. get_failures has the rest.
const mostOutputLines = 40

// lateClues completes a failure that was shown before its file had ended.
func (s *Screen) lateClues(failure results.Failure) {
	if s.latest != failure.Message {
		s.printf("%s %s\n", s.paint(red, "↳"), cmp.Or(failure.Test, failure.File, "The set-up"))
	}
	s.latest = ""
	s.clues(failure, mostOutputLines)
	s.printf("\n")
}

func (s *Screen) clues(failure results.Failure, mostLines int) {
	if failure.Output != "" {
		output := strings.Split(strings.TrimRight(failure.Output, "\n"), "\n")
		s.list("Output", output[:min(len(output), mostLines)], len(output))
	}
	if failure.Seed != nil {
		s.printf("%s %d\n", s.paint(yellow, "Random seed:"), *failure.Seed)
	}
	if failure.Command != "" {
		s.printf("%s %s\n", s.paint(yellow, "Reproduce:"), failure.Command)
	}
}

func (s *Screen) failure(message string) {
	s.shown[message], s.latest = true, message
	for i, line := range strings.Split(message, "\n") {
		switch {
		case i == 0:
			s.printf("%s %s\n", s.paint(bold+";"+red, "✗"), line)
		case strings.HasPrefix(line, "-"):
			s.printf("  %s\n", s.paint(red, line))
		case strings.HasPrefix(line, "+"):
			s.printf("  %s\n", s.paint(green, line))
		default:
			s.printf("  %s\n", line)
		}
	}
	s.printf("\n")
}

// failures shows those that did not arrive as progress.
func (s *Screen) failures(result results.Result) {
	for _, failure := range result.Failures {
		if _, err := strconv.Atoi(failure.ID); err != nil {
			s.printf("%s %s\n", s.paint(bold+";"+red, "Error ("+failure.ID+"):"), failure.Message)
		} else if !s.shown[failure.Message] {
			s.failure(failure.Message)
		}
	}
}

func (s *Screen) detail(result results.Result, total int) {
	if len(result.Failures) == 0 {
		s.printf("The last run has no failures.\n")
		return
	}
	failure := result.Failures[0]
	s.failure(failure.Message)
	if failure.Detail != "" {
		s.printf("%s\n\n", failure.Detail)
	}
	s.list("Trace", failure.Trace, 0)
	s.clues(failure, math.MaxInt)
	if failure.Forgiven {
		s.notice("It is flaky, and passed on a retry.")
	}
	s.aside(fmt.Sprintf("Failure %s of %d in run %s.", failure.ID, total, result.Run))
}
