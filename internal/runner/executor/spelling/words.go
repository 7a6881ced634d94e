package spelling

import (
	"iter"
	"strings"
)

// word is a run of the characters that a full name may have.
type word struct {
	// name has no backslash at its start, and one for each two that a string has.
	name string
	// previous is the name of the word before it.
	previous string
	// before and after are the rest of the text.
	before, after string
	// isQuoted means that it comes right after a quote.
	isQuoted bool
}

// wordsOf is a plain loop, since regular expressions would take longer than a file's tests.
func wordsOf(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		previous := ""
		var end int
		for start := 0; start < len(text); start = end + 1 {
			end = start
			for end < len(text) && isNameByte(text[end]) {
				end++
			}
			name := strings.TrimLeft(text[start:end], `\`)
			if name == "" {
				continue
			}
			isQuoted := start > 0 && (text[start-1] == '\'' || text[start-1] == '"')
			if !yield(word{name: strings.ReplaceAll(name, `\\`, `\`), previous: previous, before: text[:start], after: text[end:], isQuoted: isQuoted}) {
				return
			}
			previous = name
		}
	}
}

func isNameByte(b byte) bool {
	return b == '\\' || b == '_' || b >= 0x80 || ('0' <= b && b <= '9') || ('a' <= b && b <= 'z') || ('A' <= b && b <= 'Z')
}
