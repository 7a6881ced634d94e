package mutant

import (
	"bytes"
	"slices"

	"probe/graph/lexer"
)

const (
	// formulaOperators always evaluate both of their sides. ** is left out, since it binds tighter than a cast.
	formulaOperators = "+ - * / % & | ^ << >> " + comparisons
	unaryOperators   = "! - + ~"
	// formulaFunctions do nothing but give a value.
	formulaFunctions = "abs ceil floor intdiv max min round"
	// formulaEnds bind less tightly than any operator of a formula.
	formulaEnds = loosest + " ?? && ||"
)

// span is the tokens from first to last.
type span struct{ first, last int }

func (p span) has(i int) bool { return p.first <= i && i <= p.last }

// formula is an expression of operators, numbers and formulaFunctions over operands, which may be any code.
// Given the operands' values, it can be worked out again with a mutant in it, and nothing else happens.
type formula struct {
	span
	operands []span
}

// formulaOf finds the widest formula in which the mutant replaces one operator, number or function.
func (s *source) formulaOf(m Mutant) (widest formula, found bool) {
	t := s.at(m.at)
	isFlip := slices.Contains([]string{arithmetic, boundary, comparison, number, rounding}, m.Operator)
	if !isFlip || m.Block == 0 || m.Start != int(t.Start) || m.End != int(t.End) {
		return formula{}, false
	}
	for i := m.at; ; i = s.at(i).parent {
		f, isFormula := s.formulaAround(i)
		if isFormula && !slices.ContainsFunc(f.operands, func(operand span) bool { return operand.has(m.at) }) {
			widest, found = f, true
		}
		if open := s.at(i).parent; !s.opensGroup(open) && !s.callsFormulaFunction(open-1) {
			return widest, found
		}
	}
}

// opensGroup reports whether the token is a parenthesis that only groups, and belongs to no call or keyword.
func (s *source) opensGroup(open int) bool {
	before := s.at(open - 1)
	return s.at(open).is("(") && (before.is(formulaOperators) || before.is(unaryOperators) || before.is(formulaEnds) || before.is("( ["))
}

func (s *source) callsFormulaFunction(name int) bool {
	return s.at(name).is(formulaFunctions) && s.at(name+1).is("(")
}

// formulaAround takes the whole expression that the token is in, within its brackets.
func (s *source) formulaAround(i int) (f formula, isFormula bool) {
	end := s.find(i, formulaEnds)
	f.span = span{s.left(i, formulaEnds), end - 1}
	// An assignment takes only the last operand before it.
	if s.at(end).is(assignments) {
		return f, false
	}
	f.operands, isFormula = s.operandsOf(f.span)
	return f, isFormula && s.mayCall(f) && !s.readsVariableLate(f)
}

// operandsOf splits tokens at the operators between them. isFormula is false if they hold anything else.
func (s *source) operandsOf(whole span) (operands []span, isFormula bool) {
	for first := whole.first; ; {
		for s.at(first).is(unaryOperators) {
			first++
		}
		end := min(s.find(first, formulaOperators), whole.last+1)
		if first >= end || !s.isTerm(span{first, end - 1}) {
			return nil, false
		}
		operands = append(operands, s.operandsOfTerm(span{first, end - 1})...)
		if end > whole.last {
			return operands, true
		}
		first = end + 1
	}
}

// isTerm reports whether the tokens have no operator or keyword outside brackets, other than casts.
func (s *source) isTerm(term span) bool {
	for i := term.first; i <= term.last; i = s.next(i) {
		t := s.at(i)
		isPart := t.is("( [") || slices.Contains([]lexer.Kind{
			lexer.Ident, lexer.Qualified, lexer.Variable, lexer.Number, lexer.String, lexer.Arrow, lexer.DoubleColon, lexer.Cast,
		}, t.Kind)
		if !isPart || t.inert || t.is(loosest) || t.is(prefixes) {
			return false
		}
	}
	return s.at(term.last).Kind != lexer.Cast
}

// operandsOfTerm looks inside a group, or a call of one of formulaFunctions. Any other term but a number is an operand.
func (s *source) operandsOfTerm(term span) (operands []span) {
	open := term.first
	if s.callsFormulaFunction(open) {
		open++
	}
	switch {
	case term.first == term.last && s.at(term.first).Kind == lexer.Number:
		return nil
	case !s.at(open).is("(") || s.at(open).mate != term.last:
		return []span{term}
	}
	for first := open + 1; first < term.last; {
		end := s.find(first, ",")
		inner, isFormula := s.operandsOf(span{first, end - 1})
		if !isFormula {
			return []span{term}
		}
		operands, first = append(operands, inner...), end+1
	}
	return operands
}

// mayCall reports whether a call can stand in the formula's place. None can in a constant expression, and that has no variable.
func (s *source) mayCall(f formula) bool {
	return slices.ContainsFunc(s.tokens[f.first:f.last+1], func(t token) bool { return t.Kind == lexer.Variable })
}

// readsVariableLate reports whether an operand may change a variable that stands before it, as in `$i + $i++`.
// PHP's operators read a plain variable only after their other side.
func (s *source) readsVariableLate(f formula) bool {
	for at, operand := range f.operands {
		variable := s.at(operand.first)
		if operand.first != operand.last || variable.Kind != lexer.Variable {
			continue
		}
		isShared := bytes.Contains(s.text, []byte("&"+variable.text))
		for _, later := range f.operands[at+1:] {
			tokens := s.tokens[later.first : later.last+1]
			names := slices.ContainsFunc(tokens, func(t token) bool { return t.text == variable.text })
			if len(tokens) > 1 && (names || isShared) {
				return true
			}
		}
	}
	return false
}
