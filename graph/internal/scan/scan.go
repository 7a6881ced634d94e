// Package scan reads the facts of one PHP, Blade or .phpt file.
//
// It does not parse. One pass over the tokens, with a stack of open brackets,
// resolves every name that could be a class, function or constant and every
// string that could name something. A spare fact costs a spare test, and a
// missing one a false green, so doubt always adds the fact.
package scan

import (
	"bytes"
	"slices"
	"strings"

	"probe/graph/internal/facts"
	"probe/graph/lexer"
)

// bracket is an open "(", "[" or "{".
type bracket struct {
	call    call  // what the arguments inside are for
	start   int32 // the token that opened it
	arg     int32 // the argument being read
	list    bool  // an array, whose commas do not end an argument
	members bool  // the body of a class
	named   bool  // inside a named class or function
}

type scanner struct {
	path string
	file facts.File
	names

	src    []byte
	tokens []lexer.Token
	open   []bracket // never empty: the first stands for the file
	next   pending

	body, top collector
	wiring    []*wiring
	owners    []*collector // for each token, the wiring it belongs to; nil without wiring
	out       *collector   // where the current token's facts go

	joined    map[int]bool // strings already read as a later part of a concatenation
	templates []template
	buffer    []byte
}

// pending is what the tokens so far say about a bracket that is yet to open.
type pending struct {
	call           call
	members, named bool
	depth          int // where the "{" that members and named describe will open
}

// File scans src, which path says how to read.
func File(path string, src []byte) facts.File {
	s := &scanner{path: path, open: make([]bracket, 1, 16)}
	s.open[0].start = -1
	s.imports = make([]imported, 0, 8)
	s.enterNamespace("")
	s.out = &s.top
	switch {
	case strings.HasSuffix(path, ".blade.php"):
		s.blade(src)
	case strings.HasSuffix(path, ".phpt"):
		s.phpt(src)
	default:
		s.php(src)
		if s.isInert() {
			s.file.Flags |= facts.Inert
		}
	}
	s.inlineTemplates()
	return s.finish()
}

func (s *scanner) php(src []byte) {
	// Comments make size a poor guide to the number of tokens; calls and quotes are a good one.
	estimate := 9*bytes.Count(src, []byte("(")) + 2*bytes.Count(src, []byte("'")) + 32
	s.tokens = slices.Grow(s.tokens[:0], min(estimate, len(src)))
	s.lex(src, 0)
	s.findWiring()
	s.walk(nil)
	s.annotations()
}

// phpt scans each section on its own, as each is a script. What they declare
// lives in a process of its own, out of other files' sight.
func (s *scanner) phpt(src []byte) {
	for section := range bytes.SplitSeq(src, []byte("--\n<?")) {
		s.enterNamespace("")
		s.php(append([]byte("<?"), section...))
	}
	s.file.Types, s.file.Declares = nil, nil
}

func (s *scanner) lex(src []byte, mode lexer.Mode) {
	s.src, s.tokens = src, lexer.Append(s.tokens[:0], src, mode)
	s.open, s.next, s.owners, s.joined = s.open[:1], pending{}, nil, nil
}

func (s *scanner) inner() *bracket { return &s.open[len(s.open)-1] }

// walk reads the tokens. If into is not nil, it takes all of their facts.
func (s *scanner) walk(into *collector) {
	for i := 0; i < len(s.tokens); i++ {
		switch kind := s.tokens[i].Kind; kind {
		case lexer.Ident, lexer.Qualified:
			s.direct(i, into)
			i = s.name(i)
		case lexer.String, lexer.Text, '"', lexer.HeredocStart:
			s.direct(i, into)
			s.literal(i)
		case lexer.Variable:
			if s.inner().members {
				s.direct(i, into)
				s.property(i)
			}
		case '(', '[', '{', lexer.Attribute, lexer.Interpolation:
			s.push(i, kind)
		case ')', ']', '}':
			if n := len(s.open) - 1; n > 0 {
				s.open = s.open[:n]
			}
		case ',':
			if b := s.inner(); !b.list {
				b.arg++
			}
		case ';':
			s.next = pending{}
		}
	}
}

// direct chooses where the facts of token i go.
func (s *scanner) direct(i int, into *collector) {
	switch {
	case into != nil:
		s.out = into
	case s.owners != nil && s.owners[i] != nil:
		s.out = s.owners[i]
	case s.inner().named || s.next.named:
		s.out = &s.body
	default:
		s.out = &s.top
	}
}

func (s *scanner) push(i int, kind lexer.Kind) {
	outer := s.inner()
	b := bracket{start: int32(i), named: outer.named}
	switch kind {
	case '(':
		b.call, s.next.call = s.next.call, otherCall
	case '[':
		b.call, b.arg, b.list = outer.call, outer.arg, true
	case '{':
		if s.next.depth == len(s.open) {
			b.members, b.named = s.next.members, b.named || s.next.named
			s.next = pending{}
		}
	}
	s.open = append(s.open, b)
}

func (s *scanner) finish() facts.File {
	s.file.Body, s.file.Top = s.body.code(s.file.Flags), s.top.code(s.file.Flags)
	for _, w := range s.wiring {
		s.file.Wiring = append(s.file.Wiring, w.finish(s.file.Flags))
	}
	return s.file
}
