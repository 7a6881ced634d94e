package catalog

import (
	"maps"
	"slices"
	"sync"

	"probe/internal/base/sets"
)

// index is what is derived from a catalog's files, once.
type index struct {
	entries map[string]*Entry
	// dependencies has, for each test file, the others whose tests its own depend on. dependents is the reverse.
	dependencies, dependents map[string][]string
	shared                   []string
}

func (c *Catalog) indexed() *Catalog {
	c.index = sync.OnceValue(c.buildIndex)
	return c
}

func (c *Catalog) buildIndex() *index {
	x := &index{entries: make(map[string]*Entry, len(c.Files)), dependencies: map[string][]string{}, dependents: map[string][]string{}}
	neededBy := map[string][]string{}
	for i, file := range c.Files {
		x.entries[file.Path] = &c.Files[i]
		for _, class := range file.Depends {
			neededBy[class] = append(neededBy[class], file.Path)
		}
		if file.Shared {
			x.shared = append(x.shared, file.Path)
		}
	}
	for _, file := range c.Files {
		for _, name := range file.Declares {
			for _, dependent := range neededBy[name] {
				x.dependencies[dependent] = append(x.dependencies[dependent], file.Path)
				x.dependents[file.Path] = append(x.dependents[file.Path], dependent)
			}
		}
	}
	return x
}

// WithDependencies lists the files and those whose tests theirs depend on, in the catalog's order.
func (c *Catalog) WithDependencies(files []string) []string {
	return c.closure(files, c.index().dependencies)
}

// WithDependents lists the files and those whose tests depend on theirs, in the catalog's order.
func (c *Catalog) WithDependents(files []string) []string {
	return c.closure(files, c.index().dependents)
}

func (c *Catalog) closure(files []string, edges map[string][]string) []string {
	wanted := sets.Of(files)
	sets.Grow(wanted, edges)
	return slices.DeleteFunc(c.Paths(), func(file string) bool { return !wanted[file] })
}

// Group lists, sorted, the file and all that dependencies between tests join to it, in either direction.
func (c *Catalog) Group(file string) []string {
	group := map[string]bool{file: true}
	sets.Grow(group, c.index().dependencies, c.index().dependents)
	return slices.Sorted(maps.Keys(group))
}

// Shared lists the files that configure Pest for others, and that every fork therefore loads. The caller must not change it.
func (c *Catalog) Shared() []string { return c.index().shared }

// LoadedWith lists the file's group, and then the shared files. It is empty for a path that is no test file.
func (c *Catalog) LoadedWith(file string) []string {
	if !c.Has(file) {
		return nil
	}
	return append(c.Group(file), c.Shared()...)
}
