package property

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"probe/internal/base/fault"
	"probe/internal/tools/snippet/literal"
)

var (
	varTag = regexp.MustCompile(`@var\s+([^$\n]+\$\w+)`)
	usual  = regexp.MustCompile(`\$(input|a|b)\b`)
)

// variablesOf takes the declared variables, else those of the code's @var tags, and adds the usual ones that the code names.
func variablesOf(declared, code string) (variables shape, err error) {
	if strings.TrimSpace(declared) != "" {
		variables, err = parse(declared)
		if err != nil {
			return nil, fault.New(fault.Usage, "--generators: %v. Write a list such as `int $a, list<string> $names`. The types are %s.", err, knownTypes)
		}
	} else {
		for _, tag := range varTag.FindAllStringSubmatch(code, -1) {
			// A tag with any other type is about a variable of the code's own, unless that would be given an int.
			tagged, err := parse(tag[1])
			if name := tag[1][strings.LastIndexByte(tag[1], '$'):]; err != nil && usual.MatchString(name) && !assigns(code, name) {
				return nil, fault.New(fault.Usage, "@var %s: %v. The types are %s.", tag[1], err, knownTypes)
			}
			variables = append(variables, tagged...)
		}
	}
	unused := slices.IndexFunc(variables, func(f field) bool { return !regexp.MustCompile(`\$` + f.name + `\b`).MatchString(code) })
	for _, name := range usual.FindAllStringSubmatch(code, -1) {
		if variables.has(name[1]) {
			continue
		}
		if unused >= 0 {
			return nil, fault.New(fault.Usage, "--generators declares $%s, which the code does not use, and not %s, which it does. Use the same names in both.", variables[unused].name, name[0])
		}
		variables = append(variables, field{name[1], integer{math.MinInt64, math.MaxInt64}})
	}
	return variables, nil
}

func assigns(code, variable string) bool {
	name := regexp.QuoteMeta(variable)
	return regexp.MustCompile(name + `\s*=[^=>]|(?:\bas|=>)\s*&?` + name + `\s*\)`).MatchString(code)
}

func (s shape) has(name string) bool {
	return slices.ContainsFunc(s, func(f field) bool { return f.name == name })
}

// caseOf depends on the seed and the number alone. Every other case is an edge, while they last.
func caseOf(variables shape, seed int64, number int) literal.Map {
	if edges := variables.edges(); number%2 == 0 && number/2 < len(edges) {
		return edges[number/2].(literal.Map)
	}
	given := variables.random(rand.New(rand.NewPCG(uint64(seed), uint64(number)))).(literal.Map)
	// Each variable also has its simplest value once while the others are free, as a divisor of 0 needs.
	if at := number / 2; len(given) > 1 && at < len(given) && number%2 == 1 {
		given[at].Value = variables[at].edges()[0]
	}
	return given
}
