package mutant

import (
	"bytes"
	"fmt"
	"slices"
	"sort"
	"strings"

	"probe/graph/lexer"
)

// source is a file's tokens, without attributes and with each string as one, and what is known of their places.
type source struct {
	text   []byte
	tokens []token
	// breaks has the offset at which each line but the first starts.
	breaks []int
	declarations
}

type token struct {
	lexer.Token
	text string
	// word is an Ident in lower case, unless it stands where only a name can.
	word string
	// mate is a bracket's other half, and parent the bracket around the token, or -1.
	mate, parent int
	// inert means that it is part of a type or a declaration.
	inert bool
}

func newSource(text []byte) (*source, error) {
	s := &source{text: text}
	for at, c := range text {
		if c == '\n' {
			s.breaks = append(s.breaks, at+1)
		}
	}
	s.gather(lexer.Append(nil, text, 0))
	if err := s.pairBrackets(); err != nil {
		return nil, err
	}
	s.findWords()
	s.findDeclarations()
	return s, nil
}

func (s *source) gather(raw []lexer.Token) {
	for i := 0; i < len(raw); i++ {
		t := raw[i]
		switch t.Kind {
		case lexer.Attribute:
			i = groupEnd(raw, i)
			continue
		case '"', '`', lexer.HeredocStart:
			i = groupEnd(raw, i)
			t.Kind, t.End = lexer.String, raw[i].End
		}
		s.tokens = append(s.tokens, token{Token: t, text: string(s.text[t.Start:t.End])})
	}
}

// groupEnd returns the last token of the string or attribute that starts at i.
func groupEnd(raw []lexer.Token, i int) int {
	var awaited []lexer.Kind
	for ; i < len(raw); i++ {
		if kind := raw[i].Kind; len(awaited) > 0 && awaited[len(awaited)-1] == kind {
			awaited = awaited[:len(awaited)-1]
		} else if closer := closerOf(kind); closer != 0 {
			awaited = append(awaited, closer)
		}
		if len(awaited) == 0 {
			return i
		}
	}
	return len(raw) - 1
}

func closerOf(kind lexer.Kind) lexer.Kind {
	switch kind {
	case '(':
		return ')'
	case '[', lexer.Attribute:
		return ']'
	case '{', lexer.Interpolation:
		return '}'
	case lexer.HeredocStart:
		return lexer.HeredocEnd
	case '"', '`':
		return kind
	}
	return 0
}

func (s *source) pairBrackets() error {
	open := -1
	for i := range s.tokens {
		t := &s.tokens[i]
		t.mate, t.parent = -1, open
		switch {
		case closerOf(t.Kind) != 0:
			open = i
		case t.Kind != ')' && t.Kind != ']' && t.Kind != '}':
		case open < 0 || closerOf(s.tokens[open].Kind) != t.Kind:
			return fmt.Errorf("the %s on line %d closes nothing", t.text, s.line(int(t.Start)))
		default:
			t.mate, t.parent, s.tokens[open].mate = open, s.tokens[open].parent, i
			open = t.parent
		}
	}
	if open >= 0 {
		return fmt.Errorf("the %s on line %d is never closed", s.tokens[open].text, s.line(int(s.tokens[open].Start)))
	}
	return nil
}

func (s *source) findWords() {
	for i := range s.tokens {
		before, after := s.at(i-1), s.at(i+1)
		isName := before.Kind == lexer.Arrow || before.Kind == lexer.DoubleColon || before.is("function const") ||
			(before.text == "&" && s.at(i-2).is("function")) || (before.is("( ,") && after.is(":")) || (before.is("case") && after.is("; =")) || after.is("=")
		t := &s.tokens[i]
		if t.Kind == lexer.Qualified && slices.Contains([]string{`\true`, `\false`, `\round`, `\floor`, `\ceil`}, strings.ToLower(t.text)) {
			t.Kind = lexer.Ident
		}
		if t.Kind == lexer.Ident && !isName {
			t.word = strings.ToLower(strings.TrimPrefix(t.text, `\`))
		}
	}
}

// at gives an empty token beyond either end.
func (s *source) at(i int) token {
	if i < 0 || i >= len(s.tokens) {
		return token{mate: -1, parent: -1}
	}
	return s.tokens[i]
}

// is reports whether the token is among these keywords, operators and delimiters, which spaces part.
func (t token) is(list string) bool {
	text := t.text
	if t.Kind == lexer.Ident {
		text = t.word
	}
	for item := range strings.FieldsSeq(list) {
		if item == text {
			return true
		}
	}
	return false
}

// next and previous step over a whole bracketed group.
func (s *source) next(i int) int { return max(i, s.at(i).mate) + 1 }

func (s *source) previous(i int) int {
	if mate := s.at(i).mate; mate >= 0 && mate < i {
		return mate - 1
	}
	return i - 1
}

// find returns the first token from i on, outside inner brackets, that is in the list or ends the group.
func (s *source) find(i int, list string) int {
	for i < len(s.tokens) && !s.at(i).is(list) && !s.at(i).is(") ] }") && s.at(i).Kind != lexer.CloseTag {
		i = s.next(i)
	}
	return i
}

// between is the text from one token up to and including another.
func (s *source) between(first, last int) string {
	return string(s.text[s.tokens[first].Start:s.tokens[last].End])
}

func (s *source) line(offset int) int { return sort.SearchInts(s.breaks, offset+1) + 1 }

func (s *source) lineStart(line int) int {
	switch {
	case line <= 1:
		return 0
	case line-2 < len(s.breaks):
		return s.breaks[line-2]
	}
	return len(s.text)
}

// surroundings is the tokens of the statement around one, or of its item in a list that has a line for each.
func (s *source) surroundings(i int) string {
	const maxTokens = 40
	first, last := i, i
	for first > max(0, i-maxTokens) && !s.parts(first-1) {
		first--
	}
	for last < min(len(s.tokens)-1, i+maxTokens) && !s.parts(last+1) {
		last++
	}
	words := []string{fmt.Sprint(i - first)}
	for _, t := range s.tokens[first : last+1] {
		words = append(words, strings.Join(strings.Fields(t.text), " "))
	}
	return strings.Join(words, " ")
}

func (s *source) parts(i int) bool {
	breaksAfter := func(i int) bool {
		return i+1 < len(s.tokens) && bytes.IndexByte(s.text[s.tokens[i].End:s.tokens[i+1].Start], '\n') >= 0
	}
	t := s.tokens[i]
	return t.is("; { }") || (t.is(", [ (") && breaksAfter(i)) || (t.is("] )") && breaksAfter(i-1))
}
