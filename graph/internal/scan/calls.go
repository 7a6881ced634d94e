package scan

import (
	"bytes"

	"probe/graph/internal/facts"
	"probe/graph/lexer"
)

// call says what the strings among a call's arguments mean.
type call uint8

const (
	otherCall      call = iota
	viewCall            // the first argument is a view
	secondViewCall      // the second is
	eachCall            // @each: the first and the fourth are
	composerCall        // the first is a view or a pattern of views
	routeCall           // the first is a route name
	requestCall         // the first is a URI
	methodCall          // a request whose second argument is the URI
	keyCall             // the first is a key of config or translations, or a name that is only tested for
	callbackCall        // any may be a function name
	livewireCall        // the first is a Livewire component
	templateCall        // the first is a Blade template
)

// function reads the call of the function named at i.
func (s *scanner) function(i int) {
	var buffer lowered
	switch name := buffer.of(lastSegment(s.text(i))); string(name) {
	case "view":
		s.viewCall(i + 1)
	case "route", "to_route":
		s.routeCall(i + 1)
	case "url", "secure_url":
		s.next.call = requestCall
	case "config", "env", "__", "trans", "trans_choice", "function_exists", "defined":
		s.next.call = keyCall
	case "array_map", "array_filter", "array_walk", "array_reduce", "usort", "uasort", "uksort",
		"call_user_func", "call_user_func_array", "constant", "coversfunction":
		s.next.call = callbackCall
	case "define":
		if s.kind(i+2) == lexer.String {
			s.file.Declares = append(s.file.Declares, facts.KeyOf(facts.Constant, s.content(i+2)))
		}
	case "base_path", "app_path", "config_path", "database_path", "resource_path", "dirname":
		s.pathExpression(i, facts.Mentioned)
	case "arch":
		s.file.Flags |= facts.Architecture
	default:
		s.testCall(i, name, true)
	}
}

// method reads the call of the method named at i.
func (s *scanner) method(i int) {
	var buffer lowered
	name, static := buffer.of(s.text(i)), s.kind(i-1) == lexer.DoubleColon
	switch string(name) {
	case "view", "markdown", "text", "layout", "links", "extends", "assertviewis", "defaultview", "defaultsimpleview":
		s.next.call = viewCall
		if string(name) == "view" && s.kind(i-2) == ')' {
			s.viewCall(i + 1)
		}
	case "make", "first", "exists", "send", "renderwhen":
		if static && (s.isClass(i-2, "View") || s.isClass(i-2, "Mail")) || s.is(i-4, "view") && s.kind(i-3) == '(' {
			s.next.call = viewCall
			if string(name) == "make" {
				s.viewCall(i + 1)
			}
		}
	case "composer", "creator":
		s.next.call = composerCall
	case "route", "signedroute", "temporarysignedroute":
		s.routeCall(i + 1)
	case "name", "routeis", "assertredirecttoroute", "assertredirecttosignedroute", "fromroute":
		s.next.call = routeCall
	case "blade", "render":
		s.next.call = templateCall
	case "map", "filter", "each", "fromcallable":
		s.next.call = callbackCall
	case "factory":
		s.factory(i)
	case "getroutes":
		s.out.use(facts.AnyRoute, facts.Called)
	case "setname":
		s.commandNames(i+2, s.until(i+2, ','))
	case "tobeused", "touse", "toonlyuse", "tobeusedin", "toonlybeusedin", "tousenothing", "tousestricttypes":
		s.file.Flags |= facts.Architecture
	default:
		if isMagicRelation(s.text(i)) {
			s.file.Flags |= facts.MagicRelations
		}
		s.testCall(i, name, s.kind(i-2) == ')' || s.is(i-2, "$this") || s.is(i-2, "$browser"))
	}
}

// testCall reads the helpers that Laravel's test case has as methods and Pest
// as functions. onTest says whether the receiver may be the test.
func (s *scanner) testCall(i int, name []byte, onTest bool) {
	switch string(name) {
	case "get", "post", "put", "patch", "delete", "options", "head", "visit":
		if onTest {
			s.request(i+2, requestCall)
		}
	case "getjson", "postjson", "putjson", "patchjson", "deletejson", "optionsjson":
		s.request(i+2, requestCall)
	case "json", "call":
		if onTest && s.kind(i+3) == ',' {
			s.request(i+4, methodCall)
		}
	case "followingredirects", "followredirects":
		s.out.use(facts.AnyRoute, facts.Called)
	case "seed":
		if s.kind(i+2) == ')' {
			s.defaultSeeder()
		}
	}
}

// construction reads a new expression or an attribute, whose class is at i.
func (s *scanner) construction(i int) {
	name := s.shortName(i)
	if string(name) == "Seed" {
		s.defaultSeeder()
	}
	if s.kind(i+1) != '(' {
		return
	}
	switch string(name) {
	case "Content", "Layout":
		s.next.call = viewCall
	case "AsCommand", "Signature", "Aliases":
		for arg := i + 1; arg < len(s.tokens) && !isCloser(s.kind(arg)); {
			end := s.until(arg+1, ',')
			arg++
			if s.kind(arg+1) == ':' {
				arg += 2
			}
			s.commandNames(arg, end)
			arg = end
		}
	}
}

func (s *scanner) isClass(i int, short string) bool {
	return s.isName(i) && bytes.EqualFold(s.shortName(i), []byte(short))
}

func (s *scanner) defaultSeeder() {
	s.out.use(facts.KeyOf(facts.Class, `Database\Seeders\DatabaseSeeder`), facts.Called)
	s.out.use(facts.KeyOf(facts.Class, "DatabaseSeeder"), facts.Called)
}

// viewCall reads a call, opening at i, that surely renders its first argument.
func (s *scanner) viewCall(i int) {
	s.next.call = viewCall
	if s.isComputed(i + 1) {
		s.out.use(facts.AnyView, facts.Mentioned)
	}
}

func (s *scanner) routeCall(i int) {
	s.next.call = routeCall
	if s.isComputed(i + 1) {
		s.out.use(facts.AnyRoute, facts.Mentioned)
	}
}

// isComputed reports whether there is an argument at i, with no string of its own.
func (s *scanner) isComputed(i int) bool {
	if s.kind(i) == '[' {
		i++
	}
	if s.kind(i) == lexer.String {
		return false
	}
	end := s.until(i, ',')
	for k := i; k < end; k++ {
		if kind := s.kind(k); kind == lexer.String || kind == '"' {
			return false
		} else if isOpener(kind) {
			k = s.closer(k)
		}
	}
	return end > i
}

// request reads a request whose URI starts at token i. A URI that the test got
// from the application, such as $order->url(), could be any route's.
func (s *scanner) request(i int, kind call) {
	s.next.call = kind
	if s.kind(i) == ')' {
		return
	}
	s.file.Flags |= facts.Requests
	if s.kind(i) == lexer.Variable && (s.kind(i+1) == ')' || s.kind(i+1) == ',') {
		i = s.assignment(i)
		if i < 0 {
			s.file.Flags |= facts.IndirectRequests
			return
		}
	}
	fromObject := s.kind(i) == lexer.Variable && s.kind(i+1) == lexer.Arrow && !s.is(i, "$this")
	fromProperty := s.is(i, "$this") && s.kind(i+3) == lexer.Arrow
	if fromObject || fromProperty {
		s.out.use(facts.AnyRoute, facts.Called)
	}
}

// assignment returns the start of the value last assigned to the variable at
// i within the method or Pest test, or -1.
func (s *scanner) assignment(i int) int {
	start := 0
	for _, b := range s.open[1:] {
		start = int(b.start)
		if s.kind(start) == '{' && !b.members {
			break
		}
	}
	for k := i - 1; k > start; k-- {
		if s.kind(k+1) == '=' && bytes.Equal(s.text(k), s.text(i)) {
			return k + 2
		}
	}
	return -1
}

func (s *scanner) factory(i int) {
	switch {
	case s.kind(i-1) != lexer.DoubleColon:
	case s.isName(i-2) && !s.is(i-2, "static") && !s.is(i-2, "self"):
		s.out.use(facts.KeyOf(facts.Factory, s.shortName(i-2)), facts.Called)
	default:
		s.out.use(facts.AnyFactory, facts.Called)
	}
}

// isMagicRelation reports whether a factory would take the method for the name
// of a relation, and build that relation's models.
func isMagicRelation(method []byte) bool {
	if len(method) < 4 || method[3]-'A' >= 26 || string(method[:3]) != "has" && string(method[:3]) != "for" {
		return false
	}
	switch string(method) {
	case "hasAttached", "forEachSequence", "hasMany", "hasOne", "hasTo":
		return false
	}
	return true
}
