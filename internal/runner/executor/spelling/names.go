package spelling

import (
	"maps"
	"slices"
	"strings"
	"unicode"
)

// Names is what a script, a view or data shows of the names that it gives to classes. It is worth keeping while the file is unchanged.
type Names struct {
	whole []wholeName
	// stems are the beginnings of names that it may compute, in lower case: the `acme\` of 'Acme\\'.$driver.
	stems   []string
	unknown bool
}

type wholeName struct{ written, lower string }

// Unknown stands for code that cannot be read, which may name anything.
func Unknown() Names { return Names{unknown: true} }

// In reads the names in PHP or Blade. It does not tell code from comments, so it may find too many.
func In(text string) Names {
	r := newReader()
	r.joins = strings.Contains(text, `'\\`) || strings.Contains(text, `"\\`) || strings.Contains(text, `}\\`)
	for w := range wordsOf(text) {
		r.read(w)
	}
	return r.names()
}

func newReader() reader {
	return reader{imports: map[string]string{}, whole: map[string]bool{}, stems: map[string]bool{}}
}

func (r reader) names() Names {
	names := Names{stems: slices.Collect(maps.Keys(r.stems))}
	for name := range r.whole {
		// A part of the text would keep all of it in memory.
		name = strings.Clone(name)
		names.whole = append(names.whole, wholeName{written: name, lower: strings.ToLower(name)})
	}
	return names
}

// reader gathers the names of one text.
type reader struct {
	// imports has each imported name, under its alias in lower case.
	imports      map[string]string
	whole, stems map[string]bool
	// joins means that some string or part of one begins with a backslash, with which the code could join words into a name.
	joins bool
}

func (r reader) read(w word) {
	isQualified := strings.Contains(w.name, `\`)
	isStatic := strings.HasPrefix(w.after, "::")
	switch {
	case w.name == "use":
		r.readImports(w.after)
	case w.isQuoted:
		r.readString(w)
	case isQualified:
		r.whole[w.name], r.whole[r.resolved(w.name)] = true, true
	case isStatic || precedesClass(w.previous):
		r.whole[w.name] = true
	}
	if rest, isName := strings.CutPrefix(w.after, "::class"); isName {
		if changesCase(w.previous) {
			r.whole[strings.ToLower(r.resolved(w.name))] = true
		}
		if isContinued(rest) {
			r.addStem(r.resolved(w.name))
		}
	}
}

// readString takes the word with which a string begins.
func (r reader) readString(w word) {
	isQualified := strings.Contains(w.name, `\`)
	isClosed := startsWithAny(w.after, `'"`)
	isOpen := startsWithAny(w.after, "${%") || (isClosed && isContinued(w.after[1:]))
	if isQualified || isClosed || strings.HasPrefix(w.after, "::") {
		r.whole[w.name] = true
	}
	switch {
	case strings.HasSuffix(w.name, `\`), isOpen && (isQualified || strings.HasSuffix(w.name, "_")):
		r.addStem(w.name)
	// A word in lower case is far more often a key than a namespace.
	case isClosed && (isQualified || (r.joins && unicode.IsUpper(rune(w.name[0])))):
		r.addStem(w.name + `\`)
	}
}

// readImports takes the text after a `use`, as in `A\B as C, D;` or `A\{B, C};`.
func (r reader) readImports(text string) {
	statement := text[:max(0, strings.IndexAny(text, ";("))]
	prefix, members, isGroup := strings.Cut(statement, `\{`)
	if isGroup {
		prefix = strings.TrimSpace(prefix) + `\`
	} else {
		prefix, members = "", statement
	}
	for member := range strings.SplitSeq(strings.TrimRight(members, "} \t\r\n"), ",") {
		words := strings.Fields(member)
		if len(words) != 1 && (len(words) != 3 || !strings.EqualFold(words[1], "as")) {
			continue
		}
		name, last := strings.TrimPrefix(prefix+words[0], `\`), words[len(words)-1]
		alias := strings.ToLower(last[strings.LastIndexByte(last, '\\')+1:])
		r.whole[name] = true
		// A later `use` of the same word is that of a trait.
		if r.imports[alias] == "" {
			r.imports[alias] = name
		}
	}
}

// resolved puts the import, if there is one, in the place of a name's first part.
func (r reader) resolved(name string) string {
	first, _, _ := strings.Cut(name, `\`)
	if imported := r.imports[strings.ToLower(first)]; imported != "" {
		return imported + name[len(first):]
	}
	return name
}

func (r reader) addStem(stem string) { r.stems[strings.Clone(strings.ToLower(stem))] = true }

func precedesClass(word string) bool {
	return word == "use" || word == "new" || word == "extends" || word == "implements"
}

func changesCase(function string) bool {
	return slices.Contains([]string{"strtolower", "strtoupper", "lcfirst", "ucwords", "lower", "upper"}, strings.TrimPrefix(function, "mb_"))
}

// isContinued reports whether the code after a value adds to it what could be more of a name. The `.':api'` of a middleware is not.
func isContinued(code string) bool {
	added, isJoined := strings.CutPrefix(strings.TrimLeft(code, " \t\r\n"), ".")
	added = strings.TrimLeft(added, " \t\r\n")
	if startsWithAny(added, `'"`) {
		return isJoined && len(added) > 1 && (isNameByte(added[1]) || startsWithAny(added[1:], "${"))
	}
	return isJoined
}

func startsWithAny(text, characters string) bool {
	return text != "" && strings.IndexByte(characters, text[0]) >= 0
}
