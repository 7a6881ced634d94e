package mutant

import (
	"regexp"
	"slices"
	"strings"

	"probe/internal/project/tree"
)

const (
	// gap stands, in a pattern, for the part of an attempt that differs from run to run. No attempt holds it.
	gap = "\n"
	// streamsAttempt is what the PHP side's Guard calls any request through PHP's own streams.
	streamsAttempt = "streams"
)

// attemptPiece matches a word, or one character between words.
var attemptPiece = regexp.MustCompile(`[[:alnum:]]+|.`)

// knownAttempts are the ways in which unmutated code starts programs and reaches services. An attempt is its kind
// and its detail, such as "program rm /tmp/a1". A pattern is an attempt, or the start and end of one around a gap.
type knownAttempts struct {
	// patterns only grows.
	patterns []string
	// last has the attempts of each choice of tests, when it last ran.
	last map[tree.Hash][]string
}

// learn takes in one run's attempts. A new one that has taken the place of one from the last run of the
// same tests holds something like a temporary name, so whatever differs between the two is left open.
func (k *knownAttempts) learn(tests tree.Hash, attempts []string) {
	gone := slices.DeleteFunc(k.last[tests], func(attempt string) bool { return slices.Contains(attempts, attempt) })
	for _, attempt := range attempts {
		if !k.allows(attempt) {
			k.patterns = append(k.patterns, closestPattern(attempt, gone))
		}
	}
	if k.last == nil {
		k.last = map[tree.Hash][]string{}
	}
	k.last[tests] = slices.Clone(attempts)
}

func (k *knownAttempts) allows(attempt string) bool {
	return slices.ContainsFunc(k.patterns, func(pattern string) bool {
		start, end, hasGap := strings.Cut(pattern, gap)
		return attempt == pattern || (hasGap && strings.HasPrefix(attempt, start) && strings.HasSuffix(attempt, end))
	})
}

// closestPattern is the longest pattern that fits the attempt and one of the others of its kind, or else the attempt itself.
func closestPattern(attempt string, others []string) string {
	closest := ""
	kind, _, _ := strings.Cut(attempt, " ")
	for _, other := range others {
		pattern := commonPattern(attempt, other)
		if strings.HasPrefix(other, kind+" ") && len(pattern) > len(closest) {
			closest = pattern
		}
	}
	if closest == "" {
		return attempt
	}
	return closest
}

// commonPattern keeps the whole words with which both texts start and end.
func commonPattern(one, other string) string {
	a, b := attemptPiece.FindAllString(one, -1), attemptPiece.FindAllString(other, -1)
	start, end, shorter := 0, 0, min(len(a), len(b))
	for start < shorter && a[start] == b[start] {
		start++
	}
	for start+end < shorter && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return strings.Join(a[:start], "") + gap + strings.Join(a[len(a)-end:], "")
}
