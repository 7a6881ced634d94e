// Package spelling tells whether code may find a class only because that was declared ahead of it.
//
// PHP finds a declared class under a name in any case, where an autoloader minds the case. So a misspelt name can pass on
// the standby or the fork server, and fail in a plain run. PHP gives no sign of such a lookup, so the code's text decides.
package spelling

import (
	"iter"
	"maps"
	"slices"
	"strings"
)

// Classes are those that a process has declared ahead of its job. The zero value has none.
type Classes struct {
	// right has each name under the same in lower case, and sorted has those keys in order.
	right  map[string]string
	sorted []string
}

// Declared takes the classes' full names.
func Declared(names iter.Seq[string]) Classes {
	right := map[string]string{}
	for name := range names {
		right[strings.ToLower(name)] = name
	}
	return Classes{right: right, sorted: slices.Sorted(maps.Keys(right))}
}

// MayBeMisspeltBy reports whether the code has one of the classes' names in another case, or may compute one.
func (c Classes) MayBeMisspeltBy(code Names) bool {
	return code.unknown || slices.ContainsFunc(code.whole, c.differsInCase) || slices.ContainsFunc(code.stems, c.anyContinues)
}

// AtRiskFrom lists the classes whose names the text has in another case, or may compute. It has none for Unknown.
func (c Classes) AtRiskFrom(text Names) (names []string) {
	for _, name := range text.whole {
		if c.differsInCase(name) {
			names = append(names, c.right[name.lower])
		}
	}
	for _, stem := range text.stems {
		for at := c.firstAfter(stem); c.continues(at, stem); at++ {
			names = append(names, c.right[c.sorted[at]])
		}
	}
	return names
}

// IsEmpty reports whether there is no class.
func (c Classes) IsEmpty() bool { return len(c.sorted) == 0 }

func (c Classes) differsInCase(name wholeName) bool {
	right, declared := c.right[name.lower]
	return declared && right != name.written
}

func (c Classes) anyContinues(stem string) bool { return c.continues(c.firstAfter(stem), stem) }

func (c Classes) firstAfter(stem string) int {
	at, isWhole := slices.BinarySearch(c.sorted, stem)
	if isWhole {
		at++
	}
	return at
}

func (c Classes) continues(at int, stem string) bool {
	return at < len(c.sorted) && strings.HasPrefix(c.sorted[at], stem)
}
