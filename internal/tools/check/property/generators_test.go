package property

import (
	"slices"
	"strings"
	"testing"

	"probe/internal/tools/snippet/literal"
)

func mustParse(t *testing.T, list string) shape {
	t.Helper()
	variables, err := parse(list)
	if err != nil {
		t.Fatalf("%s: %v", list, err)
	}
	return variables
}

func TestValuesAndTheirShrinksKeepToTheirType(t *testing.T) {
	for _, list := range []string{
		"int", "int<5,9>", "int<-9,-5>", "int<min,-1>", "int<7,7>", "positive-int", "float", "float<0.25,0.5>", "float<-3,-1>", "bool", "?string",
		"string<2,3>", "ascii", "non-empty-bytes", "'a'|'b'|3|1.5", "int[]", "non-empty-list<?float>", "array<string,list<bool>>",
		"array{id: positive-int, tags: list<'x'|'y'>}|null $order, int $n",
	} {
		variables := mustParse(t, list)
		for number := range 200 {
			given := caseOf(variables, 7, number)
			if !variables.holds(given) || literal.Of(given) != literal.Of(caseOf(variables, 7, number)) {
				t.Fatalf("%s gave %s", list, describe(given))
			}
			// Always taking the first simpler value must come to an end.
			for steps, going := 0, true; going; steps++ {
				going = false
				for simpler := range variables.shrink(given) {
					if !variables.holds(simpler) || steps > 1000 {
						t.Fatalf("%s: %s shrinks to %s after %d steps", list, describe(given), literal.Of(simpler), steps)
					}
					given, going = simpler.(literal.Map), true
					break
				}
			}
		}
	}
}

func TestTheDefaultCasesHaveTheEdges(t *testing.T) {
	for list, edges := range map[string][]string{
		"int": {"0", "-1", "9223372036854775807", "PHP_INT_MIN"}, "int<3,90>": {"3", "90"},
		"string": {"''", "'0'", "'é'", `"\x00"`}, "?list<int>": {"null", "[]"},
	} {
		var got []string
		for number := range 20 {
			got = append(got, literal.Of(caseOf(mustParse(t, list), 1, number)[0].Value))
		}
		for _, edge := range edges {
			if !slices.Contains(got, edge) {
				t.Errorf("%s never gave %s: %v", list, edge, got)
			}
		}
	}
}

func TestBadTypes(t *testing.T) {
	for list, want := range map[string]string{
		"itn $a": `"itn" is not a type`, "int<9,1>": "is empty", "list<int": `">" is missing`, "int $a, int $a": "$a cannot", "int $a $b": "out of place",
		"array<float,int>": "keys", "int<0.5,1>": "not a bound", "int|": "ends too early", "list<list<list<list<int>>>>": "nest",
	} {
		if _, err := parse(list); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", list, err, want)
		}
	}
}

func TestASlipDoesNotMakeAVariableAnInt(t *testing.T) {
	for _, c := range []struct{ declared, code, want string }{
		{"", "/** @var strng $input */ return f($input);", `"strng" is not a type`},
		{"string $s", "return f($input);", "declares $s"},
		{"", "/** @var Cart $a */ $a = new Cart($b); return true;", ""},
		{"string $s", "return f($s, $a);", ""},
	} {
		if _, err := variablesOf(c.declared, c.code); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %q gave %v, want %q", c.code, c.declared, err, c.want)
		}
	}
}
