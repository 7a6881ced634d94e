package property

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

const (
	maxTextLength = 300
	// maxDepth keeps a case small, since each level of arrays multiplies its size.
	maxDepth   = 4
	knownTypes = "int, int<0,9>, positive-int, float, float<0,1>, bool, null, string, string<1,9>, non-empty-string, ascii, bytes, 'a'|'b', ?T, list<T>, array<K,V> and array{key: T}"
)

var typeToken = regexp.MustCompile(`'[^']*'|"[^"]*"|-?\d[\d_]*(?:\.\d+)?|\$?[A-Za-z_][\w-]*|\S`)

// parser reads types as PHPStan writes them. After an error it has no tokens.
type parser struct {
	tokens []string
	depth  int
	err    error
}

// parse reads a list of parameters. One without a name is $input.
func parse(list string) (variables shape, err error) {
	p := &parser{tokens: typeToken.FindAllString(list, -1)}
	for more := true; more; more = p.take(",") && len(p.tokens) > 0 {
		variable := field{"input", p.union()}
		if len(p.tokens) > 0 && len(p.tokens[0]) > 1 && p.tokens[0][0] == '$' {
			variable.name = p.next()[1:]
		}
		if variables.has(variable.name) || variable.name == "this" || strings.Contains(variable.name, "-") {
			p.fail("$%s cannot be used here", variable.name)
		}
		variables = append(variables, variable)
	}
	if len(p.tokens) > 0 {
		p.fail("%q is out of place", p.tokens[0])
	}
	if p.err != nil {
		return nil, p.err
	}
	return variables, nil
}

func (p *parser) fail(format string, args ...any) generator {
	p.err, p.tokens = cmp.Or(p.err, fmt.Errorf(format, args...)), nil
	return constant{}
}

func (p *parser) next() (token string) {
	if len(p.tokens) == 0 {
		p.err = cmp.Or(p.err, errors.New("it ends too early"))
		return ""
	}
	token, p.tokens = p.tokens[0], p.tokens[1:]
	return token
}

func (p *parser) take(token string) bool {
	return len(p.tokens) > 0 && p.tokens[0] == token && p.next() == token
}

func (p *parser) expect(token string) {
	if !p.take(token) {
		p.fail("%q is missing", token)
	}
}

func (p *parser) union() generator {
	p.depth++
	if p.depth > maxDepth {
		return p.fail("types nest %d deep at most", maxDepth)
	}
	defer func() { p.depth-- }()
	var members union
	if p.take("?") {
		members = union{constant{}}
	}
	for more := true; more; more = p.take("|") {
		member := p.single()
		if p.take("[") {
			p.expect("]")
			member = list{item: member}
		}
		members = append(members, member)
	}
	if len(members) == 1 {
		return members[0]
	}
	return members
}

func (p *parser) single() generator {
	token := p.next()
	name, filled := strings.CutPrefix(strings.ToLower(token), "non-empty-")
	low := 0
	if filled {
		low = 1
	}
	switch name {
	case "int", "integer":
		return integer(bounds(p, int64(math.MinInt64), math.MaxInt64, wholeNumber))
	case "positive-int":
		return integer{1, math.MaxInt64}
	case "non-negative-int":
		return integer{0, math.MaxInt64}
	case "negative-int":
		return integer{math.MinInt64, -1}
	case "float":
		return float(bounds(p, -math.MaxFloat64, math.MaxFloat64, decimal))
	case "bool", "boolean":
		return union{constant{false}, constant{true}}
	case "null":
		return constant{}
	case "true", "false":
		return constant{name == "true"}
	case "string", "ascii", "bytes":
		length := bounds(p, int64(low), maxTextLength, wholeNumber)
		if length.low < 0 || length.high > 1<<16 {
			return p.fail("a string's length is from 0 to %d", 1<<16)
		}
		return text{map[string]int{"ascii": ascii, "string": unicode, "bytes": binary}[name], int(length.low), int(length.high)}
	case "list", "array":
		return p.array(low)
	}
	return p.literal(token)
}

func (p *parser) literal(token string) generator {
	if len(token) >= 2 && (token[0] == '\'' || token[0] == '"') {
		return constant{token[1 : len(token)-1]}
	}
	if n, ok := wholeNumber(token); ok {
		return constant{n}
	}
	if x, ok := decimal(token); ok {
		return constant{x}
	}
	return p.fail("%q is not a type", token)
}

func (p *parser) array(low int) generator {
	if p.take("{") {
		var fields shape
		for more := true; more; more = p.take(",") {
			name := strings.Trim(p.next(), `'"`)
			p.expect(":")
			fields = append(fields, field{name, p.union()})
		}
		p.expect("}")
		return fields
	}
	if !p.take("<") {
		return list{integer{math.MinInt64, math.MaxInt64}, low}
	}
	defer p.expect(">")
	first := p.union()
	if !p.take(",") {
		return list{first, low}
	}
	for _, key := range first.edges() {
		switch key.(type) {
		case int64, string:
		default:
			return p.fail("an array's keys are int or string")
		}
	}
	return newDictionary(first, p.union(), low)
}

// bounds reads an optional <least, most>, in which min and max stand for the type's own.
func bounds[T int64 | float64](p *parser, low, high T, read func(string) (T, bool)) (b struct{ low, high T }) {
	b.low, b.high = low, high
	if !p.take("<") {
		return b
	}
	bound := func(own string, value T, after string) T {
		defer p.expect(after)
		if p.take(own) {
			return value
		}
		token := p.next()
		value, ok := read(token)
		if !ok {
			p.fail("%q is not a bound of this type", token)
		}
		return value
	}
	b.low, b.high = bound("min", low, ","), bound("max", high, ">")
	if b.low > b.high {
		p.fail("the range from %v to %v is empty", b.low, b.high)
		b.low = b.high
	}
	return b
}

func wholeNumber(token string) (int64, bool) {
	n, err := strconv.ParseInt(strings.ReplaceAll(token, "_", ""), 10, 64)
	return n, err == nil
}

func decimal(token string) (float64, bool) {
	x, err := strconv.ParseFloat(strings.ReplaceAll(token, "_", ""), 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}
