package graph

import (
	"slices"

	"probe/graph/internal/facts"
)

// state is a node and the way that a change leaves it: 2n to all of its users,
// 2n+1 only to those that do not inherit from it.
type state int32

func stateOf(n nodeID, usersOnly bool) state {
	if usersOnly {
		return state(2*n + 1)
	}
	return state(2 * n)
}

func (s state) node() nodeID { return nodeID(s / 2) }

func (s state) usersOnly() bool { return s%2 == 1 }

// visit is how a walk got to a state.
type visit struct {
	walk int32 // the walk that wrote it, so that the next need not clear it
	from state
	hops int32
	edge edge
	left bool
}

// walker spreads a change breadth first, so each node gets its fewest hops.
type walker struct {
	*router
	depth int32

	// skipRelations stops a change from passing from one model to another.
	skipRelations bool
	// stop ends the walk at the first node for which it is true.
	stop func(nodeID) bool

	walk        int32
	visits      []visit // by state
	symbolWalks []int32 // by symbol, doubled like states
	routeWalks  []int32 // by route, and one more for the callers of any route
	now, later  []state
}

func newWalker(r *router, depth int) *walker {
	return &walker{
		router: r, depth: int32(max(0, min(depth, len(r.nodes)))),
		visits:      make([]visit, 2*len(r.nodes)),
		symbolWalks: make([]int32, 2*len(r.symbols.keys)),
		routeWalks:  make([]int32, len(r.routes)+1),
	}
}

// run walks from the changed files. It returns the state that stopped it, if any.
func (w *walker) run(changed []nodeID) (state, bool) {
	w.walk++
	w.now, w.later = w.now[:0], w.later[:0]
	for _, n := range changed {
		s := stateOf(n, false)
		w.visits[s] = visit{walk: w.walk, from: s}
		w.now = append(w.now, s)
	}
	for len(w.now) > 0 {
		for i := 0; i < len(w.now); i++ {
			s := w.now[i]
			if w.visits[s].left {
				continue
			}
			w.visits[s].left = true
			if w.stop != nil && w.stop(s.node()) {
				return s, true
			}
			w.leave(s)
		}
		w.now, w.later = w.later, w.now[:0]
	}
	return 0, false
}

func (w *walker) reached(n nodeID) bool { return w.visits[stateOf(n, false)].walk == w.walk }

func (w *walker) enter(from, to state, by edge, cost int32) {
	hops := w.visits[from].hops + cost
	if v := &w.visits[to]; hops <= w.depth && (v.walk != w.walk || hops < v.hops) {
		*v = visit{walk: w.walk, from: from, hops: hops, edge: by}
		if cost == 0 {
			w.now = append(w.now, to)
		} else {
			w.later = append(w.later, to)
		}
	}
}

func (w *walker) leave(s state) {
	n := s.node()
	for _, sym := range w.provides.of(int32(n)) {
		key, seen := w.symbols.keys[sym], &w.symbolWalks[2*int(sym)+int(s%2)]
		if *seen == w.walk || s.usersOnly() && key.Kind() != facts.Class {
			continue
		}
		*seen = w.walk
		for _, u := range w.users.of(int32(sym)) {
			if w.blocks(s, key, u) {
				*seen = 0 // another provider of the name may get through
			} else {
				w.follow(s, key, u)
			}
		}
		if kind := key.Kind(); kind == facts.Class || kind == facts.Word {
			w.followRoutes(s, w.bySymbol[sym])
		}
	}
	w.followRoutes(s, w.byNode[n])
	for _, l := range w.links[n] {
		w.enter(s, stateOf(l.to, l.usersOnly), l.edge, 0)
	}
}

// follow takes the change from s to one user of a name that s provides.
func (w *walker) follow(s state, key facts.Key, u user) {
	from := s.node()
	if s.usersOnly() {
		u.how &= facts.Mentioned | facts.Called
		if u.how == 0 {
			return
		}
	}
	by := w.edgeOf(from, key, u.how)
	var cost int32
	if u.how&facts.Inherited == 0 && by != edgeView && by != edgeInclude && !w.is(u.node, roleTestSide|rolePart) {
		cost = 1
	}
	w.enter(s, stateOf(u.node, false), by, cost)
}

// blocks reports whether a use does not carry a change that comes from s.
func (w *walker) blocks(s state, key facts.Key, u user) bool {
	if w.is(u.node, roleAlways|roleRouteTable) {
		return !w.runsAtBoot(s, key, u)
	}
	return w.skipRelations && u.how&facts.Inherited == 0 && w.is(u.node, roleModel) && w.is(s.node(), roleModel)
}

// runsAtBoot reports whether a boot file's use of a name may run the code at s
// for tests that the graph does not otherwise connect to it.
func (w *walker) runsAtBoot(s state, key facts.Key, u user) bool {
	from, kind := s.node(), key.Kind()
	switch {
	case u.how == facts.Vague:
		return false
	case w.is(from, roleModel) && u.how&(facts.Called|facts.Inherited) == 0:
		return false // a model in a type or as ::class runs only when a test uses it
	case w.is(u.node, roleRouteTable):
		return (kind == facts.Class || kind == facts.Function || kind == facts.Constant) && !w.isRouted(from)
	case kind == facts.Namespace, kind == facts.Path && !w.is(from, roleScript):
		return w.visits[s].edge == edgeChanged && !w.isRouted(from) // a folder that is searched
	}
	return true
}

func (w *walker) edgeOf(from nodeID, key facts.Key, how facts.How) edge {
	switch kind := key.Kind(); {
	case how&facts.Extended != 0:
		return edgeExtends
	case how&facts.Implemented != 0:
		return edgeImplements
	case how&facts.Mixed != 0:
		return edgeTrait
	case kind == facts.Class, kind == facts.Namespace:
		return edgeReference
	case kind == facts.Function:
		return edgeFunction
	case kind == facts.Constant:
		return edgeConstant
	case kind == facts.Path:
		return edgeInclude
	case kind == facts.Factory, kind == facts.ShortName, key == facts.AnyFactory:
		return edgeFactory
	case kind != facts.Word, w.is(from, roleView), how == facts.Called:
		return edgeView // only a Blade directive is a word that is called
	case w.is(from, roleSupport) && w.is(from, roleWiring):
		return edgeDataset
	}
	return edgeCommand
}

func (w *walker) followRoutes(s state, routes []int32) {
	for _, route := range routes {
		if w.routeWalks[route] == w.walk {
			continue
		}
		w.routeWalks[route] = w.walk
		for _, caller := range w.callersOf(route) {
			w.enter(s, stateOf(caller, false), edgeRoute, 0)
		}
	}
	if anyRoute := &w.routeWalks[len(w.routes)]; len(routes) > 0 && *anyRoute != w.walk {
		*anyRoute = w.walk
		for _, u := range w.usersOf(facts.AnyRoute) {
			if w.is(u.node, roleTestSide) {
				w.enter(s, stateOf(u.node, false), edgeRoute, 0)
			}
		}
	}
}

// chain returns the way that the last walk took to s.
func (w *walker) chain(s state) []Hop {
	length := 1
	for at := s; w.visits[at].edge != edgeChanged; at = w.visits[at].from {
		length++
	}
	hops := make([]Hop, length)
	for i := range slices.Backward(hops) {
		hops[i] = Hop{w.path(s.node()), w.visits[s].edge.String()}
		s = w.visits[s].from
	}
	return hops
}
