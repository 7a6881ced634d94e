package graph

import "slices"

// Referrers lists, sorted, the given files and those that reach one of them
// within depth references. Inheritance, views and includes are not counted.
// It is meant for a graph without tests or Laravel's conventions, in which
// every file is one node that any use of its names leads to.
func (g *Graph) Referrers(paths []string, depth int) []string {
	var changed []nodeID
	for _, file := range paths {
		if n, ok := g.find(file); ok {
			changed = append(changed, n)
		}
	}
	w := newWalker(newRouter(g, nil), depth)
	w.run(changed)
	found := slices.Clone(paths)
	for n := range nodeID(len(g.nodes)) {
		if w.reached(n) || w.visits[stateOf(n, true)].walk == w.walk {
			found = append(found, g.path(n))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
