package scan

import (
	"probe/graph/internal/facts"
	"probe/graph/lexer"
)

// definesRoutes reports whether a chain of calls that defines routes starts at
// token i. It may be anywhere: the body of an arrow function, say.
func (s *scanner) definesRoutes(i int) bool {
	switch {
	case s.kind(i+3) != '(':
		return false
	case s.kind(i+1) == lexer.DoubleColon && string(lastSegment(s.text(i))) == "Route":
	case s.kind(i+1) == lexer.Arrow && s.is(i, "$router"):
	default:
		return false
	}
	switch method := string(s.text(i + 2)); method {
	case "group", "name", "as", "prefix", "domain", "controller", "namespace", "middleware", "withoutMiddleware",
		"scopeBindings", "withoutScopedBindings", "where", "can", "view", "redirect", "permanentRedirect",
		"resource", "resources", "apiResource", "apiResources", "singleton", "singletons", "apiSingleton", "apiSingletons":
		return true
	default:
		return takesAction(method)
	}
}

func takesAction(method string) bool {
	switch method {
	case "get", "post", "put", "patch", "delete", "options", "any", "match", "fallback":
		return true
	}
	return false
}

// routeChain reads a chain of calls on the router, whose first method is at
// first, and returns the last token it consumed. The closure of a group is left
// to be read as any other code, and a closure that is not an action stays with the file.
func (s *scanner) routeChain(start, first int) int {
	switch string(s.text(first)) {
	case "bind", "model", "macro", "mixin", "matched", "pattern", "patterns", "substituteImplicitBindingsUsing":
		return start
	}
	last := s.closer(first + 1)
	for s.kind(last+1) == lexer.Arrow && s.kind(last+3) == '(' {
		last = s.closer(last + 3)
	}
	s.assign(start, last, s.sharedWiring(facts.RouteTable))
	for method := first; method < last; method = s.closer(method+1) + 2 {
		if closure, isGroup := s.routeArguments(method); isGroup {
			return closure
		}
	}
	return last
}

// routeArguments takes the closures among a method's arguments out of the route
// table. It stops at the closure of a group.
func (s *scanner) routeArguments(method int) (closure int, isGroup bool) {
	name, nestedUntil := string(s.text(method)), 0
	for i, end := method+2, s.closer(method+1); i < end; i++ {
		if s.kind(i) == '(' && i > nestedUntil {
			nestedUntil = s.closer(i)
		}
		if !s.is(i, "function") && !s.is(i, "fn") {
			continue
		}
		var owner *collector
		if i > nestedUntil && takesAction(name) {
			owner = s.sharedWiring(facts.Action)
		}
		last := s.until(i, ',')
		s.assign(i, last, owner)
		if i > nestedUntil && name == "group" {
			return i, true
		}
		i = last
	}
	return 0, false
}
