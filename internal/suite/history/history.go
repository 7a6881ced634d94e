// Package history keeps what earlier runs learned of each test file, such as how long it takes.
//
// It shapes plans, and never verdicts: with a wrong history a run is only slower.
package history

import (
	"time"

	"probe/internal/project/tree"
)

// History is by the path of the test file.
type History struct {
	Files map[string]File `json:"files"`
}

// File is what is known of one test file.
type File struct {
	Millis float64 `json:"ms,omitempty"`
	// Alone means that the file once failed only because of its batch, or of being split.
	Alone bool `json:"alone,omitempty"`
	// Red and Hash are the file's verdict and content when it last ran.
	Red  bool      `json:"red,omitempty"`
	Hash tree.Hash `json:"hash,omitempty"`
	// Tests has each test's milliseconds, for a file that may be worth splitting.
	Tests map[string]float64 `json:"tests,omitempty"`
	// Writes has the project's paths that it wrote when it was last recorded.
	Writes []string `json:"writes,omitempty"`
	// After is the unit that came before it in its fork, when it last passed. NeedsOthers means that it was then seen to fail alone.
	After       string `json:"after,omitempty"`
	NeedsOthers bool   `json:"needs_others,omitempty"`
	// Code is the project's, when Tests and After were learned. Any edit may lead tests to state that they share.
	Code string `json:"code,omitempty"`
}

// MinPart is the least time that makes a part of a file worth its own fork.
const MinPart = 60 * time.Millisecond

// Duration converts the milliseconds that reports and the history have.
func Duration(millis float64) time.Duration { return time.Duration(millis * float64(time.Millisecond)) }
