package outline

import (
	"bytes"
	"slices"

	"probe/graph/lexer"
)

// source is a file's tokens, without comments and white space. A position outside them matches nothing.
type source struct {
	bytes  []byte
	tokens []lexer.Token
	// closers has, for each opening bracket, the position of the one that closes it, or else of the last token.
	closers map[int]int
}

func read(text []byte) source {
	s := source{bytes: text, closers: map[int]int{}}
	s.tokens = slices.DeleteFunc(lexer.Append(nil, text, lexer.Trivia), func(token lexer.Token) bool {
		return token.Kind == lexer.Whitespace || token.Kind == lexer.Comment
	})
	var open []int
	for at := range s.tokens {
		switch {
		case s.is(at, '(', '[', '{', lexer.Interpolation, lexer.Attribute):
			open, s.closers[at] = append(open, at), len(s.tokens)-1
		case s.is(at, ')', ']', '}') && len(open) > 0:
			s.closers[open[len(open)-1]], open = at, open[:len(open)-1]
		}
	}
	return s
}

func (s source) text(at int) []byte {
	if at < 0 || at >= len(s.tokens) {
		return nil
	}
	return s.bytes[s.tokens[at].Start:s.tokens[at].End]
}

func (s source) is(at int, kinds ...lexer.Kind) bool {
	return at >= 0 && at < len(s.tokens) && slices.Contains(kinds, s.tokens[at].Kind)
}

// isMember reports whether the name is that of a method, a property or a class's constant.
func (s source) isMember(at int) bool { return s.is(at-1, lexer.Arrow, lexer.DoubleColon) }

// isWord reports whether the token is one of these keywords or plain names, in any case.
func (s source) isWord(at int, words ...string) bool {
	return s.is(at, lexer.Ident) && !s.isMember(at) && isAnyOf(s.text(at), words...)
}

// next is the position after a token, or after the bracket that closes it.
func (s source) next(at int) int {
	if closer, opens := s.closers[at]; opens {
		return closer + 1
	}
	return at + 1
}

// find returns the position of the first such token from at that no bracket encloses, or the end.
func (s source) find(at int, kinds ...lexer.Kind) int {
	for at < len(s.tokens) && !s.is(at, kinds...) {
		at = s.next(at)
	}
	return at
}

// words lists the text of the tokens from first up to end.
func (s source) words(first, end int) (words []string) {
	for at := first; at < end; at++ {
		words = append(words, string(s.text(at)))
	}
	return words
}

func (s source) declaresClass(at int) bool {
	return s.isWord(at, "class", "interface", "trait", "enum") && s.is(at+1, lexer.Ident) && !s.isWord(at+1, "extends", "implements")
}

// classEnd is the position after the declaration.
func (s source) classEnd(at int) int { return s.next(s.find(at, '{')) }

func isAnyOf(text []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return len(word) == len(text) && bytes.EqualFold(text, []byte(word)) })
}
