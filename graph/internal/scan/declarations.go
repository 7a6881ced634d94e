package scan

import (
	"bytes"

	"probe/graph/internal/facts"
	"probe/graph/lexer"
)

// Each method here starts at a keyword and returns the last token it consumed.

func (s *scanner) namespaceDeclaration(i int) int {
	if s.isName(i + 1) {
		s.enterNamespace(string(s.text(i + 1)))
		return i + 1
	}
	if s.kind(i+1) == '{' {
		s.enterNamespace("")
	}
	return i
}

func (s *scanner) useStatement(i int) int {
	switch {
	case !s.isName(i + 1):
		return i
	case s.inner().members:
		return s.parents(i, facts.Mixed)
	}
	kind, i := s.importKind(i+1, facts.Class)
	for ; s.isName(i); i++ {
		if s.kind(i+1) != '\\' {
			i = s.importOne(i, kind, facts.Empty)
		} else {
			i = s.importGroup(i, kind)
		}
		if s.kind(i) != ',' {
			break
		}
	}
	return i - 1
}

func (s *scanner) importKind(i int, otherwise facts.Kind) (kind facts.Kind, next int) {
	switch {
	case s.is(i, "function"):
		return facts.Function, i + 1
	case s.is(i, "const"):
		return facts.Constant, i + 1
	}
	return otherwise, i
}

// importGroup reads "A\{B, function c}" and returns the token after it.
func (s *scanner) importGroup(i int, kind facts.Kind) int {
	prefix := facts.Add(facts.Empty, importedName(s.text(i))).Byte('\\')
	for i += 3; s.isName(i); {
		itemKind, item := s.importKind(i, kind)
		i = s.importOne(item, itemKind, prefix)
		if s.kind(i) == ',' {
			i++
		}
	}
	if s.kind(i) == '}' {
		i++
	}
	return i
}

// importOne reads "A\B as C" and returns the token after it.
func (s *scanner) importOne(i int, kind facts.Kind, prefix facts.Hash) int {
	name := s.text(i)
	if prefix == facts.Empty {
		name = importedName(name)
	}
	target, alias := facts.Add(prefix, name), lastSegment(name)
	if s.is(i+1, "as") {
		i += 2
		alias = s.text(i)
		s.aliases = append(s.aliases, [2][]byte{alias, lastSegment(name)})
	}
	s.imports = append(s.imports, imported{facts.Add(facts.Empty, alias), target, kind})
	s.out.use(target.Key(kind), facts.Imported)
	return i + 1
}

func importedName(name []byte) []byte { return withoutFacade(bytes.TrimPrefix(name, []byte(`\`))) }

func (s *scanner) typeDeclaration(i int) int {
	s.next.members, s.next.depth = true, len(s.open)
	if s.kind(i+1) != lexer.Ident || s.is(i+1, "extends") || s.is(i+1, "implements") {
		return i
	}
	s.next.named = true
	declared := facts.Type{Name: string(s.text(i + 1)), Interface: s.is(i, "interface")}
	if s.namespace != "" {
		declared.Name = s.namespace + `\` + declared.Name
	}
	if s.is(i+2, "extends") && s.isName(i+3) {
		declared.Parent, _ = s.resolve(facts.Class, s.text(i+3))
		if isProvider(s.shortName(i + 3)) {
			s.file.Flags |= facts.Provider
		}
	}
	s.file.Types = append(s.file.Types, declared)
	s.declare(facts.Class, s.text(i+1))
	return i + 1
}

func isProvider(class []byte) bool {
	return bytes.HasSuffix(class, []byte("ServiceProvider")) || string(class) == "PanelProvider"
}

func (s *scanner) declare(kind facts.Kind, name []byte) {
	s.file.Declares = append(s.file.Declares, facts.Add(s.prefix, name).Key(kind))
}

// parents reads the list of names after extends, implements or a trait's use.
func (s *scanner) parents(i int, how facts.How) int {
	for s.isName(i + 1) {
		s.useName(facts.Class, s.text(i+1), how)
		if s.kind(i+2) != ',' {
			return i + 1
		}
		i += 2
	}
	return i
}

func (s *scanner) functionDeclaration(i int) int {
	name := i + 1
	if s.kind(name) == '&' {
		name++
	}
	if s.kind(name) != lexer.Ident || s.kind(name+1) != '(' {
		return i
	}
	switch text := s.text(name); {
	case !s.inner().members:
		s.declare(facts.Function, text)
		s.next.named, s.next.depth = true, len(s.open)
	case string(text) == "__invoke":
		s.file.Flags |= facts.Invokable
		s.handler(name)
	case bytes.HasPrefix(text, []byte("handle")):
		s.handler(name)
	case string(text) == "subscribe":
		s.file.Flags |= facts.Subscriber
	}
	return name
}

// handler notes the events that Laravel's discovery would give the method.
func (s *scanner) handler(name int) {
	if s.is(name-2, "private") || s.is(name-2, "protected") {
		return
	}
	for i := name + 2; s.isName(i) || s.kind(i) == '|' || s.kind(i) == '?'; i++ {
		if s.isName(i) {
			event, _ := s.resolve(facts.Class, s.text(i))
			s.file.Events = append(s.file.Events, event)
		}
	}
}

func (s *scanner) constantDeclaration(i int) {
	if s.inner().members {
		return
	}
	for s.kind(i+1) == lexer.Ident && s.kind(i+2) == '=' {
		s.declare(facts.Constant, s.text(i+1))
		i = s.until(i+1, ',')
		if s.kind(i) != ',' {
			return
		}
	}
}

// property reads the properties that Laravel gives a meaning to.
func (s *scanner) property(i int) {
	if s.kind(i+1) != '=' {
		return
	}
	switch string(s.text(i)) {
	case "$signature", "$name", "$defaultName", "$aliases":
		s.commandNames(i+2, s.until(i, 0))
	case "$seed":
		if !s.is(i+2, "false") {
			s.defaultSeeder()
		}
	case "$view", "$markdown", "$rootView":
		if s.kind(i+2) == lexer.String {
			s.view(s.content(i + 2))
		}
	}
}

// commandNames takes the first word of each string between two tokens.
func (s *scanner) commandNames(from, to int) {
	for i := from; i < to; i++ {
		if s.kind(i) == lexer.String || s.kind(i) == lexer.Text {
			if word := firstWord(bytes.TrimSpace(s.content(i))); len(word) > 0 {
				s.file.Commands = append(s.file.Commands, facts.KeyOf(facts.Word, word))
			}
			if s.kind(from) != '[' {
				return
			}
		}
	}
}
