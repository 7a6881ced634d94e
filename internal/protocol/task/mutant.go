package task

import "probe/results"

// The kinds of job of mutation testing.
const (
	// KindControl takes a Control and answers with one Controlled.
	KindControl = "control"
	// KindMutant takes a Mutant and answers with one Tried.
	KindMutant = "mutant"
)

// HitsClass is what an instrumented source tells of the blocks that it enters, and of the mutants that would change a value.
const HitsClass = `\Probe\Worker\Mutation\Hits`

// What can become of a mutant.
const (
	Killed    = "killed"
	Survived  = "survived"
	TimedOut  = "timed_out"
	Invalid   = "invalid"
	Uncovered = "uncovered"
)

// Source is text that a fork loads in place of one of the project's files.
type Source struct {
	Path string `json:"path"`
	Text []byte `json:"text"`
	// Classes has the short names of what it declares. ByPath means that it is not always autoloaded.
	Classes []string `json:"classes,omitempty"`
	ByPath  bool     `json:"by_path,omitempty"`
	ForkServer
	// NoPreload means that a test may have another outcome if the packages' classes are loaded ahead.
	NoPreload bool `json:"unprimed,omitempty"`
	// ShapesViews means that compiled views may depend on it.
	ShapesViews bool `json:"shapes_views,omitempty"`
	// Mutated means that the text does not behave as the file does, so that nothing made from it may be kept.
	Mutated bool `json:"mutated,omitempty"`
	// Guarded means that of the user's files it may delete or overwrite only MayChange, and that it may start a program or
	// reach a service only as in MayAttempt. Otherwise its changes and attempts are listed.
	Guarded    bool     `json:"guarded,omitempty"`
	MayChange  []string `json:"may_change,omitempty"`
	MayAttempt []string `json:"may_attempt,omitempty"`
	// MemoryLimit, in bytes, stands in for no limit.
	MemoryLimit int64 `json:"memory_limit,omitempty"`
}

// Control runs a unit on a Source that is instrumented and not mutated.
type Control struct {
	Setup
	Unit Unit `json:"unit"`
}

// Controlled is what a unit does with a source file.
type Controlled struct {
	// Failures is empty if it passed.
	Failures []results.Failure `json:"failures,omitempty"`
	// Loaded means that it got the Source, and the next two that it needs those settings of it.
	Loaded    bool `json:"loaded,omitempty"`
	ByPath    bool `json:"by_path,omitempty"`
	NoPreload bool `json:"unprimed,omitempty"`
	// Blocks has the tests that enter each block, by their place in Tests, or -1 for code outside any test.
	// Under a mutant's mark, it has those in which the mutant would change a value.
	Blocks map[int][]int `json:"blocks,omitempty"`
	Tests  []TestName    `json:"tests,omitempty"`
	// Partial means that it may also enter other blocks.
	Partial bool    `json:"partial,omitempty"`
	Millis  float64 `json:"millis"`
	// Peak is its memory, in bytes.
	Peak int64 `json:"peak"`
	// PutsBack has the project's files that it changes, and leaves as they were.
	PutsBack []string `json:"puts_back,omitempty"`
}

// TestName is a test as a File addresses it, and as messages give it.
type TestName struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// File and Class are those of its results.Test.
	File  string `json:"file,omitempty"`
	Class string `json:"class,omitempty"`
}

// Mutant runs rounds of tests on a mutated Source, until one fails.
type Mutant struct {
	Setup
	Original []byte  `json:"original"`
	Rounds   []Round `json:"rounds"`
	// PutsBack joins those of the rounds' controls. A mutant can keep a test from restoring such a file, so the runner does it.
	PutsBack []string `json:"puts_back,omitempty"`
	// Steady joins those of the file's earlier mutants in this call, so that no other runner need repeat their controls.
	Steady []string `json:"steady,omitempty"`
}

// Round is the tests of one fork.
type Round struct {
	Units []Unit `json:"units"`
	// Vouched means that just these have passed without the mutant, in this call.
	Vouched bool `json:"vouched,omitempty"`
}

// Tried is what became of a mutant.
type Tried struct {
	Outcome string `json:"outcome"`
	// Unit and Test are those that failed or timed out.
	Unit string `json:"unit,omitempty"`
	Test string `json:"test,omitempty"`
	// Inputs has the project's scripts and views that the deciding forks loaded. It is nil if one died without saying.
	Inputs []string `json:"inputs,omitzero"`
	// Steady has the runner's key for each choice of tests that it saw pass without the mutant.
	Steady []string `json:"steady,omitempty"`
}
