// Package sets has the few operations on sets of names that several packages need.
package sets

import (
	"maps"
	"slices"
)

// Of returns the items as a set.
func Of(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// Grow adds to the set all that its members reach along any of the edges.
func Grow(set map[string]bool, edges ...map[string][]string) {
	for pending := slices.Collect(maps.Keys(set)); len(pending) > 0; pending = pending[1:] {
		for _, from := range edges {
			for _, next := range from[pending[0]] {
				if !set[next] {
					set[next], pending = true, append(pending, next)
				}
			}
		}
	}
}
