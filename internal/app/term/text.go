package term

import (
	"fmt"
	"strings"
	"unicode"

	"probe/results"
)

func (s *Screen) list(title string, items []string, total int) {
	if len(items) == 0 {
		return
	}
	s.notice(title + ":")
	for _, item := range items {
		s.printf("  %s\n", item)
	}
	if total > len(items) {
		s.printf("  and %d more\n", total-len(items))
	}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (s *Screen) status(result results.Result) string {
	tint := red
	if result.Status == results.Passed {
		tint = green
	}
	return s.paint(bold+";"+tint, strings.ToUpper(string(result.Status)))
}

// oneLine also keeps a critic's words from steering the terminal.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// notice prints a line that must not be missed, if there is one.
func (s *Screen) notice(text string) {
	if text != "" {
		s.printf("%s\n", s.paint(yellow, text))
	}
}

// aside prints a line of less weight, such as what to do next.
func (s *Screen) aside(text string) { s.printf("%s\n", s.paint(faint, text)) }
