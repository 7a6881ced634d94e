// Package outline splits a PHP file into the bodies of its functions, and its shape, which is all the rest but the
// signatures of a class's ordinary methods.
//
// While the shape, the signatures and the bodies that a process entered keep their hashes, and the file still compiles, the
// process behaves the same, unless it can see the file's text or its line numbers. So no hash covers comments,
// white space or unused imports. The package is pure, and accepts any input.
package outline

import (
	"bytes"
	"slices"
	"strconv"

	"probe/graph/lexer"
	"probe/internal/project/tree"
)

// Outline is one content of a file. It does not change.
type Outline struct {
	Shape Part
	// Bodies are in the order in which they start.
	Bodies []Body
	// Methods are the ordinary ones of a file's only class, in order. The shape leaves them out.
	Methods []Method
}

// Part is the shape, or a body without the bodies inside it.
type Part struct {
	Hash tree.Hash
	// SeesLines means that its code may learn the line on which other code stands.
	SeesLines bool
	// words is its names and strings, in lower case.
	words []byte
}

// Names reports whether its code has the word, which must be in lower case.
func (p Part) Names(word string) bool { return HasWord(p.words, word) }

// HasWord reports whether the text has the word, with no letter, digit or underscore beside it.
func HasWord(text []byte, word string) bool {
	for at := 0; ; at++ {
		next := bytes.Index(text[at:], []byte(word))
		if next < 0 {
			return false
		}
		at += next
		end := at + len(word)
		if (at == 0 || !lexer.IsNamePart(text[at-1])) && (end == len(text) || !lexer.IsNamePart(text[end])) {
			return true
		}
	}
}

// Body is the code that runs when a method, a function or a closure is called.
type Body struct {
	Part
	// Name is unique in the file, as in Cart::total. What lies inside a body has that body's name and a number, as in Cart::total#1.
	Name string
	// Start is the offset just after its "{" or "=>", and End that just after its last token.
	Start, End int
}

// Of outlines a file.
func Of(text []byte) *Outline {
	src := read(text)
	w := walker{source: src, spans: src.spans(), outline: &Outline{}, taken: map[string]bool{}}
	first := w.readHeader()
	w.ordinary = w.ordinaryMethods(first)
	w.outline.Shape = w.walk(&scope{}, first, len(src.tokens))
	return w.outline
}

// Find returns the body with that name.
func (o *Outline) Find(name string) (Body, bool) {
	for _, body := range o.Bodies {
		if body.Name == name {
			return body, true
		}
	}
	return Body{}, false
}

// lineReaders has the functions and methods that tell on which line code stands.
var lineReaders = []string{"getline", "gettrace", "gettraceasstring", "getstartline", "getendline", "debug_backtrace", "debug_print_backtrace"}

// SeesLines is Part.SeesLines for a whole script or view.
func SeesLines(text []byte) bool {
	if !namesLineReader(text) {
		return false
	}
	src := read(text)
	return slices.ContainsFunc(src.tokens, func(token lexer.Token) bool { return namesLineReader(text[token.Start:token.End]) })
}

func namesLineReader(text []byte) bool {
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && lexer.IsNamePart(text[end]) {
			end++
		}
		if isAnyOf(text[start:end], lineReaders...) {
			return true
		}
		start = end
	}
	return false
}

// walker hashes the parts of one file.
type walker struct {
	source
	// spans has each body, under the position of the token that opens it.
	spans map[int]span
	// ordinary has the position of each ordinary method's "{", under that of its first token.
	ordinary map[int]int
	// header is the namespace and the declares. imports has the targets of each alias, which is in lower case.
	header  []string
	imports map[string][]string
	outline *Outline
	taken   map[string]bool
}

// scope is a part that is being read.
type scope struct {
	// name is empty for the shape.
	name   string
	nested int
	// class is the one that the shape declares, up to the token at classEnd.
	class    string
	classEnd int
	// visible is what can be learned of a body without entering it. It counts for the enclosing part.
	visible visible
}

// walk reads the tokens from first up to end.
func (w *walker) walk(in *scope, first, end int) (part Part) {
	digest := tree.NewDigest()
	if in.name == "" {
		digest.Add(w.header...)
	}
	for at := first; at < end; at++ {
		if open, isMethod := w.ordinary[at]; isMethod {
			w.walkMethod(in, at, open)
			at = w.spans[open].end - 1
			continue
		}
		if w.is(at, lexer.Ident, lexer.String, lexer.Text, lexer.HTML) {
			part.words = append(append(part.words, ' '), w.text(at)...)
		}
		digest.Add(string(w.text(at)))
		digest.Add(w.meaning(at)...)
		part.SeesLines = part.SeesLines || namesLineReader(w.text(at))
		in.visible.note(w.source, at)
		if in.name == "" && w.declaresClass(at) {
			in.class, in.classEnd = string(w.text(at+1)), w.classEnd(at)
		}
		if body, opens := w.spans[at]; opens {
			digest.Add(w.walkBody(in, at, body)...)
			at = body.end - 1
		}
	}
	part.Hash, part.words = digest.Sum(), bytes.ToLower(part.words)
	return part
}

// walkBody adds a body to the outline, and returns what stands for it in the enclosing part.
func (w *walker) walkBody(parent *scope, open int, body span) []string {
	inner, place := &scope{name: w.nameOf(parent, open, body)}, len(w.outline.Bodies)
	w.outline.Bodies = append(w.outline.Bodies, Body{Name: inner.name, Start: int(w.tokens[open].End), End: int(w.tokens[body.end-1].End)})
	part := w.walk(inner, open+1, body.end)
	w.outline.Bodies[place].Part = part
	return inner.visible.words(w.source, open, body)
}

func (w *walker) nameOf(parent *scope, open int, body span) string {
	name := body.name
	if open < parent.classEnd && name != "" {
		name = parent.class + "::" + name
	}
	if parent.name != "" || name == "" || w.taken[name] {
		parent.nested++
		name = parent.name + "#" + strconv.Itoa(parent.nested)
	}
	w.taken[name] = true
	return name
}

// meaning is what a token stands for besides its text: the targets of an imported name, or its own line.
func (w *walker) meaning(at int) []string {
	if !w.is(at, lexer.Ident, lexer.Qualified) || w.isMember(at) || w.isWord(at-1, "function") {
		return nil
	}
	// Since PHP 8.4, a closure's name has its line.
	if w.isWord(at, "__line__") || (w.isWord(at, "__function__", "__method__") && w.inClosure(at)) {
		return []string{strconv.Itoa(lineAt(w.bytes, int(w.tokens[at].Start))), w.closureLines(at)}
	}
	alias, _, _ := bytes.Cut(w.text(at), []byte(`\`))
	targets := w.imports[string(bytes.ToLower(alias))]
	if w.repeatsOnce(at) {
		return append([]string{"same line"}, targets...)
	}
	return targets
}

// repeatsOnce reports whether the token calls Laravel's once() after another call on its line. Those share one result.
func (w *walker) repeatsOnce(at int) bool {
	isOnce := func(at int) bool { return isAnyOf(w.text(at), "once", `\once`) && !w.isMember(at) && w.is(at+1, '(') }
	if !isOnce(at) {
		return false
	}
	for before := at - 1; before >= 0; before-- {
		if isOnce(before) {
			return !bytes.ContainsAny(w.bytes[w.tokens[before].Start:w.tokens[at].Start], "\r\n")
		}
	}
	return false
}

func (w *walker) inClosure(at int) bool { return w.closureLines(at) != "" }

// closureLines lists the line of each closure that encloses the token.
func (w *walker) closureLines(at int) (lines string) {
	for open := range at {
		if body, opens := w.spans[open]; opens && body.name == "" && at < body.end {
			lines += strconv.Itoa(lineAt(w.bytes, int(w.tokens[body.keyword].Start))) + " "
		}
	}
	return lines
}

// lineAt counts line breaks as PHP does.
func lineAt(text []byte, offset int) int {
	before := text[:offset]
	return 1 + bytes.Count(before, []byte("\n")) + bytes.Count(before, []byte("\r")) - bytes.Count(before, []byte("\r\n"))
}
