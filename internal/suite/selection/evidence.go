// Package selection is the stage that decides which test files run.
//
// Load does all the reading, and gives Evidence. Choose is pure: from that evidence it gives the files,
// each with its reason. A test file is left out only on evidence. When in doubt it runs, and a notice says why.
package selection

import (
	"probe/internal/protocol/task"
	"probe/internal/suite/reuse"
)

// Scope says how test files are chosen. It is the "selection" of a result.
type Scope string

// The scopes.
const (
	All      Scope = "all"
	Affected Scope = "affected"
	Given    Scope = "given"
)

// Query is what a call asks for. Its paths are relative to the project.
type Query struct {
	// Scope is All for a call with no flags too, which runs all less what the records spare.
	Scope Scope
	// Everything means that all files were asked for in so many words.
	Everything bool

	// Paths and Base are the change, for Affected. TrustGraph lets the static graph rule files out under Base.
	Paths      []string
	Base       string
	TrustGraph bool

	// Tests are files or folders, for Given. Exact takes their place to address single tests.
	Tests []string
	Exact []task.File
	// Configuration is the path of the test framework's, for messages.
	Configuration string
}

// Evidence is all that a choice rests on. It is plain data.
type Evidence struct {
	// Standings is nil if the call uses no records.
	Standings reuse.Standings
	// Stale says, for All, why no green record holds for a file, the likeliest root cause first.
	Stale map[string][]string
	// Change is set for Affected.
	Change Change
	// Notices are about paths that are most likely mistyped.
	Notices []string
}

// Change is some changed files, and what is known of the tests that they reach.
type Change struct {
	Paths []string
	// Unknown, if set, completes "because …" with why git cannot tell what changed.
	Unknown string
	// Touched says, for each test file whose record has the change, how it has.
	Touched map[string]string
	// UnrecordedAreCheap means that the files without a record take less time than ruling them out is worth.
	UnrecordedAreCheap bool
	// Graph is nil if the static graph was not asked.
	Graph *GraphAnswer
}

// GraphAnswer is the static graph's word on a change.
type GraphAnswer struct {
	// Reached has the way from the change to each test file that it reaches.
	Reached map[string]string
	// Untested are the changed source files that reach none.
	Untested []string
	// Doubt, if set, is a sentence that says why the graph can rule nothing out.
	Doubt string
}
