// Package matrixfile has the files that pass between the jobs of a CI matrix: a plan, and each shard's results.
//
// A file is whole or refused, and a shard names its plan by that plan's sum. A plan holds nothing
// of the machine or the moment that made it.
package matrixfile

import (
	"slices"

	"probe/internal/project/tree"
	"probe/internal/protocol/checkout"
	"probe/internal/protocol/task"
	"probe/results"
)

// Plan says which test files each shard runs, and how.
type Plan struct {
	// Sum identifies the plan. It is set by ReadPlan.
	Sum tree.Hash `json:"-"`

	// Shards are numbered from 1, and none is empty.
	Shards    []Share `json:"shards"`
	Selection string  `json:"selection"`
	Options   Options `json:"options"`
	// Records means that the shards record inputs, and Gates that the call chose by records alone.
	Records bool `json:"records,omitempty"`
	Gates   bool `json:"gates,omitempty"`
	// NeedsTests makes it an error if no test runs.
	NeedsTests bool `json:"needs_tests,omitempty"`
	// Untested are the changed source files that no record had when the plan was made, and
	// Unreached those of them that the static graph finds no test for either.
	Untested  []string `json:"untested,omitempty"`
	Unreached []string `json:"unreached,omitempty"`
	// Unparsed has the syntax errors in changed files that no record had.
	Unparsed []results.Problem `json:"unparsed,omitempty"`
	// Outputs are reports that Probe has written into the project.
	Outputs []string `json:"outputs,omitempty"`
	// StoreTime is the time of the team's store when the plan was made, in Unix milliseconds. A later red revokes the shards' passes.
	StoreTime int64 `json:"store_time,omitempty"`

	// Runner is the script of PHPUnit or Pest, and Boot the files that load before any test file.
	Runner string   `json:"runner"`
	Boot   []string `json:"boot,omitempty"`
	// Files are all test files, in the runner's order, so that no shard repeats discovery.
	Files    []File            `json:"files"`
	Checkout checkout.Manifest `json:"checkout"`
}

// Share is one shard's work.
type Share struct {
	// Millis is an estimate, for one slot.
	Millis int64 `json:"ms"`
	// Units has each unit's files. The first names the unit.
	Units [][]string `json:"units"`
}

// Files lists the share's test files.
func (s Share) Files() []string { return slices.Concat(s.Units...) }

// Options are the flags that every shard obeys.
type Options struct {
	task.Filters
	Configuration string `json:"configuration"`
	Timeout       string `json:"timeout,omitempty"`
	Retries       int    `json:"retries,omitempty"`
	Repeat        int    `json:"repeat"`
	FailOnFlaky   bool   `json:"fail_on_flaky,omitempty"`
	Bail          bool   `json:"bail,omitempty"`
	Coverage      bool   `json:"coverage,omitempty"`
}

// File is a test file, with what the cache knew of it.
type File struct {
	task.TestFile
	// Green means that its green record holds.
	Green  bool    `json:"green,omitempty"`
	Millis float64 `json:"ms,omitempty"`
	Alone  bool    `json:"alone,omitempty"`
	Urgent bool    `json:"urgent,omitempty"`
	// Skipped and At are those of the green record.
	Skipped int   `json:"skipped,omitempty"`
	At      int64 `json:"at,omitempty"`
}

// ReadPlan reads the plan at path, which the user calls name.
func ReadPlan(path, name string) (plan Plan, err error) {
	plan.Sum, err = planFormat.read(path, name, &plan)
	return plan, err
}

// Write replaces the file at path.
func (p Plan) Write(path string) error { return planFormat.write(path, p) }
