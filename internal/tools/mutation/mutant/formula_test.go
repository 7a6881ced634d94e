package mutant

import (
	"slices"
	"strings"
	"testing"
)

func TestFormulasAndTheirOperands(t *testing.T) {
	// Each has the formulas of its mutants, with the operands in «».
	for code, want := range map[string][]string{
		`return $a->b() + C::D;`:                 {`«$a->b()» + «C::D»`},
		`if ($a && ! ($b > 1)) f();`:             {`! («$b» > 1)`},
		`f(intdiv(max($a - 1, 0), 10), 2);`:      {`intdiv(max(«$a» - 1, 0), 10)`},
		`$c = 2 * f($a + 1);`:                    {`2 * «f($a + 1)»`, `«$a» + 1`},
		`$c = (int) $a[0] * ($b ? 1 : $d);`:      {`«(int) $a[0]» * «($b ? 1 : $d)»`},
		`$c = $a->max($b + 1);`:                  {`«$b» + 1`},
		`$c = max(...$a) + 1;`:                   {`«max(...$a)» + 1`},
		`$c = $a ?? $b < 1;`:                     {`«$b» < 1`},
		`$c = (int) -$a * 2;`:                    nil,
		`$c = (int) $a ** 2;`:                    nil,
		`$c = $a . $b + 1;`:                      nil,
		`$c = $a instanceof B == $d;`:            nil,
		`$c = 1 + $b = $a;`:                      nil,
		`$c = $i + ($i = 2);`:                    nil,
		`$c = $i + $g(); g(function (&$i) {});`:  nil,
		`static $c = A + 1;`:                     nil,
		`$c = function (int $a = A + 1, $b) {};`: nil,
	} {
		f := parse(t, "function g() { "+code+" }")
		var got []string
		for _, m := range f.Mutants {
			around, found := f.source.formulaOf(m)
			if found != (m.Mark != 0) {
				t.Errorf("%s: %s has the mark %d", code, m.Change, m.Mark)
			}
			if text := withOperands(f.source, around); found && !slices.Contains(got, text) {
				got = append(got, text)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has %q, want %q", code, got, want)
		}
	}
}

func withOperands(s *source, f formula) string {
	text, from := "", s.at(f.first).Start
	for _, operand := range f.operands {
		text += string(s.text[from:s.at(operand.first).Start]) + "«" + s.between(operand.first, operand.last) + "»"
		from = s.at(operand.last).End
	}
	return text + string(s.text[from:s.at(f.last).End])
}

func TestAFormulaIsComparedWithItsMutantsInPlace(t *testing.T) {
	f := parse(t, "function g() {return-$a // why\n *\n f(function () {});\n}")
	want := "function g() {H::at(1);return H::compare(static fn ($probeMark, $probeOperand0, $probeOperand1) => match ($probeMark) { " +
		"0 => - $probeOperand0 * $probeOperand1, 4 =>   $probeOperand0 * $probeOperand1, 5 => - $probeOperand0 / $probeOperand1 }, [4, 5], " +
		"$a, \n\nf(function () {H::at(2);}));\n}"
	squeeze := func(text string) string { return strings.ReplaceAll(text, "  ", " ") }
	if got := strings.TrimPrefix(string(f.Instrument("H")), "<?php "); squeeze(squeeze(got)) != squeeze(squeeze(want)) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
