package mutant

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// edit is the replacement of the bytes from start up to end.
type edit struct {
	start, end int
	with       string
}

// Instrument returns the file's text with calls of the class's static methods, and with each line in its place.
//
// Each block starts with at(BLOCK). Each formula with mutants becomes compare(VARIANTS, MARKS, OPERAND...), where
// VARIANTS is a closure that gives the formula's value for 0 and the operands, and a mutant's for its Mark.
func (f *File) Instrument(class string) []byte {
	s := f.source
	var edits []edit
	for i, number := range s.blocks {
		edits = append(edits, edit{int(s.tokens[i].End), int(s.tokens[i].End), fmt.Sprintf("%s::at(%d);", class, number)})
	}
	marked := map[span][]Mutant{}
	formulas := map[span]formula{}
	for _, m := range f.Mutants {
		if around, found := s.formulaOf(m); found {
			formulas[around.span], marked[around.span] = around, append(marked[around.span], m)
		}
	}
	for place, around := range formulas {
		edits = append(edits, s.comparing(class, around, marked[place])...)
	}
	slices.SortFunc(edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end), cmp.Compare(b.with, a.with))
	})

	var out []byte
	from := 0
	for _, e := range edits {
		out, from = append(append(out, s.text[from:e.start]...), e.with...), e.end
	}
	return append(out, s.text[from:]...)
}

// comparing replaces all of a formula but its operands, which stay where they are as the call's arguments.
func (s *source) comparing(class string, f formula, mutants []Mutant) (edits []edit) {
	parameters, marks := []string{"$probeMark"}, []string{}
	for place := range f.operands {
		parameters = append(parameters, operandName(place))
	}
	arms := []string{"0 => " + s.variant(f, Mutant{at: -1})}
	for _, m := range mutants {
		marks, arms = append(marks, strconv.Itoa(m.Mark)), append(arms, fmt.Sprint(m.Mark, " => ", s.variant(f, m)))
	}
	with := fmt.Sprintf(" %s::compare(static fn (%s) => match ($probeMark) { %s }, [%s], ",
		class, strings.Join(parameters, ", "), strings.Join(arms, ", "), strings.Join(marks, ", "))

	from := int(s.at(f.first).Start)
	replaceUpTo := func(end int, with string) {
		edits = append(edits, edit{from, end, with + strings.Repeat("\n", bytes.Count(s.text[from:end], []byte("\n")))})
	}
	for _, operand := range f.operands {
		replaceUpTo(int(s.at(operand.first).Start), with)
		from, with = int(s.at(operand.last).End), ", "
	}
	replaceUpTo(int(s.at(f.last).End), ")")
	return edits
}

// variant is the formula on one line, with the mutant in it and a variable for each operand.
func (s *source) variant(f formula, m Mutant) string {
	var words []string
	for i := f.first; i <= f.last; i++ {
		switch place := slices.IndexFunc(f.operands, func(operand span) bool { return operand.first == i }); {
		case place >= 0:
			words, i = append(words, operandName(place)), f.operands[place].last
		case i == m.at:
			words = append(words, m.With)
		default:
			words = append(words, s.at(i).text)
		}
	}
	return strings.Join(words, " ")
}

func operandName(place int) string { return "$probeOperand" + strconv.Itoa(place) }
