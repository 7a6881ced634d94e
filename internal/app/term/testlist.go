package term

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"probe/internal/tool"
	"probe/results"
)

// minShownSeconds keeps the times of quick tests out of the list.
const minShownSeconds = 0.1

var (
	// methodName matches that of a PHPUnit test, with its data set. Pest's names are sentences already.
	methodName = regexp.MustCompile(`(?s)^(\w+)( with data set .*)?$`)
	wordStart  = regexp.MustCompile(`([a-z0-9])([A-Z][a-z])`)
)

// ListTests shows each test of a unit's final report, under its file.
func (s *Screen) ListTests(report results.Report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.erase()
	for i, test := range report.Tests {
		if i == 0 || test.File != report.Tests[i-1].File {
			s.Printf("%s\n", s.Paint(tool.Bold, oneLine(test.File)))
		}
		mark, remark := s.markOf(report, test)
		if test.Seconds >= minShownSeconds {
			remark += fmt.Sprintf(" %.2fs", test.Seconds)
		}
		s.Printf("  %s %s%s\n", mark, oneLine(inWords(test.NameWithDataSet())), s.Paint(tool.Faint, remark))
	}
	if len(report.Tests) > 0 {
		s.Printf("\n")
	}
}

func (s *Screen) markOf(report results.Report, test results.Test) (mark, remark string) {
	isOwn := func(problem results.Problem) bool { return problem.Test == test.Title() && problem.File == test.File }
	isSame := func(other results.Test) bool { return other.ID == test.ID && other.File == test.File }
	isRisky := func(remark results.Remark) bool {
		return remark.Kind == results.Risky && slices.Contains(remark.Tests, test.Title())
	}
	switch {
	case test.Blocks() || slices.ContainsFunc(report.Problems, isOwn):
		return s.Paint(tool.Red, "✗"), ""
	case test.Quarantine != nil:
		return s.Paint(tool.Yellow, "!"), " (failed in quarantine)"
	case test.Outcome == results.TestSkipped:
		return s.Paint(tool.Yellow, "-"), " (skipped)"
	case test.Outcome == "":
		return s.Paint(tool.Yellow, "?"), " (not run)"
	case report.Forgiven != nil && slices.ContainsFunc(report.Forgiven.Tests, isSame):
		return s.Paint(tool.Yellow, "✓"), " (flaky)"
	case slices.ContainsFunc(report.Remarks, isRisky):
		return s.Paint(tool.Yellow, "!"), " (risky)"
	}
	return s.Paint(tool.Green, "✓"), ""
}

// inWords makes "adds two numbers" of test_adds_two_numbers and of testAddsTwoNumbers.
func inWords(name string) string {
	match := methodName.FindStringSubmatch(name)
	if match == nil {
		return name
	}
	words := strings.Fields(strings.ReplaceAll(wordStart.ReplaceAllString(match[1], "$1 $2"), "_", " "))
	if len(words) > 1 && words[0] == "test" {
		words = words[1:]
	}
	for i, word := range words {
		// A word in capitals, such as URL, stays so.
		if rest := word[1:]; rest == strings.ToLower(rest) {
			words[i] = strings.ToLower(word)
		}
	}
	return strings.Join(words, " ") + match[2]
}

// oneLine keeps the name of a data set from moving the cursor.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
