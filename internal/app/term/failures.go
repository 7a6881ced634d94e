package term

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"probe/internal/tool"
	"probe/results"
)

// maxOutputLines cuts a test's output during a run. get_failures has the rest.
const maxOutputLines = 40

// lateContext completes a failure that was shown before its file had ended.
func (s *Screen) lateContext(failure results.Failure) {
	if s.latest != failure.Message {
		s.Printf("%s %s\n", s.Paint(tool.Red, "↳"), cmp.Or(failure.Test, failure.File, "The set-up"))
	}
	s.latest = ""
	s.context(failure, maxOutputLines)
	s.Printf("\n")
}

// FailureContext implements tool.Terminal.
func (s *Screen) FailureContext(failure results.Failure) { s.context(failure, math.MaxInt) }

func (s *Screen) context(failure results.Failure, maxLines int) {
	if failure.Output != "" {
		output := strings.Split(strings.TrimRight(failure.Output, "\n"), "\n")
		s.List("Output", output[:min(len(output), maxLines)], len(output))
	}
	if failure.Seed != nil {
		s.Printf("%s %d\n", s.Paint(tool.Yellow, "Random seed:"), *failure.Seed)
	}
	if failure.Command != "" {
		s.Printf("%s %s\n", s.Paint(tool.Yellow, "Reproduce:"), failure.Command)
	}
}

// Failure implements tool.Terminal.
func (s *Screen) Failure(message string) {
	s.shown[message], s.latest = true, message
	for i, line := range strings.Split(message, "\n") {
		switch {
		case i == 0:
			s.Printf("%s %s\n", s.Paint(tool.Red.InBold(), "✗"), line)
		case strings.HasPrefix(line, "-"):
			s.Printf("  %s\n", s.Paint(tool.Red, line))
		case strings.HasPrefix(line, "+"):
			s.Printf("  %s\n", s.Paint(tool.Green, line))
		default:
			s.Printf("  %s\n", line)
		}
	}
	s.Printf("\n")
}

// Failures implements tool.Terminal.
func (s *Screen) Failures(result results.Result) {
	for _, failure := range result.Failures {
		if _, err := strconv.Atoi(failure.ID); err != nil {
			s.Printf("%s %s\n", s.Paint(tool.Red.InBold(), "Error ("+failure.ID+"):"), failure.Message)
		} else if !s.shown[failure.Message] {
			s.Failure(failure.Message)
		}
	}
}
