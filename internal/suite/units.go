package suite

import (
	"maps"
	"slices"

	"probe/internal/protocol/task"
)

// dependencies has, for each test file, the other files whose tests its own depend on.
func (c *catalog) dependencies() map[string][]string {
	needed := map[string][]string{}
	for _, file := range c.Files {
		for _, class := range file.Depends {
			needed[class] = append(needed[class], file.Path)
		}
	}
	edges := map[string][]string{}
	for _, file := range c.Files {
		for _, name := range file.Declares {
			for _, dependent := range needed[name] {
				edges[dependent] = append(edges[dependent], file.Path)
			}
		}
	}
	return edges
}

func reversed(edges map[string][]string) map[string][]string {
	back := map[string][]string{}
	for from, targets := range edges {
		for _, to := range targets {
			back[to] = append(back[to], from)
		}
	}
	return back
}

// grow adds to the set all that its members reach along any of the edges.
func grow(set map[string]bool, edges ...map[string][]string) {
	var pending []string
	for path := range set {
		pending = append(pending, path)
	}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, by := range edges {
			for _, next := range by[pending[0]] {
				if !set[next] {
					set[next], pending = true, append(pending, next)
				}
			}
		}
	}
}

func (s *session) addDependents(wanted map[string]bool) {
	grow(wanted, reversed(s.catalog.dependencies()))
}

// withDependencies lists the wanted files and those that they depend on, in the runner's order.
func (s *session) withDependencies(wanted map[string]bool) []string {
	grow(wanted, s.catalog.dependencies())
	return slices.DeleteFunc(s.catalog.paths(), func(path string) bool { return !wanted[path] })
}

// loadedTogether has, for each test file, the files of its unit and those that every fork loads.
func (s *session) loadedTogether() map[string][]string {
	forward := s.catalog.dependencies()
	back, shared, together := reversed(forward), s.catalog.shared(), make(map[string][]string, len(s.catalog.Files))
	for _, file := range s.catalog.Files {
		group := map[string]bool{file.Path: true}
		grow(group, forward, back)
		together[file.Path] = append(slices.Sorted(maps.Keys(group)), shared...)
	}
	return together
}

func (c *catalog) shared() []string {
	return slices.DeleteFunc(c.paths(), func(path string) bool { return !c.find(path).Shared })
}

// units makes each chosen file a unit, joining files whose tests depend on each other.
func (s *session) units(chosen choice) []task.Unit {
	forward := s.catalog.dependencies()
	back := reversed(forward)
	shared := s.catalog.shared()
	unitOf := map[string]int{}
	var units []task.Unit
	for _, path := range chosen.files {
		if _, placed := unitOf[path]; !placed {
			group := map[string]bool{path: true}
			grow(group, forward, back)
			for member := range group {
				unitOf[member] = len(units)
			}
			units = append(units, task.Unit{ID: path})
		}
		file := s.catalog.find(path).address()
		if exact, narrowed := chosen.exact[path]; narrowed && exact.Only != nil {
			file.Only, file.OrAll = exact.Only, true
		} else if !narrowed && chosen.exact != nil {
			// It is here only for the tests that others depend on.
			file.Only = []string{}
		}
		unit := &units[unitOf[path]]
		unit.Files = append(unit.Files, file)
		for _, need := range slices.Concat(s.needs(path), shared) {
			unit.Needs = append(unit.Needs, s.catalog.find(need).address())
		}
	}
	return units
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
