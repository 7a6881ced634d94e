package mutant

import (
	"slices"
	"strings"

	"probe/graph/lexer"
)

// declarations has a file's classes, functions and blocks, each under its opening bracket.
type declarations struct {
	classes map[int]string
	// functions has each under its parameters and under its body.
	functions map[int]*function
	// blocks numbers the bodies of functions and of control structures, from 1.
	blocks   map[int]int
	declared []string
}

const modifiers = "public protected private readonly var const final abstract"

// function is also a property's hook.
type function struct {
	// name is empty for a closure.
	name string
	// returns is the return type in lower case, or empty.
	returns      string
	keyword, end int
}

func (s *source) findDeclarations() {
	s.declarations = declarations{classes: map[int]string{}, functions: map[int]*function{}, blocks: map[int]int{}}
	// A goto can enter a block without passing its start.
	jumps := slices.ContainsFunc(s.tokens, func(t token) bool { return t.word == "goto" })
	for i, t := range s.tokens {
		switch {
		case t.is("function fn"):
			s.function(i)
		case t.is("get set") && s.isHook(i):
			s.hook(i)
		case t.is("class interface trait") || (t.is("enum") && s.at(i+1).Kind == lexer.Ident):
			s.class(i)
		case t.is("catch declare") && s.at(i+1).is("("):
			s.mask(i+1, s.next(i+1))
		case t.is(modifiers) || t.Kind == lexer.Phrase || (t.is("static") && s.at(i-1).is("; { }")):
			s.member(i)
		case t.is("{") && !jumps && (s.functions[i] != nil || s.head(i).is(controls+" else do try finally") && !s.head(i).is("switch")):
			s.blocks[i] = len(s.blocks) + 1
		}
	}
}

func (s *source) mask(from, to int) {
	for i := from; i < min(to, len(s.tokens)); i++ {
		s.tokens[i].inert = true
	}
}

func (s *source) function(keyword int) {
	f, open := &function{keyword: keyword}, keyword+1
	if s.at(open).is("&") {
		open++
	}
	if s.at(open).Kind == lexer.Ident {
		f.name, open = s.at(open).text, open+1
	}
	if !s.at(open).is("(") {
		return
	}
	s.mask(keyword, open)
	for start := open + 1; start < s.at(open).mate; start = s.find(start, ",") + 1 {
		s.mask(start, s.find(start, ", = {"))
	}
	body := s.find(s.next(open), "{ ; =>")
	s.mask(s.next(open), body)
	if colon := s.find(s.next(open), ": { ; =>"); colon+1 < body {
		f.returns = strings.ToLower(strings.Join(strings.Fields(s.between(colon+1, body-1)), ""))
	}
	s.functions[open], f.end = f, s.at(open).mate
	if s.at(body).is("{") {
		s.functions[body], f.end = f, s.at(body).mate
	}
}

// isHook reports whether a name starts an item in the braces after a property, which may be a constructor's parameter.
func (s *source) isHook(name int) bool {
	list := s.at(name).parent
	owner := s.at(list).parent
	_, inClass := s.classes[owner]
	return s.at(list).is("{") && s.functions[list] == nil && (inClass || (s.at(owner).is("(") && s.functions[owner] != nil)) &&
		s.at(name-1).is("{ } ; & final") && s.at(name+1).is("( { =>")
}

func (s *source) hook(name int) {
	property := s.at(name).parent
	for property > 0 && s.at(property).Kind != lexer.Variable {
		property--
	}
	f, body := &function{name: s.at(property).text + "::" + s.at(name).word, keyword: name}, name+1
	for i := property - 1; i > s.at(property).parent && !s.at(i).is(modifiers+" , ; }") && s.at(i).Kind != lexer.Phrase; i-- {
		f.returns = strings.ToLower(s.at(i).text) + f.returns
	}
	if s.at(body).is("(") {
		body = s.next(body)
		s.mask(name, body)
	}
	if s.at(body).is("{") {
		s.functions[body], f.end = f, s.at(body).mate
	}
}

func (s *source) class(keyword int) {
	name := "class"
	if next := s.at(keyword + 1); next.Kind == lexer.Ident && !next.is("extends implements") {
		name, s.declared = next.text, append(s.declared, next.text)
	}
	if body := s.find(keyword, "{ ;"); s.at(body).is("{") {
		s.classes[body] = name
	}
}

// member masks the type of the property or constant that a modifier leads to.
func (s *source) member(modifier int) {
	end := modifier + 1
	for t := s.at(end); (t.Kind == lexer.Ident && !t.is("function fn class")) || t.Kind == lexer.Qualified || t.is("? | & ( )"); t = s.at(end) {
		end++
	}
	if _, inClass := s.classes[s.at(modifier).parent]; inClass {
		s.mask(modifier, end)
	}
}

// head is the keyword before a bracket, or before the parentheses in front of it.
func (s *source) head(open int) token {
	if s.at(open - 1).is(")") {
		return s.at(s.previous(open - 1))
	}
	return s.at(open - 1)
}

func (s *source) scope(i int) string {
	var names []string
	for open := s.at(i).parent; open >= 0; open = s.at(open).parent {
		if class, ok := s.classes[open]; ok {
			names = append(names, class)
		} else if f := s.functions[open]; f != nil && f.name != "" {
			names = append(names, f.name)
		}
	}
	slices.Reverse(names)
	return strings.Join(names, "::")
}

func (s *source) block(i int) int {
	for open := s.at(i).parent; open >= 0; open = s.at(open).parent {
		// A class, and the defaults of its members, can outlast the test that declared it.
		if _, isClass := s.classes[open]; isClass || s.blocks[open] > 0 {
			return s.blocks[open]
		}
	}
	return 0
}

func (s *source) method(i int) (block int) {
	if s.block(i) == 0 {
		return 0
	}
	for open := s.at(i).parent; open >= 0; open = s.at(open).parent {
		if s.functions[open] != nil && s.blocks[open] > 0 {
			block = s.blocks[open]
		}
	}
	return block
}

// innermostFunction is nil outside any.
func (s *source) innermostFunction(i int) *function {
	open := s.at(i).parent
	for open >= 0 && s.functions[open] == nil {
		open = s.at(open).parent
	}
	return s.functions[open]
}

func (s *source) outermostFunction(i int) (outermost *function) {
	for f := s.innermostFunction(i); f != nil; f = s.innermostFunction(f.keyword) {
		outermost = f
	}
	return outermost
}
