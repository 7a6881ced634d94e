// Package notice gathers the sentences that a result gives besides its verdict.
package notice

import (
	"slices"
	"strings"
)

// List has each sentence once, in the order in which they arose. The zero value is empty. It is for one goroutine.
type List struct{ sentences []string }

// Add takes a sentence, unless it is empty or known.
func (l *List) Add(sentence string) {
	if sentence != "" && !slices.Contains(l.sentences, sentence) {
		l.sentences = append(l.sentences, sentence)
	}
}

// AddAll takes the sentences that a stage returned.
func (l *List) AddAll(sentences []string) {
	for _, sentence := range sentences {
		l.Add(sentence)
	}
}

// AddError takes an error that costs no verdict, such as that of a cache that cannot be written. It may be nil.
func (l *List) AddError(err error) {
	if err != nil {
		l.Add(err.Error())
	}
}

// All lists the sentences.
func (l *List) All() []string { return l.sentences }

// String joins them, as a result has them.
func (l *List) String() string { return strings.Join(l.sentences, " ") }
