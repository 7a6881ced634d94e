package scan

import "probe/graph/lexer"

// kind returns the kind of token i, or zero where there is none.
func (s *scanner) kind(i int) lexer.Kind {
	if uint(i) < uint(len(s.tokens)) {
		return s.tokens[i].Kind
	}
	return 0
}

func (s *scanner) text(i int) []byte {
	if uint(i) < uint(len(s.tokens)) {
		return s.src[s.tokens[i].Start:s.tokens[i].End]
	}
	return nil
}

// is reports whether token i is the lower-case word, in any case.
func (s *scanner) is(i int, word string) bool {
	text := s.text(i)
	if len(text) != len(word) {
		return false
	}
	for k, c := range text {
		if lowerByte(c) != word[k] {
			return false
		}
	}
	return true
}

func (s *scanner) isName(i int) bool {
	return s.kind(i) == lexer.Ident || s.kind(i) == lexer.Qualified
}

func isOpener(kind lexer.Kind) bool {
	return kind == '(' || kind == '[' || kind == '{' || kind == lexer.Attribute || kind == lexer.Interpolation
}

func isCloser(kind lexer.Kind) bool { return kind == ')' || kind == ']' || kind == '}' }

// until returns the first token from i on, outside any bracket that opens
// there, that is a stop, ends the statement or closes the bracket around i.
func (s *scanner) until(i int, stop lexer.Kind) int {
	for depth := 0; i < len(s.tokens); i++ {
		switch kind := s.tokens[i].Kind; {
		case isOpener(kind):
			depth++
		case depth > 0:
			if isCloser(kind) {
				depth--
			}
		case kind == stop || kind == ';' || kind == lexer.CloseTag || isCloser(kind):
			return i
		}
	}
	return len(s.tokens)
}

// closer returns the token that closes the bracket at i.
func (s *scanner) closer(i int) int {
	for i < len(s.tokens) {
		i = s.until(i+1, 0)
		if isCloser(s.kind(i)) {
			break
		}
	}
	return i
}

// blockStart returns the "{" of the function that starts at i.
func (s *scanner) blockStart(i int) int {
	for i < len(s.tokens) && s.kind(i) != '{' {
		i++
	}
	return i
}

func lowerByte(c byte) byte {
	if c-'A' < 26 {
		return c | 0x20
	}
	return c
}

// lowered is room for the longest name that the scanner knows by heart.
type lowered [32]byte

// of returns name in lower case, or nothing if it is too long to be known.
func (l *lowered) of(name []byte) []byte {
	if len(name) > len(l) {
		return nil
	}
	for i, c := range name {
		l[i] = lowerByte(c)
	}
	return l[:len(name)]
}
