package property

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode/utf8"
)

// A generator stands for a type. Its values are those of package literal.
type generator interface {
	// edges are the values at which code tends to break, simplest first. There is at least one.
	edges() []any
	random(r *rand.Rand) any
	// shrink yields simpler values of the type, boldest first.
	shrink(value any) iter.Seq[any]
	holds(value any) bool
}

// draw is sometimes an edge, so that edges also meet ordinary values.
func draw(g generator, r *rand.Rand) any {
	if r.IntN(6) == 0 {
		edges := g.edges()
		return edges[r.IntN(len(edges))]
	}
	return g.random(r)
}

// among keeps the distinct candidates that are of the type.
func among[T comparable](g generator, candidates ...T) (values []any) {
	for i, candidate := range candidates {
		if g.holds(candidate) && !slices.Contains(candidates[:i], candidate) {
			values = append(values, candidate)
		}
	}
	return values
}

type constant struct{ value any }

func (c constant) edges() []any           { return []any{c.value} }
func (c constant) random(*rand.Rand) any  { return c.value }
func (constant) shrink(any) iter.Seq[any] { return func(func(any) bool) {} }
func (c constant) holds(value any) bool   { return value == c.value }

type integer struct{ low, high int64 }

func (g integer) simplest() int64 { return min(max(0, g.low), g.high) }

func (g integer) edges() []any {
	return among(g, g.simplest(), 1, -1, g.high, g.low, g.high-1, g.low+1)
}

// random favours no order of magnitude.
func (g integer) random(r *rand.Rand) any {
	widths := []int{4, 7, 10, 16, 32, 63}
	offset := int64(r.Uint64() >> (64 - widths[r.IntN(len(widths))]))
	if r.IntN(2) == 0 {
		offset = -offset
	}
	if near := g.simplest() + offset; g.holds(near) {
		return near
	}
	// The difference wraps to the right unsigned value.
	return g.low + int64(r.Uint64N(max(1, uint64(g.high-g.low)+1)))
}

func (g integer) shrink(value any) iter.Seq[any] {
	n, goal := value.(int64), g.simplest()
	candidates := []int64{goal}
	if n < 0 && n != math.MinInt64 {
		candidates = append(candidates, -n)
	}
	for _, shift := range []int{48, 32, 16, 8, 4} {
		candidates = append(candidates, goal+(n-goal)/(1<<shift))
	}
	for step := (n - goal) / 2; step != 0; step /= 2 {
		candidates = append(candidates, n-step)
	}
	return slices.Values(among(g, slices.DeleteFunc(candidates, func(c int64) bool { return c == n })...))
}

func (g integer) holds(value any) bool {
	n, ok := value.(int64)
	return ok && g.low <= n && n <= g.high
}

type float struct{ low, high float64 }

func (g float) simplest() float64 { return min(max(0, g.low), g.high) }

func (g float) edges() []any {
	return among(g, g.simplest(), 1, -1, 0.1, g.high, g.low, 0.5, math.SmallestNonzeroFloat64, 1<<53)
}

func (g float) random(r *rand.Rand) any {
	near := g.simplest() + r.NormFloat64()*math.Pow10(r.IntN(9)-2)
	if r.IntN(2) == 0 {
		near = math.Round(near*100) / 100
	}
	if g.holds(near) {
		return near
	}
	share := r.Float64()
	return min(max(g.low*(1-share)+g.high*share, g.low), g.high)
}

// shrink goes toward zero in whole numbers, and then toward fewer decimals.
func (g float) shrink(value any) iter.Seq[any] {
	x := value.(float64)
	candidates := []float64{g.simplest(), math.Abs(x)}
	for _, divisor := range []float64{1e100, 1e10, 1e3, 2, 1.25, 1} {
		candidates = append(candidates, math.Trunc(x/divisor)+0)
	}
	if math.Abs(x) < 1<<53 {
		candidates = append(candidates, math.Trunc(x*10)/10, math.Trunc(x*100)/100, math.Trunc(x*1e4)/1e4)
	}
	if math.Abs(x) >= 1 {
		candidates = append(candidates, x-math.Copysign(1, x))
	}
	return slices.Values(among(g, slices.DeleteFunc(candidates, func(c float64) bool { return c == x || math.Abs(c) > math.Abs(x) })...))
}

func (g float) holds(value any) bool {
	x, ok := value.(float64)
	return ok && g.low <= x && x <= g.high
}

// The alphabets of text.
const (
	ascii = iota
	unicode
	binary
)

type text struct {
	alphabet int
	// least and most count characters, or bytes if binary.
	low, high int
}

func (g text) edges() []any {
	return among(g, strings.Repeat("a", g.low), "a", " ", "0", "é", "\xFF", "\n", `'"\`, "😀", "\x00", "<b>&", "1e3", strings.Repeat("a", g.high))
}

func (g text) random(r *rand.Rand) any {
	const unusual = "éßİñøЖ中文😀\u200B\u0301\t\n"
	var out strings.Builder
	for range g.low + r.IntN(min(g.high-g.low, 24)+1) {
		switch pick := r.IntN(8); {
		case pick == 0 && g.alphabet == unicode:
			out.WriteRune([]rune(unusual)[r.IntN(utf8.RuneCountInString(unusual))])
		case pick < 4 && g.alphabet == binary:
			out.WriteByte(byte(r.IntN(256)))
		case pick < 4:
			out.WriteByte(byte(' ' + r.IntN(95)))
		default:
			out.WriteByte(byte('a' + r.IntN(26)))
		}
	}
	return out.String()
}

func (g text) characters(s string) []string {
	if g.alphabet != binary {
		return strings.Split(s, "")
	}
	bytes := make([]string, len(s))
	for i := range bytes {
		bytes[i] = s[i : i+1]
	}
	return bytes
}

func (g text) shrink(value any) iter.Seq[any] {
	characters := g.characters(value.(string))
	return func(yield func(any) bool) {
		for shorter := range without(characters, g.low) {
			if !yield(strings.Join(shorter, "")) {
				return
			}
		}
		for i, character := range characters {
			if character != "a" && !yield(strings.Join(replaced(characters, i, "a"), "")) {
				return
			}
		}
	}
}

func (g text) holds(value any) bool {
	s, ok := value.(string)
	if length := len(g.characters(s)); !ok || length < g.low || length > g.high {
		return false
	}
	if g.alphabet == ascii {
		return !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' })
	}
	return g.alphabet == binary || utf8.ValidString(s)
}
