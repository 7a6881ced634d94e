package term

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode"

	"probe/results"
)

// plainValue shows a result whose value has no form of its own, such as a snippet's.
func (s *Screen) plainValue(result results.Result, encoded []byte) {
	if result.Recycled != "" {
		s.aside("The app booted anew for " + result.Recycled + ".")
	}
	if result.MigrateError != "" {
		s.aside("The database is incomplete, because a migration failed: " + result.MigrateError)
	}
	if s.failures(result); result.Status != results.Passed {
		return
	}
	var text bytes.Buffer
	if result.Value == nil || json.Indent(&text, encoded, "", "  ") != nil {
		s.printf("%s  %s\n", s.paint(bold+";"+green, "PASSED"), s.paint(faint, "(no value)"))
		return
	}
	// JSON leaves some control characters as they are.
	s.printf("%s\n", strings.Map(func(r rune) rune {
		if r != '\n' && unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text.String()))
}
