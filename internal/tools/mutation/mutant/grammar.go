package mutant

import "probe/graph/lexer"

const (
	// controls have a header in parentheses.
	controls    = "if elseif for foreach while switch catch"
	breakables  = "for foreach while do switch"
	assignments = "= += -= *= /= %= **= .= ??= &= |= ^= <<= >>="
	comparisons = "< <= > >= == === != !== <> <=>"
	logicals    = "&& || and or xor"
	// loosest is what binds less tightly than ??, and so ends its operands.
	loosest = assignments + " ? : , ; => ... and or xor as return echo print case yield throw else do include include_once require require_once"
	// prefixes are the other keywords that are no operand.
	prefixes = controls + " new clone instanceof function fn match declare unset isset empty exit die list use break continue goto assert"
)

// endsOperand reports whether an operator after the token is a binary one.
func (s *source) endsOperand(i int) bool {
	switch t := s.at(i); t.Kind {
	case lexer.Variable, lexer.Number, lexer.String, lexer.Qualified, ']':
		return true
	case lexer.Ident:
		return !t.is(loosest) && !t.is(prefixes)
	case ')', '}':
		return !s.endsHeaderOrBlock(i)
	default:
		return t.is("++ --") && s.endsOperand(i-1)
	}
}

func (s *source) endsHeaderOrBlock(i int) bool {
	t := s.at(i)
	if t.is(")") {
		return s.at(t.mate - 1).is(controls)
	}
	if f := s.functions[t.mate]; f != nil {
		return t.is("}") && f.name != ""
	}
	before := s.at(t.mate - 1)
	return t.is("}") && !s.head(t.mate).is("match") && before.Kind != lexer.Arrow && before.Kind != lexer.DoubleColon && !before.is("$")
}

// left returns the first token of the operand that ends before i, which is i if there is none.
func (s *source) left(i int, stops string) int {
	for i--; i >= 0; i = s.previous(i) {
		if t := s.at(i); t.is(stops) || t.is("( [ {") || t.Kind == lexer.CloseTag || t.Kind == lexer.Phrase || s.endsHeaderOrBlock(i) {
			break
		}
	}
	return i + 1
}

// right returns the last token of the operand that starts after i, or i if its end is in doubt.
func (s *source) right(i int, stops string) int {
	end := s.find(i+1, stops+" function fn")
	if t := s.at(end); t.is(assignments+" function fn throw yield print include include_once require require_once") || end == i+1 {
		return i
	}
	return end - 1
}

func (s *source) startsStatement(i int) bool {
	parent := s.at(i).parent
	if _, inClass := s.classes[parent]; inClass || (parent >= 0 && (!s.at(parent).is("{") || s.endsOperand(s.at(parent).mate) && s.functions[parent] == nil)) {
		return false
	}
	before := s.at(i - 1)
	if before.is(":") {
		label := s.at(s.left(i-1, loosest) - 1)
		return label.is("case") || s.at(i-2).is("default else") || s.endsHeaderOrBlock(i-2)
	}
	return i == 0 || before.is("; { else do") || s.endsHeaderOrBlock(i-1)
}

// call returns the semicolon of a statement that starts at i and is only a call, with what it calls last. It is 0 for any other.
func (s *source) call(i int) (end int, callee string) {
	for end = i; !s.at(end).is(";"); end = s.next(end) {
		switch t := s.at(end); {
		case t.is(loosest) || t.is(prefixes):
			return 0, ""
		case t.Kind == lexer.Ident || t.Kind == lexer.Qualified || t.Kind == lexer.Variable:
			callee = t.text
		case t.Kind != lexer.Arrow && t.Kind != lexer.DoubleColon && !t.is("( [ @"):
			return 0, ""
		}
	}
	if callee == "" || !s.at(end-1).is(")") {
		return 0, ""
	}
	return end, callee
}

// breaksLoop reports whether a break at i leaves a loop, and not a switch. Colons has those of the alternative syntax that are open there.
func (s *source) breaksLoop(i int, colons []int) bool {
	open := s.at(i).parent
	for open >= 0 && !s.head(open).is(breakables) {
		open = s.at(open).parent
	}
	if len(colons) > 0 {
		open = max(open, colons[len(colons)-1])
	}
	return open >= 0 && !s.head(open).is("switch")
}
