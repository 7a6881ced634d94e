package graph

import (
	"path"
	"slices"
)

// Change is what Select is asked about.
type Change struct {
	// Paths lists the changed files, relative to the project and with slashes.
	Paths []string
	// Routes lists the application's routes. Without them, a change that
	// reaches a routes file selects everything.
	Routes []Route
	// Depth is how many references a change follows through source files before
	// the step into a test. With 0 it takes that one step alone. Inheritance,
	// views, includes and Laravel's conventions are not counted.
	Depth int
}

// Selection is the tests that a change reaches.
type Selection struct {
	// Everything, if not empty, means that all tests must run. It is a sentence
	// that says why and names the file. The other fields are then empty.
	Everything string
	// Tests is sorted by path.
	Tests []Reached
	// Untested lists the changed source files that no test reaches, sorted.
	Untested []string
}

// Reached is a selected test file.
type Reached struct {
	Path string
	// Via is a shortest chain from a changed file to the test, with both ends.
	Via []Hop
}

// Hop is one file in a chain.
type Hop struct {
	Path string
	// Edge is a stable word for how the change got here from the hop before,
	// such as "reference" or "route". The first hop's is "changed".
	Edge string
}

// Select returns the tests that a change reaches.
func (g *Graph) Select(c Change) Selection {
	w := newWalker(newRouter(g, c.Routes), c.Depth)
	var changed []nodeID
	for _, file := range slices.Sorted(slices.Values(c.Paths)) {
		n, ok := g.find(path.Clean(file))
		if !ok {
			return Selection{Everything: file + " is deleted or is not PHP, so the graph cannot tell which tests read it."}
		}
		if why := w.unaccounted(n); why != "" {
			return Selection{Everything: g.paths[n] + " " + why + "."}
		}
		changed = append(changed, n)
	}
	slices.Sort(changed)
	changed = slices.Compact(changed)
	if why := w.exposure(changed); why != "" {
		return Selection{Everything: why}
	}

	var selection Selection
	guesses := map[nodeID][]Hop{}
	for _, n := range changed {
		if g.is(n, roleTest) {
			continue
		}
		named := g.guess(n, guesses)
		if w.reachesTest(n) {
			continue
		}
		if why := w.unreached(n); why != "" {
			return Selection{Everything: g.paths[n] + " " + why + "."}
		}
		if !named {
			selection.Untested = append(selection.Untested, g.paths[n])
		}
	}
	w.stop = nil
	w.run(changed)
	for _, test := range g.stems.tests {
		if w.reached(test) {
			selection.Tests = append(selection.Tests, Reached{g.paths[test], w.chain(stateOf(test, false))})
		} else if via, ok := guesses[test]; ok {
			selection.Tests = append(selection.Tests, Reached{g.paths[test], via})
		}
	}
	return selection
}

// TestsNaming lists, sorted, the test files whose own code names what the file declares.
// It answers also for a file for which Select would run everything.
func (g *Graph) TestsNaming(file string) (tests []string) {
	n, ok := g.find(path.Clean(file))
	if !ok {
		return nil
	}
	w := newWalker(newRouter(g, nil), 0)
	w.run([]nodeID{n})
	for _, test := range g.stems.tests {
		if !w.reached(test) {
			continue
		}
		if via := w.chain(stateOf(test, false)); len(via) == 2 && via[1].Edge == edgeReference.String() {
			tests = append(tests, g.paths[test])
		}
	}
	return tests
}

func (w *walker) reachesTest(n nodeID) bool {
	w.stop = func(n nodeID) bool { return w.is(n, roleTest) }
	_, found := w.run([]nodeID{n})
	return found
}

// guess adds the tests that a changed file selects without an edge, and
// reports whether any is named after it.
func (g *Graph) guess(n nodeID, guesses map[nodeID][]Hop) bool {
	add := func(test nodeID, by edge) {
		if _, ok := guesses[test]; !ok {
			guesses[test] = []Hop{{g.paths[n], edgeChanged.String()}, {g.paths[test], by.String()}}
		}
	}
	var named []nodeID
	if !g.is(n, roleView) {
		named = g.stems.testsNamed(stem(g.paths[n]))
	}
	for _, test := range named {
		add(test, edgeStem)
	}
	for _, l := range g.universal {
		add(l.to, l.edge)
	}
	return len(named) > 0
}
