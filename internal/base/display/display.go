// Package display makes text from another program fit for a message: printable, and short.
package display

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable keeps another program's text from steering a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\r' {
			return -1
		}
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.TrimSpace(text))
}

// Cut shortens text to about that many bytes.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

// Gist is the start of some text, on one line.
func Gist(text string) string {
	return cmp.Or(Cut(Printable(strings.Join(strings.Fields(Cut(text, 4000)), " ")), 400), "nothing")
}
