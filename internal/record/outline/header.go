package outline

import (
	"bytes"
	"strings"

	"probe/graph/lexer"
)

// readHeader takes in the declares, the namespace and the imports with which a file starts, and returns the
// position after them. An import that comes later is part of the shape, like any statement.
func (w *walker) readHeader() int {
	w.imports = map[string][]string{}
	if !w.is(0, lexer.OpenTag) || bytes.HasPrefix(w.text(0), []byte("<?=")) {
		return 0
	}
	at := 1
	for {
		end := w.find(at, ';', lexer.CloseTag)
		isDeclare := w.isWord(at, "declare") && w.next(at+1) == end
		isNamespace := w.isWord(at, "namespace") && at+2 == end && len(w.imports) == 0
		switch {
		case !w.is(end, ';'):
			return at
		case isDeclare || isNamespace:
			w.header = append(w.header, w.words(at, end)...)
		case w.isWord(at, "use"):
			w.readImports(at+1, end)
		default:
			return at
		}
		at = end + 1
	}
}

// readImports takes in one statement. Each alias stands for the words of its own clause, and of those that the clauses share.
func (w *walker) readImports(first, end int) {
	clauses := first
	if group := w.find(first, '{', ';'); group < end {
		clauses, end = group+1, end-1
	} else if w.isWord(first, "function", "const") {
		clauses++
	}
	shared := strings.Join(w.words(first, clauses), " ")
	for at := clauses; at < end; {
		last := min(w.find(at, ',', '}', ';'), end) - 1
		name := w.text(last)
		alias := string(bytes.ToLower(name[bytes.LastIndexByte(name, '\\')+1:]))
		w.imports[alias] = append(w.imports[alias], shared+" "+strings.Join(w.words(at, last+1), " "))
		at = last + 2
	}
}
