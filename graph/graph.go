// Package graph tells which tests a change reaches, and why.
//
// Scan reads what one file declares and uses, New links a project's files by
// those names, and Select follows the links from changed files to tests. The
// package is pure: it uses no disk, clock or network, and equal inputs give
// equal answers.
//
// A test is left out only on evidence. Any name that could be a link is one,
// and a change that reaches tests in a way the graph cannot follow selects
// everything. docs/static-graph.md lists the links and the blind spots.
package graph

import (
	"slices"
	"strings"

	"probe/graph/internal/facts"
	"probe/graph/internal/scan"
)

// Facts is what one file declares and uses. It is immutable, depends only on
// the file's path and content, and holds no reference to that content.
type Facts struct {
	file facts.File
	own  ownKeys
}

// Wants reports whether Scan can learn anything from the file: PHP, Blade or
// a .phpt test.
func Wants(path string) bool {
	return strings.HasSuffix(path, ".php") || strings.HasSuffix(path, ".phpt")
}

// Scan reads one file, whose path is relative to the project and has slashes.
// It accepts any content, and is safe to call from several goroutines.
func Scan(path string, src []byte) *Facts {
	file := scan.File(path, src)
	return &Facts{file, ownKeysOf(path, file.Types)}
}

// Project is all that New needs to know. Its paths are relative to the
// project's root and have slashes.
type Project struct {
	// Files holds the project's own files, without those of its dependencies.
	Files map[string]*Facts
	// Tests lists the test files.
	Tests []string
	// Boot lists the files that every test process loads before any test, such
	// as the bootstrap, tests/Pest.php and Composer's "files".
	Boot []string
	// Autoloaded lists those of Boot that are Composer's "files". One that only
	// declares names counts for the users of those names, not for every test.
	Autoloaded []string
	// Laravel says that the project is a Laravel application, which loads
	// config, routes, providers and more by convention.
	Laravel bool
}

// Graph links the files of a project. It is immutable and safe for concurrent use.
//
// Files are not linked to each other but through symbols: a node provides
// symbols, and a symbol has users. That keeps the graph linear in size even
// where many files provide a name that many others use.
type Graph struct {
	paths []string // sorted; the node of file i is nodes[i]
	nodes []node

	symbols  symbols
	provides lists[symbol] // by node
	users    lists[user]   // by symbol
	links    map[nodeID][]link
	actions  map[nodeID]nodeID // from a boot file to its closure routes

	uris      uriTree
	stems     stemIndex
	universal []link // tests that any change of source reaches
	needs     needs
}

// New links the files of a project.
func New(p Project) *Graph {
	b := newBuilder(p)
	b.classify(p)
	b.provide()
	b.splitBootFiles()
	b.connectConventions()
	b.use()
	b.stems = newStemIndex(b.Graph)
	b.needs = newNeeds(b.Graph)
	return b.Graph
}

func (g *Graph) find(path string) (nodeID, bool) {
	i, ok := slices.BinarySearch(g.paths, path)
	return nodeID(i), ok
}

func (g *Graph) path(n nodeID) string { return g.paths[g.nodes[n].file] }

func (g *Graph) is(n nodeID, roles role) bool { return g.nodes[n].role&roles != 0 }
