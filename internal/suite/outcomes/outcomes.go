// Package outcomes keeps what became of each test in its recent runs, and finds the flaky ones. No verdict rests on it.
//
// A failure is a flake if the test also passed on the same inputs, in that run or in another. Only a test that
// has failed gets an entry. The passes of all others are counted by file, so that 50,000 data sets take no more room than one.
package outcomes

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// The bounds of a history.
const (
	// A test keeps its last maxOutcomes runs, and a file its last maxStates inputs.
	maxOutcomes = 50
	maxStates   = 3
	// A file has entries for up to maxTestsInFile tests, and the history for maxTests.
	maxTestsInFile = 100
	maxTests       = 2000
	// maxAge is how long a file is kept after its last run, and a test after its last failure.
	maxAge = 30 * 24 * time.Hour
	// maxMerged bounds the ids of the shards' attempts.
	maxMerged = 1000
)

// History is by the path of the test file.
type History struct {
	Files map[string]*File `json:"files"`
	// Merged has the ids of the shards' attempts that are counted, oldest first.
	Merged []string `json:"merged,omitempty"`
}

// File is what is known of one test file.
type File struct {
	// At is when it last ran, in Unix seconds.
	At int64 `json:"at"`
	// Runs counts its whole runs since it has had the tests that Names covers.
	Runs  int    `json:"runs,omitempty"`
	Names string `json:"names,omitempty"`
	// States are the inputs that it last ran on, newest first.
	States []*State `json:"states,omitempty"`
	// Tests is by id. It has the flaky ones, and those whose failure may yet turn out to be a flake.
	Tests map[string]*Test `json:"tests,omitempty"`
}

// State is what became of a file on one set of inputs.
type State struct {
	Inputs string `json:"inputs"`
	Reads  Reads  `json:"reads,omitempty"`
	// Passed means that each test has passed on them, but for those whose ids are in Except.
	Passed bool     `json:"passed,omitempty"`
	Except []string `json:"except,omitempty"`
}

// Test is a test that has failed.
type Test struct {
	Class string `json:"class,omitempty"`
	Name  string `json:"name"`
	// FailedAt is when it last did, in Unix seconds.
	FailedAt int64 `json:"failed_at"`
	// Outcomes has one for each run, oldest first.
	Outcomes []Outcome `json:"outcomes"`
}

// Outcome is what became of a test in one run. The zero value is one pass.
type Outcome struct {
	// Further counts the tries beyond the first, and Failures those of all tries that failed.
	Further  int `json:"further,omitempty"`
	Failures int `json:"failures,omitempty"`
	// Flaky means that the test has passed on the same inputs. Until then, Inputs names those for as long as the file keeps them.
	Flaky  bool   `json:"flaky,omitempty"`
	Inputs string `json:"inputs,omitempty"`
}

func (t *Test) isFlaky() bool {
	return slices.ContainsFunc(t.Outcomes, func(outcome Outcome) bool { return outcome.Flaky })
}

func (t *Test) isOpen() bool {
	return slices.ContainsFunc(t.Outcomes, func(outcome Outcome) bool { return outcome.Inputs != "" })
}

// Flake is a flaky test.
type Flake struct {
	File, ID, Class, Name string
	// Failures counts its flakes in its last Tries.
	Failures, Tries int
	FailedAt        time.Time
}

// Rate is the share of its tries that were flakes.
func (f Flake) Rate() float64 { return float64(f.Failures) / float64(f.Tries) }

// Flakes lists the tests that are flaky at that time, those that fail most often first.
func (h History) Flakes(now time.Time) (flakes []Flake) {
	for path, file := range h.Files {
		for id, test := range file.Tests {
			if !test.isFlaky() || isOld(test.FailedAt, now) {
				continue
			}
			flake := Flake{File: path, ID: id, Class: test.Class, Name: test.Name, FailedAt: time.Unix(test.FailedAt, 0).UTC()}
			for _, outcome := range test.Outcomes {
				flake.Tries += 1 + outcome.Further
				if outcome.Flaky {
					flake.Failures += outcome.Failures
				}
			}
			flakes = append(flakes, flake)
		}
	}
	slices.SortFunc(flakes, func(a, b Flake) int {
		return cmp.Or(cmp.Compare(b.Rate(), a.Rate()), cmp.Compare(a.File, b.File), cmp.Compare(a.ID, b.ID))
	})
	return flakes
}

func isOld(at int64, now time.Time) bool { return now.Sub(time.Unix(at, 0)).Abs() > maxAge }

// trim keeps the history within its bounds. Flaky tests are the last to go.
func (h *History) trim(now time.Time) {
	maps.DeleteFunc(h.Files, func(_ string, file *File) bool { return isOld(file.At, now) })
	type entry struct {
		*Test
		file *File
		id   string
	}
	var flaky, others []entry
	for _, file := range h.Files {
		for id, test := range file.Tests {
			switch isFlaky := test.isFlaky(); {
			case isOld(test.FailedAt, now) || (!isFlaky && !test.isOpen()):
				delete(file.Tests, id)
			case isFlaky:
				flaky = append(flaky, entry{test, file, id})
			default:
				others = append(others, entry{test, file, id})
			}
		}
	}
	newestFirst := func(a, b entry) int { return cmp.Compare(b.FailedAt, a.FailedAt) }
	slices.SortFunc(flaky, newestFirst)
	slices.SortFunc(others, newestFirst)
	all := slices.Concat(flaky, others)
	for _, spare := range all[min(len(all), maxTests):] {
		delete(spare.file.Tests, spare.id)
	}
	h.Merged = h.Merged[max(0, len(h.Merged)-maxMerged):]
}
