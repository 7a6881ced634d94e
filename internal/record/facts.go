package record

import (
	"encoding/binary"
	"iter"
	"slices"

	"probe/internal/record/input"
)

// Fact is an input and the value that it had.
type Fact struct {
	Key   input.Key
	Value string
}

// Facts is an immutable set of facts. The zero value is empty.
//
// Most tests share most of their facts, so a set is numbers in a table that many sets point to. That keeps
// records small, and lets a validator check each fact once.
type Facts struct {
	table   *table
	numbers numberSet
}

// All yields the facts, in the order of their table.
func (f Facts) All() iter.Seq[Fact] {
	return func(yield func(Fact) bool) {
		for number := range f.numbers.all() {
			if !yield(f.table.facts[number]) {
				return
			}
		}
	}
}

// IsEmpty reports whether there is no fact.
func (f Facts) IsEmpty() bool { return len(f.numbers) == 0 }

// table numbers facts. It only grows.
type table struct {
	facts []Fact
	// index is made by the first addition, since a table that is only read needs none.
	index map[Fact]int
}

func (t *table) find(fact Fact) (number int, known bool) {
	if t.index == nil {
		t.index = make(map[Fact]int, len(t.facts))
		for number, known := range t.facts {
			t.index[known] = number
		}
	}
	number, known = t.index[fact]
	return number, known
}

func (t *table) add(fact Fact) int {
	number, known := t.find(fact)
	if !known {
		number = len(t.facts)
		t.facts, t.index[fact] = append(t.facts, fact), number
	}
	return number
}

func (t *table) setOf(numbers []int) Facts {
	slices.Sort(numbers)
	return Facts{table: t, numbers: newNumberSet(slices.Compact(numbers))}
}

// adopt returns the same facts as a set of this table.
func (t *table) adopt(facts Facts) Facts {
	if facts.table == t {
		return facts
	}
	return t.setOf(t.appendNumbers(nil, facts))
}

// appendNumbers appends the numbers that the facts have in this table.
func (t *table) appendNumbers(numbers []int, facts Facts) []int {
	for number := range facts.numbers.all() {
		if facts.table != t {
			number = t.add(facts.table.facts[number])
		}
		numbers = append(numbers, number)
	}
	return numbers
}

// numberSet is stored as runs, each a gap and a length.
type numberSet []byte

func newNumberSet(sorted []int) numberSet {
	var set numberSet
	for start, end := 0, 0; start < len(sorted); {
		next := start + 1
		for next < len(sorted) && sorted[next] == sorted[next-1]+1 {
			next++
		}
		set = set.with(sorted[start]-end, next-start)
		start, end = next, sorted[next-1]+1
	}
	return set
}

// mapped replaces each number by the one at that place. Neighbours mostly stay so, which leaves few runs to sort.
func (s numberSet) mapped(to []int) numberSet {
	type run struct{ start, end int }
	var runs []run
	for number := range s.all() {
		if last := len(runs) - 1; last >= 0 && runs[last].end == to[number] {
			runs[last].end++
		} else {
			runs = append(runs, run{to[number], to[number] + 1})
		}
	}
	slices.SortFunc(runs, func(a, b run) int { return a.start - b.start })
	var set numberSet
	for at, end := 0, 0; at < len(runs); {
		whole := runs[at]
		for ; at < len(runs) && runs[at].start <= whole.end; at++ {
			whole.end = max(whole.end, runs[at].end)
		}
		set, end = set.with(whole.start-end, whole.end-whole.start), whole.end
	}
	return set
}

func (s numberSet) with(gap, length int) numberSet {
	return binary.AppendUvarint(binary.AppendUvarint(s, uint64(gap)), uint64(length))
}

func (s numberSet) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest, number := s, 0; len(rest) > 0; {
			gap, n := binary.Uvarint(rest)
			length, m := binary.Uvarint(rest[n:])
			rest, number = rest[n+m:], number+int(gap)
			for end := number + int(length); number < end; number++ {
				if !yield(number) {
					return
				}
			}
		}
	}
}
