package spelling

import (
	"slices"
	"strings"

	"probe/graph/lexer"
)

// comparing has the functions and methods that only search for a string, in lower case.
const comparing = `str_starts_with str_ends_with str_contains strpos stripos strrpos strncmp strncasecmp substr_compare strlen in_array
	function_exists startswith endswith contains after addclassnameprefix`

// InPackage reads the names in a package's script. It is more exact than In, since packages are full of namespaces that
// they only compare or mention in comments, and each would cost all the classes in it.
func InPackage(text []byte) Names {
	s := script{reader: newReader(), text: string(text), tokens: lexer.Append(make([]lexer.Token, 0, len(text)/8), text, 0)}
	for at := 0; at < len(s.tokens); {
		at = s.readAt(at)
	}
	return s.names()
}

// script gathers the names of one package's script.
type script struct {
	reader
	text      string
	tokens    []lexer.Token
	namespace string
	// calls has the token before each parenthesis that is open.
	calls []string
}

func (s *script) kind(at int) lexer.Kind {
	if at < 0 || at >= len(s.tokens) {
		return lexer.Invalid
	}
	return s.tokens[at].Kind
}

func (s *script) token(at int) string {
	if at < 0 || at >= len(s.tokens) {
		return ""
	}
	return s.text[s.tokens[at].Start:s.tokens[at].End]
}

// readAt takes what begins with that token, and returns the place of the next.
func (s *script) readAt(at int) int {
	switch kind, token := s.kind(at), s.token(at); {
	case kind == '(':
		s.calls = append(s.calls, s.token(at-1))
	case kind == ')':
		s.calls = s.calls[:max(0, len(s.calls)-1)]
	case kind == lexer.Ident && token == "namespace" && s.isName(at+1):
		s.namespace = s.token(at + 1)
		return at + 2
	case kind == lexer.Ident && token == "use" && s.isName(at+1):
		s.readImports(s.text[s.tokens[at].End:])
		if s.kind(at+1) == lexer.Qualified {
			return at + 2
		}
	case isOwnClass(token), s.kind(at-1) == lexer.Arrow:
	case kind == lexer.Qualified, kind == lexer.Ident && (s.kind(at+1) == lexer.DoubleColon || precedesClass(s.token(at-1))):
		s.whole[s.fullName(token)] = true
	}
	if _, _, isKnown := s.operand(at); isKnown {
		return s.readValue(at)
	}
	return at + 1
}

func (s *script) isName(at int) bool {
	return s.kind(at) == lexer.Ident || s.kind(at) == lexer.Qualified
}

func isOwnClass(name string) bool { return name == "self" || name == "static" }

// fullName resolves a name in the code as PHP does.
func (s *script) fullName(name string) string {
	if isOwnClass(name) {
		return s.ownClass()
	}
	if full, isFull := strings.CutPrefix(name, `\`); isFull {
		return full
	}
	first, _, _ := strings.Cut(name, `\`)
	if s.namespace == "" || s.imports[strings.ToLower(first)] != "" {
		return s.resolved(name)
	}
	return s.namespace + `\` + name
}

// ownClass is the first class that the script declares.
func (s *script) ownClass() string {
	for at := range s.tokens {
		if s.token(at) == "class" && s.kind(at+1) == lexer.Ident && s.kind(at-1) != lexer.DoubleColon {
			return strings.TrimPrefix(s.namespace+`\`+s.token(at+1), `\`)
		}
	}
	return ""
}

// operand gives the text of a string, or of the like, that begins with that token.
func (s *script) operand(at int) (text string, next int, isKnown bool) {
	switch kind, token := s.kind(at), s.token(at); {
	case kind == lexer.String:
		return strings.TrimPrefix(token[:len(token)-1], "b")[1:], at + 1, true
	case kind == '"' && s.kind(at+1) == lexer.Text && s.kind(at+2) != '"':
		return s.token(at + 1), at + 2, true
	case token == "__NAMESPACE__":
		return s.namespace, at + 1, true
	case token == "__CLASS__" && s.kind(at+1) == '.':
		return s.ownClass(), at + 1, true
	case s.isName(at) && s.kind(at+1) == lexer.DoubleColon && s.token(at+2) == "class" && s.kind(at+3) == '.':
		return s.fullName(token), at + 3, true
	}
	return "", at, false
}

// joined concatenates the known operands from that token on. isOpen means that a computed one follows them.
func (s *script) joined(at int) (text string, next int, isOpen bool) {
	for {
		part, next, isKnown := s.operand(at)
		text += part
		switch {
		case !isKnown || s.kind(at) == '"':
			return text, next, true
		case s.kind(next) != '.':
			return text, next, false
		}
		at = next + 1
	}
}

// readValue takes a text that begins with that token, if it begins like a class's name.
func (s *script) readValue(start int) (next int) {
	text, next, isOpen := s.joined(start)
	length := 0
	for length < len(text) && isNameByte(text[length]) {
		length++
	}
	name, rest := strings.ReplaceAll(strings.TrimLeft(text[:length], `\`), `\\`, `\`), text[length:]
	if name == "" {
		return next
	}
	isSpelledOut := s.kind(start) == lexer.String || s.kind(start) == '"'
	isQualified := strings.Contains(name, `\`) || !isSpelledOut
	switch {
	case (rest == "" && isOpen) || startsWithAny(rest, "%{"):
		if isQualified || strings.HasSuffix(name, "_") {
			s.addStem(name)
		}
	// One word in lower case is far more often a key or a folder than a namespace.
	case isSpelledOut && name == strings.ToLower(name) && !strings.Contains(strings.TrimSuffix(name, `\`), `\`):
	case !isQualified && !s.isArgumentOf("implode join"), s.isOnlyCompared(start, next):
	case rest == "":
		// Other code may add to a namespace that is kept or handed on.
		s.addStem(strings.TrimSuffix(name, `\`) + `\`)
		s.whole[name] = true
	default:
		s.whole[name] = true
	}
	return next
}

// isOnlyCompared reports whether the value between those tokens is an array's key, or is only compared with another.
func (s *script) isOnlyCompared(start, next int) bool {
	isComparison := func(token string) bool { return slices.Contains([]string{"==", "===", "!=", "!==", "case"}, token) }
	return s.kind(next) == lexer.DoubleArrow || isComparison(s.token(start-1)) || isComparison(s.token(next)) || s.isArgumentOf(comparing)
}

// isArgumentOf reports whether the innermost open call is of one of the functions.
func (s *script) isArgumentOf(functions string) bool {
	if len(s.calls) == 0 {
		return false
	}
	called := strings.TrimPrefix(s.calls[len(s.calls)-1], `\`)
	for function := range strings.FieldsSeq(functions) {
		if strings.EqualFold(function, called) {
			return true
		}
	}
	return false
}
