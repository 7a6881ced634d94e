package fault

import (
	"fmt"
	"strings"
)

// Suggest returns " Did you mean X?" for the candidate nearest to a mistyped word, or "" if none is near.
func Suggest(word string, candidates []string) string {
	best, minDistance := "", max(2, len(word)/2)+1
	for _, candidate := range candidates {
		// Words that differ in half their letters are different words, however short.
		if d := distance(word, candidate); d < minDistance && 2*d < max(len(word), len(candidate)) {
			best, minDistance = candidate, d
		}
	}
	for _, candidate := range candidates {
		if best == "" && strings.HasPrefix(candidate, word+"_") {
			best = candidate
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" Did you mean %s?", best)
}

// distance is the Levenshtein distance, in bytes.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
