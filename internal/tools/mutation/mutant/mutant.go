// Package mutant finds the small faults that can be put in a PHP file. It is pure.
//
// A mutant is one edit, and never touches a string, a comment, an attribute or a type. Its id rests on
// its file, its function and the code right around it, so it survives reindenting and edits elsewhere.
package mutant

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// Mutant is the replacement of the bytes from Start up to End.
type Mutant struct {
	ID string
	// Operator is the kind of fault, and Change says it in a few words, such as "+ to -".
	Operator, Change string
	Start, End       int
	With             string
	// Line and LastLine are those of the code that it replaces.
	Line, LastLine int
	// Scope is the class and function that it is in, such as "Money::plus".
	Scope string
	// Block is the innermost block around it. It is 0 for code that may act without any block having run.
	Block int
	// Method is the block of the outermost function around it, or 0 where Block is.
	Method int
	// Mark is the number by which an instrumented file tells that the mutant would change a value. It is 0 if it cannot tell.
	// No block has that number.
	Mark int

	// at is its token.
	at int
}

// File is a PHP file and its mutants, in the order of the source.
type File struct {
	Path    string
	Mutants []Mutant
	source  *source
}

// Parse finds the mutants of the file with that path and text.
func Parse(path string, text []byte) (*File, error) {
	s, err := newSource(text)
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, source: s}
	twins := map[string]int{}
	for _, m := range s.mutants() {
		m.Line, m.LastLine = s.line(m.Start), s.line(m.End-1)
		m.Scope, m.Block, m.Method = s.scope(m.at), s.block(m.at), s.method(m.at)
		if _, found := s.formulaOf(m); found {
			m.Mark = len(s.blocks) + len(f.Mutants) + 1
		}
		place := strings.Join([]string{path, m.Scope, m.Operator, m.Change, s.surroundings(m.at)}, "\x00")
		twins[place]++
		sum := sha256.Sum256(fmt.Append(nil, place, twins[place]))
		// The letter keeps YAML from reading an id as a number.
		m.ID = fmt.Sprintf("m%x", sum[:6])
		f.Mutants = append(f.Mutants, m)
	}
	return f, nil
}

// Text is the file as it was given.
func (f *File) Text() []byte { return f.source.text }

// Classes has the short names of the classes, interfaces, traits and enums that the file declares.
func (f *File) Classes() []string { return f.source.declared }

// Apply returns the file's text with the mutant in it.
func (f *File) Apply(m Mutant) []byte {
	return slices.Concat(f.source.text[:m.Start], []byte(m.With), f.source.text[m.End:])
}

// Sample picks up to limit mutants: flipped operators before the rest, and one for each token before a second.
func Sample(mutants []Mutant, limit int) []Mutant {
	if limit >= len(mutants) {
		return mutants
	}
	rank, seen := map[string]int{}, map[int]int{}
	for _, m := range mutants {
		rank[m.ID] = 2 * seen[m.at]
		if !slices.Contains([]string{arithmetic, boundary, comparison, logical, boolean}, m.Operator) {
			rank[m.ID]++
		}
		seen[m.at]++
	}
	picked := slices.SortedStableFunc(slices.Values(mutants), func(a, b Mutant) int { return rank[a.ID] - rank[b.ID] })[:limit]
	slices.SortStableFunc(picked, func(a, b Mutant) int { return cmp.Compare(a.at, b.at) })
	return picked
}

// Diff shows the lines that the mutant changes, as a unified diff's hunk.
func (f *File) Diff(m Mutant) string {
	text := f.source.text
	from, to := f.source.lineStart(m.Line), f.source.lineStart(m.LastLine+1)
	was, is := shown(text[from:to], m.Start-from), shown(slices.Concat(text[from:m.Start], []byte(m.With), text[m.End:to]), m.Start-from)
	var diff strings.Builder
	fmt.Fprintf(&diff, "@@ -%d,%d +%[1]d,%[3]d @@", m.Line, len(was), len(is))
	for _, line := range was {
		diff.WriteString("\n-" + line)
	}
	for _, line := range is {
		diff.WriteString("\n+" + line)
	}
	return diff.String()
}

// Code is the mutant's first line, as it is without the mutant.
func (f *File) Code(m Mutant) string {
	from := f.source.lineStart(m.Line)
	return strings.TrimSpace(shown(f.source.text[from:f.source.lineStart(m.Line+1)], m.Start-from)[0])
}

// Excerpt is the function around the mutant, or else the lines near it, each with its number.
func (f *File) Excerpt(m Mutant) string {
	const near, farthest = 6, 30
	s := f.source
	first, last := m.Line-near, m.LastLine+near
	if around := s.outermostFunction(m.at); around != nil {
		first, last = s.line(int(s.tokens[around.keyword].Start)), s.line(int(s.tokens[around.end].Start))
	}
	var lines []string
	for line := max(first, m.Line-farthest, 1); line <= min(last, m.Line+farthest, s.line(len(s.text)-1)); line++ {
		lines = append(lines, fmt.Sprintf("%d\t%s", line, strings.Join(shown(s.text[s.lineStart(line):s.lineStart(line+1)], 0), "")))
	}
	return strings.Join(lines, "\n")
}

// shown splits text into lines that are fit to print. A very long one is cut, the first around that offset.
func shown(text []byte, offset int) (lines []string) {
	const maxLineLength = 400
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	for line := range bytes.Lines(text) {
		line = bytes.TrimRight(line, "\r\n")
		if skip := offset - maxLineLength/2; len(line) > maxLineLength && skip > 0 {
			line = append([]byte("…"), line[min(skip, len(line)):]...)
		}
		offset = 0
		if len(line) > maxLineLength {
			line = append(line[:maxLineLength:maxLineLength], "…"...)
		}
		lines = append(lines, strings.ToValidUTF8(string(line), "\uFFFD"))
	}
	return lines
}
