package property

import (
	"iter"
	"math/rand/v2"
	"slices"

	"probe/internal/tools/snippet/literal"
)

// without yields the items less a run of them, longest run first, and never fewer than least.
func without[S ~[]E, E any](items S, minItems int) iter.Seq[S] {
	return func(yield func(S) bool) {
		for size := len(items) - minItems; size > 0; size /= 2 {
			for at := 0; at+size <= len(items); at += size {
				if !yield(slices.Delete(slices.Clone(items), at, at+size)) {
					return
				}
			}
		}
	}
}

func replaced[S ~[]E, E any](items S, at int, with E) S {
	items = slices.Clone(items)
	items[at] = with
	return items
}

type union []generator

// edges takes each member's in turn.
func (u union) edges() (values []any) {
	for round, added := 0, true; added; round++ {
		added = false
		for _, member := range u {
			if edges := member.edges(); round < len(edges) {
				values, added = append(values, edges[round]), true
			}
		}
	}
	return values
}

func (u union) random(r *rand.Rand) any { return u[r.IntN(len(u))].random(r) }

func (u union) memberOf(value any) int {
	return slices.IndexFunc(u, func(member generator) bool { return member.holds(value) })
}

func (u union) shrink(value any) iter.Seq[any] {
	at := u.memberOf(value)
	return func(yield func(any) bool) {
		for _, earlier := range u[:at] {
			if !yield(earlier.edges()[0]) {
				return
			}
		}
		u[at].shrink(value)(yield)
	}
}

func (u union) holds(value any) bool { return u.memberOf(value) >= 0 }

type list struct {
	item     generator
	minItems int
}

func (g list) edges() []any {
	items := g.item.edges()
	first, last := items[0], items[len(items)-1]
	backward := literal.List(slices.Clone(items))
	slices.Reverse(backward)
	return []any{literal.List{}, literal.List{first}, literal.List{last, last}, literal.List(items), backward}[g.minItems:]
}

func (g list) random(r *rand.Rand) any {
	items := make(literal.List, g.minItems+r.IntN(9))
	for i := range items {
		items[i] = draw(g.item, r)
	}
	return items
}

func (g list) shrink(value any) iter.Seq[any] {
	items := value.(literal.List)
	return func(yield func(any) bool) {
		for shorter := range without(items, g.minItems) {
			if !yield(shorter) {
				return
			}
		}
		for i, item := range items {
			for simpler := range g.item.shrink(item) {
				if !yield(replaced(items, i, simpler)) {
					return
				}
			}
		}
	}
}

func (g list) holds(value any) bool {
	items, ok := value.(literal.List)
	return ok && len(items) >= g.minItems && !slices.ContainsFunc(items, func(item any) bool { return !g.item.holds(item) })
}

// dictionary is a list of pairs. Where a key comes twice, PHP keeps the last value.
type dictionary struct{ pairs list }

func newDictionary(key, value generator, minItems int) dictionary {
	return dictionary{list{shape{{"key", key}, {"value", value}}, minItems}}
}

func (dictionary) fromPairs(pairs any) any {
	entries := literal.Map{}
	for _, pair := range pairs.(literal.List) {
		entries = append(entries, literal.Pair{Key: pair.(literal.Map)[0].Value, Value: pair.(literal.Map)[1].Value})
	}
	return entries
}

func (dictionary) toPairs(entries literal.Map) (pairs literal.List) {
	for _, entry := range entries {
		pairs = append(pairs, literal.Map{{Key: "key", Value: entry.Key}, {Key: "value", Value: entry.Value}})
	}
	return pairs
}

func (g dictionary) edges() (values []any) {
	for _, pairs := range g.pairs.edges() {
		values = append(values, g.fromPairs(pairs))
	}
	return values
}

func (g dictionary) random(r *rand.Rand) any { return g.fromPairs(g.pairs.random(r)) }

func (g dictionary) shrink(value any) iter.Seq[any] {
	return func(yield func(any) bool) {
		g.pairs.shrink(g.toPairs(value.(literal.Map)))(func(pairs any) bool { return yield(g.fromPairs(pairs)) })
	}
}

func (g dictionary) holds(value any) bool {
	entries, ok := value.(literal.Map)
	return ok && g.pairs.holds(g.toPairs(entries))
}

// shape is an array with fixed keys. A case's variables are one too.
type shape []field

type field struct {
	name string
	generator
}

func (s shape) build(value func(i int, g generator) any) literal.Map {
	entries := make(literal.Map, len(s))
	for i, f := range s {
		entries[i] = literal.Pair{Key: f.name, Value: value(i, f.generator)}
	}
	return entries
}

// edges gives all fields their first edge, then their second, and so on.
func (s shape) edges() (values []any) {
	edges, rounds := make([][]any, len(s)), 1
	for i, f := range s {
		edges[i] = f.edges()
		rounds = max(rounds, len(edges[i]))
	}
	for round := range rounds {
		values = append(values, s.build(func(i int, _ generator) any { return edges[i][round%len(edges[i])] }))
	}
	return values
}

func (s shape) random(r *rand.Rand) any {
	return s.build(func(_ int, g generator) any { return draw(g, r) })
}

func (s shape) shrink(value any) iter.Seq[any] {
	entries := value.(literal.Map)
	return func(yield func(any) bool) {
		for i, f := range s {
			for simpler := range f.shrink(entries[i].Value) {
				if !yield(replaced(entries, i, literal.Pair{Key: f.name, Value: simpler})) {
					return
				}
			}
		}
	}
}

func (s shape) holds(value any) bool {
	entries, ok := value.(literal.Map)
	return ok && slices.EqualFunc(s, entries, func(f field, entry literal.Pair) bool { return entry.Key == f.name && f.holds(entry.Value) })
}
