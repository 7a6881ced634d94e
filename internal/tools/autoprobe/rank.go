package autoprobe

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"probe/internal/suite/history"
	"probe/internal/suite/staticgraph"
)

// The signs that a test is close to a change. Each outweighs all before it together.
const (
	failedLast = 1 << iota
	namesChangedFile
	partlyNamedAfterChangedFile
	namedAfterChangedFile
	isChanged
)

// maxAsked bounds the changed files that the static graph is asked about one by one.
const maxAsked = 20

// rank puts the closest tests first, and among equals the quick ones.
func rank(tests, changed []string, static *staticgraph.Graph, forecast history.Forecast) []string {
	closeness, stems := map[string]int{}, map[string]bool{}
	for _, file := range changed {
		closeness[file] |= isChanged
		stems[stemOf(file)] = true
	}
	for _, file := range changed[:min(len(changed), maxAsked)] {
		for _, test := range static.TestsNaming(file) {
			closeness[test] |= namesChangedFile
		}
	}
	for _, test := range tests {
		if stems[stemOf(test)] {
			closeness[test] |= namedAfterChangedFile
		}
		if slices.ContainsFunc(phrasesOf(stemOf(test)), func(phrase string) bool { return stems[phrase] || stems[strings.TrimSuffix(phrase, "s")] }) {
			closeness[test] |= partlyNamedAfterChangedFile
		}
		if forecast[test].Past.Red {
			closeness[test] |= failedLast
		}
	}
	return slices.SortedFunc(slices.Values(tests), func(a, b string) int {
		return cmp.Or(closeness[b]-closeness[a], cmp.Compare(forecast[a].Estimate, forecast[b].Estimate), strings.Compare(a, b))
	})
}

// stemOf is the same for Cart.php, CartController.php, CartTest.php and CartControllerTest.php.
func stemOf(file string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(path.Base(file), ".php"), "Test"), "Controller")
}

// phrasesOf lists each run of whole words in a name. For TagCreate they are Tag, TagCreate and Create.
func phrasesOf(name string) (phrases []string) {
	var bounds []int
	for at, letter := range name {
		if at == 0 || unicode.IsUpper(letter) {
			bounds = append(bounds, at)
		}
	}
	bounds = append(bounds, len(name))
	for i, from := range bounds {
		for _, to := range bounds[i+1:] {
			phrases = append(phrases, name[from:to])
		}
	}
	return phrases
}
