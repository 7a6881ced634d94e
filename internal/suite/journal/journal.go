// Package journal keeps an account of the recent test runs and surveys for the page, also while they are under way.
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
	// Error is the id of the error that ended it, if one did.
	Error string `json:"error,omitempty"`
	// Phase is what it is doing, while that is not running tests.
	Phase string `json:"phase,omitempty"`

	// Done, Total and Failed count tests. While it runs they are the progress, in which each repeat counts.
	// Once it has ended, Done and Failed are those of the command's answer.
	Done   int `json:"done"`
	Total  int `json:"total"`
	Failed int `json:"failed"`
	// The next four are known once it has ended. Skipped counts tests, which Done includes, and OtherFailures what failed outside any.
	Skipped       int `json:"skipped,omitempty"`
	OtherFailures int `json:"other_failures,omitempty"`
	// FilesRun and FilesNotRun count the test files in which something ran, and those that lack a verdict.
	FilesRun    int `json:"files_run,omitempty"`
	FilesNotRun int `json:"files_not_run,omitempty"`
	// Flaky has the names of tests.
	Flaky []string `json:"flaky,omitempty"`
	// Quarantined counts the tests that failed in quarantine, which Done includes and Failed does not.
	Quarantined int `json:"quarantined,omitempty"`
	// Repeat is that of --repeat.
	Repeat int `json:"repeat,omitempty"`
	Spared
	results.RemarkCounts
	// PID is the coordinator's.
	PID int `json:"pid"`
}

// Spared is what selection kept a run from doing.
type Spared struct {
	// Reused and LeftOut count the test files with and without a green record, and ReusedSkipped the skipped tests of the former.
	Reused        int `json:"reused"`
	LeftOut       int `json:"left_out,omitempty"`
	ReusedSkipped int `json:"reused_skipped,omitempty"`
	// SavedMillis adds up the times that those files took when they ran.
	SavedMillis int64 `json:"saved_ms,omitempty"`
}

// Run is the whole account. A survey's has only its progress and its end.
type Run struct {
	Summary
	Notice   string            `json:"notice,omitempty"`
	Files    []File            `json:"files"`
	Jobs     []*Job            `json:"jobs"`
	Failures []results.Failure `json:"failures"`
	// Failures has a row for each cause, and FailuresCut counts the failures of the causes that it has no room for.
	FailuresCut int    `json:"failures_cut,omitempty"`
	Slowest     []Test `json:"slowest"`
	// Remarks are the risky tests, warnings and the like, and the reasons for skips.
	Remarks []results.Remark `json:"remarks,omitempty"`
	// NotRun has the test files that lack a verdict, and Untested the changes that no test reaches.
	NotRun   []string `json:"not_run,omitempty"`
	Untested []string `json:"untested,omitempty"`
}

// File is a test file that was selected.
type File struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}

func runsFolder(p project.Project) string { return filepath.Join(p.Home, "journal") }

func surveysFolder(p project.Project) string { return filepath.Join(runsFolder(p), "surveys") }

func document(path string) store.Document[Run] {
	return store.Document[Run]{Path: path, Version: formatVersion}
}

// Reader reads a file again only when it has changed. The zero value is ready, and safe for concurrent use.
type Reader struct {
	runs, surveys folderReader
}

// Runs has the test runs, the newest first. It leaves out those that cannot be read.
func (r *Reader) Runs(p project.Project) []Run { return r.runs.read(runsFolder(p)) }

// Surveys is Runs for surveys.
func (r *Reader) Surveys(p project.Project) []Run { return r.surveys.read(surveysFolder(p)) }

type folderReader struct {
	mu    sync.Mutex
	known map[string]reading
}

type reading struct {
	stamp tree.Stamp
	run   Run
}

func (r *folderReader) read(folder string) (runs []Run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	entries, _ := os.ReadDir(folder)
	known := map[string]reading{}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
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
