// Package staticgraph keeps the project's static graph up to date between calls, and reads it only when it is asked.
//
// The graph says which test files must be loaded together, and stands in for records that are missing.
package staticgraph

import (
	"encoding/json"
	"path"
	"slices"
	"sync"

	"probe/graph"
	"probe/internal/base/bounded"
	"probe/internal/project/tree"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/suite/catalog"
	"probe/internal/suite/workspace"
)

// Graph is the static graph of one workspace. It is for one goroutine.
type Graph struct {
	ws      *workspace.Workspace
	catalog *catalog.Catalog
	cache   *Cache
	build   func() built
}

type built struct {
	graph *graph.Graph
	// gap, if set, completes "because …" with a file that the graph lacks.
	gap string
}

// Of returns the workspace's graph, which is not read until it is used.
func Of(ws *workspace.Workspace, cat *catalog.Catalog, cache *Cache) *Graph {
	g := &Graph{ws: ws, catalog: cat, cache: cache}
	g.build = sync.OnceValue(func() built {
		return cache.graphOf(ws, graph.Project{Tests: cat.Paths(), Boot: cat.Boot, Autoloaded: g.autoloaded(), Laravel: ws.Settings.Toolchain.Laravel})
	})
	return g
}

// Warm reads what has changed now, so that the next call need not.
func (g *Graph) Warm() { g.build() }

// Needs lists the other test files that must be loaded with this one.
func (g *Graph) Needs(test string) []string { return g.build().graph.Needs(test) }

// Select finds the tests that a change reaches.
func (g *Graph) Select(change graph.Change) graph.Selection { return g.build().graph.Select(change) }

// TestsNaming lists the test files whose own code names what the file declares.
func (g *Graph) TestsNaming(file string) []string { return g.build().graph.TestsNaming(file) }

// Gap completes "because …" with a file that the graph lacks. It is empty if there is none.
func (g *Graph) Gap() string { return g.build().gap }

// Routes asks the app's own router. Routes can depend on variables, so they are kept only for the same ones.
func (g *Graph) Routes(dispatcher dispatch.Dispatcher) (task.Routes, error) {
	if !g.ws.Settings.Toolchain.Laravel {
		return task.Routes{}, nil
	}
	env := g.ws.Env.Keep(func(name string) bool { return !slices.Contains([]string{"_", "PWD", "OLDPWD", "SHLVL"}, name) })
	key := tree.Sum(append(slices.Sorted(slices.Values(env)), g.ws.Code, string(g.catalog.Key))...)
	if last := g.cache.routes.Load(); last != nil && last.key == key {
		return last.routes, nil
	}
	routes, err := dispatch.Ask[task.Routes](dispatcher, task.KindRoutes, g.ws.Setup(workspace.Job{}))
	if err == nil && routes.Failure == "" && !g.ws.Settings.Remote {
		g.cache.routes.Store(&keptRoutes{key, routes})
	}
	return routes, err
}

// autoloaded lists the boot files that composer.json has under "files". Where that cannot be read
// there are none, and every boot file counts for every test.
func (g *Graph) autoloaded() []string {
	type section struct{ Files []string }
	var manifest struct {
		Autoload section
		Dev      section `json:"autoload-dev"`
	}
	text, err := bounded.Written.ReadFile(g.ws.Project.Path("composer.json"))
	if err != nil || json.Unmarshal(text, &manifest) != nil {
		return nil
	}
	var files []string
	for _, given := range slices.Concat(manifest.Autoload.Files, manifest.Dev.Files) {
		if file := path.Clean(given); slices.Contains(g.catalog.Boot, file) {
			files = append(files, file)
		}
	}
	return files
}
