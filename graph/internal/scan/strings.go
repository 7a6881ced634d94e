package scan

import (
	"bytes"
	"strings"

	"probe/graph/internal/facts"
	"probe/graph/lexer"
)

// content returns the text of a String or Text token, without quotes and with
// doubled backslashes made single.
func (s *scanner) content(i int) []byte {
	text := s.text(i)
	if s.kind(i) == lexer.String {
		if text[0]|0x20 == 'b' {
			text = text[1:]
		}
		text = text[1 : len(text)-1]
	}
	if bytes.IndexByte(text, '\\') >= 0 {
		return bytes.ReplaceAll(text, []byte(`\\`), []byte(`\`))
	}
	return text
}

// literal reads a string, or the start or a part of an interpolated one.
func (s *scanner) literal(i int) {
	kind, meaning := s.tokens[i].Kind, s.meaning(i)
	var text []byte
	if kind == lexer.String || kind == lexer.Text {
		text = s.content(i)
		s.classesIn(text)
	}
	switch {
	case kind == lexer.Text:
	case kind == lexer.HeredocStart:
		s.inlineTemplate(s.src[s.tokens[i].End:s.tokens[s.stringEnd(i)].Start], meaning)
	case s.joined[i]:
	case kind == '"' || s.kind(i+1) == '.' || s.kind(i-1) == '.' || s.kind(i-1) == lexer.ConcatAssign:
		s.computed(s.concatenation(i), meaning)
	case len(text) > 0:
		s.plain(text, meaning)
	}
}

// meaning returns what the call around the string at i makes of it.
func (s *scanner) meaning(i int) call {
	if s.kind(i-1) == ':' && (s.kind(i-3) == '(' || s.kind(i-3) == ',') {
		switch string(s.text(i - 2)) {
		case "view", "markdown", "text", "html":
			return viewCall
		case "uri":
			return requestCall
		}
	}
	switch b := s.inner(); {
	case b.call == secondViewCall && b.arg == 1, b.call == eachCall && (b.arg == 0 || b.arg == 3):
		return viewCall
	case b.call == methodCall && b.arg == 1:
		return requestCall
	case b.arg == 0, b.call == callbackCall:
		return b.call
	}
	return otherCall
}

// plain reads a string whose whole text is known.
func (s *scanner) plain(text []byte, meaning call) {
	switch meaning {
	case keyCall:
		return
	case routeCall:
		s.out.use(facts.KeyOf(facts.RouteName, text), facts.Mentioned)
		return
	case livewireCall:
		s.livewire(string(text))
	case callbackCall:
		s.out.use(facts.KeyOf(facts.Function, text), facts.Called)
		s.out.use(facts.KeyOf(facts.Constant, text), facts.Called)
	case viewCall, composerCall:
		if i := bytes.IndexByte(text, '*'); i >= 0 {
			s.namePrefix(text[:i], viewCall)
		} else {
			s.view(text)
		}
		return
	}
	word := firstWord(text)
	if len(word) < len(text) {
		if bytes.IndexByte(text, '%') >= 0 && bytes.IndexByte(text, ' ') < 0 {
			s.computed(formatHoles(text), meaning)
			return
		}
		s.sentence(text, word, meaning)
	}
	if len(word) > 0 && (len(word) == len(text) || text[len(word)] == ' ') {
		s.word(word)
	}
	s.uri(text, meaning)
}

// firstWord returns the start of text that could be a view, route or command name.
func firstWord(text []byte) []byte {
	for i, c := range text {
		if !lexer.IsNamePart(c) && c != '.' && c != '-' && c != ':' && c != '/' {
			return text[:i]
		}
	}
	return text
}

func (s *scanner) word(word []byte) {
	how, hash := facts.Vague, facts.Empty
	for _, c := range word {
		if c == '.' || c == ':' {
			how = facts.Mentioned
		}
		hash = hash.Byte(c)
	}
	s.out.use(hash.Key(facts.Word), how)
	switch {
	case word[0]-'A' < 26:
		class, _, _ := bytes.Cut(word, []byte("::"))
		s.out.use(facts.KeyOf(facts.Class, class), facts.Mentioned)
	case string(word) == "--seed" || string(word) == "db:seed":
		s.defaultSeeder()
	case how == facts.Vague:
	case bytes.HasSuffix(word, []byte(".php")):
		s.usePath(string(word), facts.Mentioned)
	case bytes.Contains(word, []byte("::")):
		for _, name := range spellings(string(word)) {
			s.out.use(facts.KeyOf(facts.Word, name), facts.Mentioned)
		}
	}
}

// sentence reads a string that is more than one word: a command line, a data
// set's name or a template.
func (s *scanner) sentence(text, first []byte, meaning call) {
	const maxNameLength = 80
	if len(text) <= maxNameLength {
		s.out.use(facts.KeyOf(facts.Word, text), facts.Vague)
	}
	if bytes.IndexByte(first, ':') >= 0 || string(first) == "migrate" {
		for option := range bytes.FieldsSeq(text[len(first):]) {
			if word := firstWord(option[bytes.IndexByte(option, '=')+1:]); len(word) > 0 {
				s.word(word)
			}
		}
	}
	s.inlineTemplate(text, meaning)
}

// view notes a string that is surely a view's name.
func (s *scanner) view(name []byte) {
	for _, spelling := range spellings(strings.ReplaceAll(string(name), "/", ".")) {
		s.out.use(facts.KeyOf(facts.Word, spelling), facts.Loaded)
	}
}

// spellings returns the names that a view or component may be known by. A
// namespace is either a folder of the app's views, or a package's own views.
func spellings(name string) []string {
	if namespace, rest, ok := strings.Cut(name, "::"); ok {
		return []string{namespace + "." + rest, "::" + rest}
	}
	return []string{name}
}

// classesIn finds qualified names anywhere in a string, as in "App\Job@handle".
// A name that stops at a backslash or a hole stands for all below it.
func (s *scanner) classesIn(text []byte) {
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return
		}
		start, end := i, i
		for start > 0 && lexer.IsNamePart(text[start-1]) {
			start--
		}
		for end < len(text) && (lexer.IsNamePart(text[end]) || text[end] == '\\') {
			end++
		}
		name, rest := bytes.TrimLeft(text[start:end], `\`), text[end:]
		switch {
		case len(name) < 2:
		case name[len(name)-1] == '\\' || len(rest) > 0 && (rest[0] == '%' || rest[0] <= facts.WideHole):
			if last := bytes.LastIndexByte(name, '\\'); last > 0 {
				s.out.use(facts.KeyOf(facts.Namespace, name[:last]), facts.Mentioned)
			}
		default:
			hash := facts.Add(facts.Empty, name)
			for _, kind := range []facts.Kind{facts.Class, facts.Function, facts.Constant, facts.Namespace} {
				s.out.use(hash.Key(kind), facts.Mentioned)
			}
		}
		text = rest
	}
}

// uri keeps text if it may be the path of a request.
func (s *scanner) uri(text []byte, meaning call) {
	if meaning != requestCall && bytes.IndexByte(text, '/') < 0 {
		return
	}
	if i := bytes.IndexAny(text, "?#"); i >= 0 {
		text = text[:i]
	}
	const maxPathLength = 300
	if len(text) > maxPathLength || meaning != requestCall && !mayBePath(text) {
		return
	}
	if _, rest, ok := bytes.Cut(text, []byte("://")); ok {
		_, text, _ = bytes.Cut(rest, []byte("/"))
	}
	if len(text) == 1 && text[0] == facts.WideHole {
		return // only a query string was added to a URI from elsewhere
	}
	s.out.uris = append(s.out.uris, string(text))
}

func mayBePath(text []byte) bool {
	first, _, ok := bytes.Cut(text, []byte("/"))
	return ok && !bytes.ContainsAny(first, " <") && !bytes.ContainsAny(text, "\n\\^*")
}
