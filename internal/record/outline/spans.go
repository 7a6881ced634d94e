package outline

import "probe/graph/lexer"

// span is where one body lies among the tokens.
type span struct {
	// name is empty for a closure.
	name string
	// keyword is the position of its "function" or "fn", and end the one after its last token.
	keyword, end int
}

// spans finds the bodies, each under the position of its "{" or "=>". The worker's BodyStarts follows the
// same rule. An arrow function that returns a reference is no body, since it cannot be marked.
func (s source) spans() map[int]span {
	spans := map[int]span{}
	for at := range s.tokens {
		if !s.isWord(at, "function", "fn") {
			continue
		}
		body, parameters, isArrow := span{keyword: at}, at+1, s.isWord(at, "fn")
		if !isArrow && s.is(parameters, '&') {
			parameters++
		}
		if !isArrow && s.is(parameters, lexer.Ident) {
			body.name = string(s.text(parameters))
			parameters++
		}
		if !s.is(parameters, '(') {
			continue
		}
		open := parameters
		for s.is(open, '(', ':', '?', '|', '&', lexer.Ident, lexer.Qualified) {
			open = s.next(open)
		}
		_, known := spans[open]
		switch {
		case known:
		case isArrow && s.is(open, lexer.DoubleArrow):
			body.end = s.arrowEnd(open + 1)
			spans[open] = body
		case !isArrow && s.is(open, '{'):
			body.end = s.next(open)
			spans[open] = body
		}
	}
	return spans
}

// arrowEnd is the position after an arrow function's expression. It may be too early, as before a second "=>".
// That is safe: the rest then counts for the enclosing part, which any process that has the function has entered.
func (s source) arrowEnd(at int) int {
	for questions := 0; at < len(s.tokens); at = s.next(at) {
		switch {
		case s.is(at, ',', ';', ')', ']', '}', lexer.DoubleArrow, lexer.CloseTag), s.isWord(at, "as"), s.is(at, ':') && questions == 0:
			return at
		case s.is(at, '?'):
			questions++
		case s.is(at, ':'):
			questions--
		}
	}
	return at
}
