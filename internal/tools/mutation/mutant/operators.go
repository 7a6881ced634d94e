package mutant

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"probe/graph/lexer"
)

// The operators.
const (
	arithmetic   = "arithmetic"
	assignment   = "assignment"
	boolean      = "boolean"
	boundary     = "boundary"
	coalescing   = "coalescing"
	comparison   = "comparison"
	increment    = "increment"
	logical      = "logical"
	loop         = "loop"
	negation     = "negation"
	number       = "number"
	removedCall  = "removed-call"
	removedThrow = "removed-throw"
	returnValue  = "return-value"
	rounding     = "rounding"
)

// flips has, for each operator, pairs of a token and what takes its place.
func flips() [][2]string {
	return [][2]string{
		{arithmetic, "+ -  - +  * /  / *  % *  ** /  & |  | &  ^ &  << >>  >> <<"},
		{boundary, "< <=  <= <  > >=  >= >"},
		{comparison, "< >=  <= >  > <=  >= <  == !=  != ==  <> ==  === !==  !== ==="},
		{logical, "&& ||  || &&  and or  or and  xor or"},
		{boolean, "true false  false true"},
		{assignment, "+= -=  -= +=  *= /=  /= *=  %= *=  **= /=  |= &=  &= |=  += =  -= =  *= =  /= =  .= ="},
		{increment, "++ --  -- ++"},
		{coalescing, "??= =  ?-> ->"},
	}
}

// finder gathers a file's mutants.
type finder struct {
	*source
	// current is the token that is being looked at.
	current int
	// colons has the start of each loop and switch in the alternative syntax that has not ended there.
	colons []int
	found  []Mutant
	made   map[Mutant]bool
}

func (s *source) mutants() []Mutant {
	table := map[string][][2]string{}
	for _, row := range flips() {
		for pair := range slices.Chunk(strings.Fields(row[1]), 2) {
			table[pair[0]] = append(table[pair[0]], [2]string{row[0], pair[1]})
		}
	}
	f := &finder{source: s, made: map[Mutant]bool{}}
	for i, t := range s.tokens {
		f.current = i
		if t.inert {
			continue
		}
		if t.Kind == lexer.Ident {
			t.text = t.word
		}
		for _, flip := range table[t.text] {
			if flip[0] != arithmetic || s.endsOperand(i-1) {
				f.add(flip[0], t.text+" to "+flip[1], i, i, flip[1])
			}
		}
		f.expression(i, t)
		f.statement(i, t)
	}
	return f.found
}

// add replaces the tokens from first to last, unless another operator has made the same edit.
func (f *finder) add(operator, change string, first, last int, with string) {
	if last < first || last >= len(f.tokens) || f.between(first, last) == with {
		return
	}
	m := Mutant{Start: int(f.tokens[first].Start), End: int(f.tokens[last].End)}
	m.With = f.apart(m.Start, with, m.End)
	if with == "" && m.End < len(f.text) && f.text[m.End] == ' ' && m.With == "" && m.Start > 0 && strings.IndexByte(" \t(", f.text[m.Start-1]) >= 0 {
		m.End++
	}
	if !f.made[m] {
		f.made[m] = true
		m.Operator, m.Change, m.at = operator, change, f.current
		f.found = append(f.found, m)
	}
}

// apart adds spaces where new text would run into the tokens beside it, as in `$a+-1` becoming `$a--1`.
func (f *finder) apart(start int, with string, end int) string {
	join := func(a, b byte) bool {
		const symbols = "+-*/<>=&|.?"
		return (lexer.IsNamePart(a) && lexer.IsNamePart(b)) || (strings.IndexByte(symbols, a) >= 0 && strings.IndexByte(symbols, b) >= 0)
	}
	if start > 0 && end < len(f.text) && join(f.text[start-1], (with + string(f.text[end:end+1]))[0]) {
		with = " " + with
	}
	if with != "" && end < len(f.text) && join(with[len(with)-1], f.text[end]) {
		with += " "
	}
	return with
}

func (f *finder) expression(i int, t token) {
	switch {
	case t.Kind == lexer.Number && !f.at(i-1).is("break continue"):
		f.number(i, t.text)
	case t.is("!"):
		f.add(negation, "removed !", i, i, "")
	case t.is("~") || (t.is("-") && !f.endsOperand(i-1)):
		f.add(arithmetic, "removed "+t.text, i, i, "")
	case t.is("throw"):
		f.add(removedThrow, "removed throw", i, i, "")
	case t.is("??"):
		f.coalesce(i)
	case t.is("<=>"):
		const stops = loosest + " ?? && || & | ^"
		if first, last := f.left(i, stops), f.right(i, stops); first < i && last > i {
			f.add(comparison, "swapped sides of <=>", first, last, f.between(i+1, last)+" <=> "+f.between(first, i-1))
		}
	case t.is("?") && f.endsOperand(i-1) && !f.at(i+1).is(":"):
		f.negate(f.left(i, loosest), i-1)
	case t.is("round floor ceil") && f.at(i+1).is("(") && !f.at(i-1).is("new") && f.find(i+2, ",") == f.at(i+1).mate:
		for _, other := range []string{"round", "floor", "ceil"} {
			if other != t.word {
				f.add(rounding, t.word+" to "+other, i, i, other)
			}
		}
	}
}

func (f *finder) number(i int, text string) {
	var others []string
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		others = []string{strconv.FormatInt(n-1, 10)}
		if n < math.MaxInt64 {
			others = []string{strconv.FormatInt(n+1, 10), others[0]}
		}
	} else if x, _ := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64); x == 0 {
		others = []string{"1.0"}
	} else {
		others = []string{"0.0"}
	}
	for _, other := range others {
		f.add(number, text+" to "+other, i, i, other)
	}
}

func (f *finder) coalesce(i int) {
	if first := f.left(i, loosest+" ??"); first < i {
		f.add(coalescing, "removed left side of ??", first, i, "")
	}
	if last := f.right(i, loosest); last > i && !strings.EqualFold(f.between(i+1, last), "null") {
		f.add(coalescing, "right side of ?? to null", i+1, last, "null")
	}
}

// negate leaves out a condition that one flip negates already.
func (f *finder) negate(first, last int) {
	if first > last {
		return
	}
	isFlipped := f.at(first).is("!") || f.find(first, comparisons) <= last || (first == last && f.at(first).is("true false"))
	if !isFlipped || f.find(first, logicals) <= last {
		f.add(negation, "negated condition", first, last, "!("+f.between(first, last)+")")
	}
}

func (f *finder) statement(i int, t token) {
	header := f.at(i + 1)
	switch {
	case t.is("if elseif") && header.is("("):
		f.negate(i+2, header.mate-1)
	case t.is("while") && header.is("("):
		f.add(loop, "loop's condition to false", i+2, header.mate-1, "false")
	case t.is("foreach") && header.is("("):
		f.add(loop, "loop's items to []", i+2, f.find(i+2, "as")-1, "[]")
	case t.is("continue"):
		f.add(loop, "continue to break", i, i, "break")
	case t.is("break") && header.is(";") && f.breaksLoop(i, f.colons):
		f.add(loop, "break to continue", i, i, "continue")
	case t.is(":") && f.head(i).is(breakables):
		f.colons = append(f.colons, i)
	case t.is("endfor endforeach endwhile endswitch") && len(f.colons) > 0:
		f.colons = f.colons[:len(f.colons)-1]
	case t.is("return"):
		f.returned(i)
	case f.startsStatement(i):
		if end, callee := f.call(i); end > 0 {
			f.remove(removedCall, "removed call "+callee+"()", i, end)
		}
	}
}

// remove leaves an empty statement where there must be one.
func (f *finder) remove(operator, change string, first, last int) {
	with := ";"
	if first == 0 || f.at(first-1).is("; { }") {
		with = ""
	}
	f.add(operator, change, first, last, with)
}

// returned gives another value that the function's type allows.
func (f *finder) returned(i int) {
	function, last := f.innermostFunction(i), f.find(i, ";")-1
	if function == nil || !f.at(last+1).is(";") {
		return
	}
	if last == i {
		if i+2 != function.end {
			f.remove(returnValue, "removed return", i, i+1)
		}
		return
	}
	value, types := f.between(i+1, last), strings.FieldsFunc(strings.Replace(function.returns, "?", "null|", 1), func(r rune) bool { return r == '|' })
	allows := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(types, name) })
	}
	plain := ""
	switch {
	case last == i+1 && (f.at(last).is("true false null") || f.at(last).Kind == lexer.Number):
	case len(types) == 0 || allows("null", "mixed"):
		plain = "null"
	case allows("array", "iterable"):
		plain = "[]"
	case allows("string") && value != `""`:
		plain = "''"
	case function.returns == "bool":
		f.negate(i+1, last)
	case function.returns == "int" || function.returns == "float":
		f.add(returnValue, "returned value to its negative", i+1, last, "-("+value+")")
	}
	if plain != "" {
		f.add(returnValue, "returned value to "+plain, i+1, last, plain)
	}
}
