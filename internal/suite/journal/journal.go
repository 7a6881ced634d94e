// Package journal keeps an account of the recent test runs for the page, also while they are under way.
//
// It is for people: no verdict rests on it, and a failure to write it fails nothing.
package journal

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"probe/internal/project"
	"probe/internal/project/store"
	"probe/internal/project/tree"
	"probe/results"
)

const (
	formatVersion = 1
	maxRuns       = 30
)

// The statuses of a run that has no result.
const (
	Running     results.Status = "running"
	Interrupted results.Status = "interrupted"
)

// Summary is a run's line in the history.
type Summary struct {
	ID     string         `json:"id"`
	Status results.Status `json:"status"`
	Began  time.Time      `json:"began"`
	// Millis is 0 until it has ended.
	Millis    int64  `json:"ms"`
	Selection string `json:"selection"`
	// Done, Total and Failed count tests, and Reused files.
	Done   int `json:"done"`
	Total  int `json:"total"`
	Failed int `json:"failed"`
	Reused int `json:"reused"`
	// Skipped counts tests too, once the run has ended. Done includes them.
	Skipped int `json:"skipped,omitempty"`
	// Flaky has the names of tests.
	Flaky []string `json:"flaky,omitempty"`
	// PID is the coordinator's.
	PID int `json:"pid"`
}

// Run is the whole account.
type Run struct {
	Summary
	Notice   string            `json:"notice,omitempty"`
	Files    []File            `json:"files"`
	Jobs     []*Job            `json:"jobs"`
	Failures []results.Failure `json:"failures"`
	Slowest  []Test            `json:"slowest"`
}

// File is a test file that was selected.
type File struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}

// Test is one of the slowest.
type Test struct {
	Name   string  `json:"name"`
	File   string  `json:"file"`
	Millis float64 `json:"ms"`
}

func folder(p project.Project) string { return filepath.Join(p.Home, "journal") }

func document(path string) store.Document[Run] {
	return store.Document[Run]{Path: path, Version: formatVersion}
}

// Reader reads a file again only when it has changed. The zero value is ready, and safe for concurrent use.
type Reader struct {
	mu    sync.Mutex
	known map[string]reading
}

type reading struct {
	stamp tree.Stamp
	run   Run
}

// Runs has the newest first. It leaves out those that cannot be read.
func (r *Reader) Runs(p project.Project) (runs []Run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	entries, _ := os.ReadDir(folder(p))
	known := map[string]reading{}
	for _, entry := range entries {
		path := filepath.Join(folder(p), entry.Name())
		if filepath.Ext(path) != ".json" {
			continue
		}
		began := time.Now()
		one, signature := r.known[path], tree.Stat(path)
		if !one.stamp.Holds(signature) || one.run.Status == Running {
			one.stamp = tree.NewStamp(began, signature)
			one.run, _ = document(path).Read()
		}
		known[path] = one
		if one.run.Status == Running && syscall.Kill(one.run.PID, 0) == syscall.ESRCH {
			one.run.Status = Interrupted
		}
		if one.run.ID != "" {
			runs = append(runs, one.run)
		}
	}
	r.known = known
	slices.SortFunc(runs, func(a, b Run) int { return b.Began.Compare(a.Began) })
	return runs
}
