package architecture

import (
	"regexp"
	"slices"
	"strings"

	"probe/graph/blade"
	"probe/graph/lexer"
)

// injected has the class in the arguments of @inject.
var injected = regexp.MustCompile(`,\s*['"]\\*(\pL+\\[^'"]+)['"]`)

// use is a place where code names a class or a function.
type use struct {
	name     string
	function bool
	offset   int
}

// resolver reads names by PHP's rules. Comments and strings are no tokens of a name, so it never sees them.
type resolver struct {
	source []byte
	tokens []lexer.Token
	// base is where source starts in the file.
	base int

	namespace string
	// classes and functions have the imports, by their alias in lower case.
	classes, functions map[string]string
	uses               []use
}

func usesIn(file string, source []byte) []use {
	r := &resolver{classes: map[string]string{}, functions: map[string]string{}}
	if !strings.HasSuffix(file, ".blade.php") {
		r.read(source, 0, 0)
		return r.uses
	}
	for _, chunk := range blade.Split(source) {
		// A chunk is a slice of the source.
		code, base := chunk.Code, cap(source)-cap(chunk.Code)
		if chunk.Kind == blade.Directive {
			switch name, at := strings.ToLower(string(chunk.Name)), cap(source)-cap(chunk.Name); {
			case name == "use":
				code = blade.UseStatement(code)
			case (name == "dd" || name == "dump") && len(code) > 0:
				r.uses = append(r.uses, use{name, true, at})
			case name == "inject":
				if class := injected.FindSubmatch(code); class != nil {
					r.uses = append(r.uses, use{strings.ReplaceAll(string(class[1]), `\\`, `\`), false, at})
				}
			}
		}
		if len(code) > 0 {
			before := len(r.uses)
			r.read(code, base, lexer.Code)
			for i := before; i < len(r.uses); i++ {
				r.uses[i].offset = min(r.uses[i].offset, base+len(chunk.Code))
			}
		}
	}
	return r.uses
}

func (r *resolver) kind(i int) lexer.Kind {
	if i < 0 || i >= len(r.tokens) {
		return 0
	}
	return r.tokens[i].Kind
}

func (r *resolver) text(i int) string {
	if r.kind(i) == 0 {
		return ""
	}
	return string(r.source[r.tokens[i].Start:r.tokens[i].End])
}

func (r *resolver) is(i int, words ...string) bool {
	return r.kind(i) == lexer.Ident && slices.Contains(words, strings.ToLower(r.text(i)))
}

func (r *resolver) isName(i int) bool {
	return r.kind(i) == lexer.Ident || r.kind(i) == lexer.Qualified
}

func (r *resolver) note(i int, function bool, name string) {
	r.uses = append(r.uses, use{name, function, r.base + int(r.tokens[i].Start)})
}

func (r *resolver) read(source []byte, base int, mode lexer.Mode) {
	r.source, r.base, r.tokens = source, base, lexer.Append(r.tokens[:0], source, mode)
	// open has the brackets, and top how many of them belong to a namespace.
	var open []lexer.Kind
	top := 0
	for i := 0; i < len(r.tokens); i++ {
		switch kind := r.kind(i); {
		case kind == '(' || kind == '[' || kind == '{' || kind == lexer.Attribute || kind == lexer.Interpolation:
			open = append(open, kind)
		case kind == ')' || kind == ']' || kind == '}':
			open = open[:max(0, len(open)-1)]
		case !r.isName(i) || r.isLabel(i):
		case r.is(i, "namespace"):
			r.namespace, top = "", 0
			if r.isName(i + 1) {
				i++
				r.namespace = r.text(i) + `\`
			}
			if r.kind(i+1) == '{' {
				top = 1
			}
			clear(r.classes)
			clear(r.functions)
		case r.is(i, "use") && len(open) <= top && r.kind(i+1) != '(':
			i = r.imports(i + 1)
		case r.kind(i+1) == '(' && !r.is(i-1, "new") && (len(open) == 0 || open[len(open)-1] != lexer.Attribute):
			r.call(i)
		default:
			r.note(i, false, r.resolve(r.text(i), r.classes))
		}
	}
}

// isLabel reports whether the name is a member's, a named argument's, or one that is being declared.
func (r *resolver) isLabel(i int) bool {
	before, after := r.kind(i-1), r.kind(i+1)
	return before == lexer.Arrow || before == lexer.DoubleColon || after == '=' || after == ':' && (before == '(' || before == ',') ||
		r.is(i-1, "function", "interface", "trait", "enum", "goto") && !r.is(i-2, "use") || before == '&' && r.is(i-2, "function") ||
		r.is(i-1, "class") && r.kind(i-2) != lexer.DoubleColon || r.is(i-1, "case") && after == ';'
}

func (r *resolver) call(i int) {
	name := r.text(i)
	if _, imported := r.functions[strings.ToLower(name)]; imported || r.kind(i) == lexer.Qualified {
		r.note(i, true, r.resolve(name, r.functions))
	} else {
		// PHP would prefer a function of the namespace, of which there is seldom one.
		r.note(i, true, name)
	}
}

// resolve takes an unqualified name from the given imports.
func (r *resolver) resolve(name string, imports map[string]string) string {
	first, rest, qualified := strings.Cut(name, `\`)
	if qualified {
		imports, rest = r.classes, `\`+rest
	}
	switch target, imported := imports[strings.ToLower(first)]; {
	case first == "":
		return rest[1:]
	case imported:
		return target + rest
	case qualified && strings.EqualFold(first, "namespace"):
		return r.namespace + rest[1:]
	case !qualified && isReserved(name):
		return strings.ToLower(name)
	}
	return r.namespace + name
}

// imports reads a use statement from its second token, and returns its last.
func (r *resolver) imports(i int) int {
	prefix, all, one := "", "", ""
	if r.is(i, "function", "const") {
		all, i = strings.ToLower(r.text(i)), i+1
	}
	for ; i < len(r.tokens) && r.kind(i) != ';' && r.kind(i) != lexer.CloseTag; i++ {
		switch {
		case r.is(i, "function", "const") && r.isName(i+1):
			one = strings.ToLower(r.text(i))
		case !r.isName(i):
		case r.text(i+1) == `\`:
			prefix = r.text(i) + `\`
		default:
			name := strings.TrimPrefix(prefix+r.text(i), `\`)
			r.note(i, all+one == "function", name)
			alias := name[strings.LastIndexByte(name, '\\')+1:]
			if r.is(i+1, "as") {
				i += 2
				alias = r.text(i)
			}
			switch all + one {
			case "function":
				r.functions[strings.ToLower(alias)] = name
			case "":
				r.classes[strings.ToLower(alias)] = name
			}
			one = ""
		}
	}
	return i
}

// isReserved reports whether the word is PHP's own, and so in no namespace.
func isReserved(name string) bool {
	const words = " abstract and array as bool break callable case catch class clone const continue declare default die do echo else elseif enddeclare endfor" +
		" endforeach endif endswitch endwhile enum exit extends false final finally float fn for foreach function get global goto implements include include_once" +
		" instanceof insteadof int interface iterable match mixed never new null object or parent print private protected public readonly require require_once" +
		" return self set static string throw trait true try use var void while xor yield "
	// A name in capitals with an underscore is a global constant.
	return strings.Contains(words, " "+strings.ToLower(name)+" ") || strings.Contains(name, "_") && name == strings.ToUpper(name)
}
