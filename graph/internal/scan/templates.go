package scan

import (
	"bytes"
	"strings"

	"probe/graph/blade"
	"probe/graph/internal/facts"
	"probe/graph/lexer"
)

// template is Blade inside a PHP string, read once the PHP around it is done.
type template struct {
	src []byte
	out *collector
}

func (s *scanner) inlineTemplate(text []byte, meaning call) {
	if meaning == templateCall || bytes.Contains(text, []byte("<x-")) ||
		bytes.Contains(text, []byte("<livewire:")) || bytes.Contains(text, []byte("@include")) {
		s.templates = append(s.templates, template{text, s.out})
	}
}

// inlineTemplates reads the templates found so far, but not those within them.
func (s *scanner) inlineTemplates() {
	for _, t := range s.templates {
		s.enterNamespace("")
		s.out = t.out
		s.blade(t.src)
	}
}

func (s *scanner) blade(src []byte) {
	out := s.out
	for _, chunk := range blade.Split(src) {
		switch chunk.Kind {
		case blade.Component:
			s.component(string(chunk.Name))
		case blade.Livewire:
			s.livewire(string(chunk.Name))
		case blade.Directive:
			s.directive(chunk)
		case blade.Code:
			s.lex(chunk.Code, lexer.Code)
		}
		if len(chunk.Code) > 0 {
			s.walk(out)
		}
	}
}

// directive prepares the walk over a directive's arguments.
func (s *scanner) directive(chunk blade.Chunk) {
	s.out.use(directiveKey(chunk.Name), facts.Called)
	s.lex(chunk.Code, lexer.Code)
	var buffer lowered
	switch string(buffer.of(chunk.Name)) {
	case "extends", "extendsfirst", "include", "includeif", "includefirst", "includeisolated", "component", "componentfirst":
		s.viewCall(0)
	case "includewhen", "includeunless":
		s.viewCall(s.until(1, ','))
		s.next.call = secondViewCall
	case "each":
		s.viewCall(0)
		s.next.call = eachCall
	case "livewire":
		s.next.call = livewireCall
	case "lang", "choice", "section", "yield", "push", "stack", "error":
		s.next.call = keyCall
	case "use":
		s.lex(blade.UseStatement(chunk.Code), lexer.Code)
	}
}

// directiveKey gives "@name", "@elsename" and "@unlessname" one key, as
// Blade::if defines them together.
func directiveKey(name []byte) facts.Key {
	name = bytes.TrimPrefix(bytes.TrimPrefix(name, []byte("else")), []byte("unless"))
	return facts.Add(facts.Empty.Byte('@'), name).Key(facts.Word)
}

func (s *scanner) component(tag string) {
	if tag == "dynamic-component" {
		s.out.use(facts.AnyView, facts.Mentioned)
		return
	}
	for _, name := range spellings(tag) {
		s.out.use(facts.ComponentKey(name), facts.Loaded)
	}
	if strings.Contains(tag, "::") {
		s.view([]byte(tag))
	}
}

func (s *scanner) livewire(name string) {
	s.out.use(facts.ComponentKey("livewire:"+name), facts.Loaded)
}
