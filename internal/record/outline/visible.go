package outline

import (
	"slices"
	"strconv"

	"probe/graph/lexer"
)

// visible is what a body's code does to a caller that never enters it.
type visible struct {
	// yields means that a call only makes a generator.
	yields bool
	// needsObject lists the ways in which a closure may use $this, and so cannot be unbound.
	needsObject []string
	// statics are the declarations of its static variables, which reflection shows.
	statics []string
}

// note takes in one of the body's own tokens.
func (v *visible) note(s source, at int) {
	text := s.text(at)
	switch {
	case s.isWord(at, "yield"), s.is(at, lexer.Phrase) && text[0]|0x20 == 'y':
		v.yields = true
	case s.isWord(at, "static") && s.is(at+1, lexer.Variable):
		v.statics = append(v.statics, s.words(at, s.find(at, ';'))...)
	case string(text) == "$this", s.is(at, '$', lexer.VarName), s.isWord(at, "eval", "include", "include_once", "require", "require_once", "compact"):
		if !slices.Contains(v.needsObject, string(text)) {
			v.needsObject = append(v.needsObject, string(text))
		}
	}
}

// words is the text to hash. An arrow function captures each variable that it names, as soon as it is made.
func (v *visible) words(s source, open int, body span) []string {
	words := append([]string{strconv.FormatBool(v.yields)}, v.statics...)
	if body.name != "" {
		return words
	}
	words = append(words, v.needsObject...)
	var captured []string
	for at := open + 1; at < body.end && s.is(open, lexer.DoubleArrow); at++ {
		if name := string(s.text(at)); s.is(at, lexer.Variable, lexer.VarName) && !slices.Contains(captured, name) {
			captured = append(captured, name)
		}
	}
	return append(words, captured...)
}
