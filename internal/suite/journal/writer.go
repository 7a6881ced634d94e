package journal

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/project/store"
	"probe/internal/tool"
	"probe/results"
)

const (
	writeEvery  = 300 * time.Millisecond
	maxFailures = 100
	maxSlowest  = 15
	maxJobs     = 5000
)

// Writer keeps one run's account. A nil one does nothing.
type Writer struct {
	path string

	mu  sync.Mutex
	run Run
	// timer is set while a write is due. pause grows with the time that one takes.
	timer *time.Timer
	pause time.Duration
}

// Job is a batch of files on one runner. Its times are milliseconds since the run began.
type Job struct {
	Runner string `json:"runner"`
	Start  int64  `json:"start"`
	// End is 0 while it runs.
	End   int64  `json:"end"`
	Parts []Part `json:"parts"`

	writer *Writer
}

// Part is a file within a job.
type Part struct {
	Path   string  `json:"path"`
	Millis float64 `json:"ms"`
	// Verdict is empty until there is one.
	Verdict results.Status `json:"verdict,omitempty"`
}

// Begin writes nothing yet, so that a short run writes only once. The writer must be ended.
func Begin(p project.Project, run Run) *Writer {
	w := &Writer{path: filepath.Join(folder(p), run.ID+".json"), pause: writeEvery}
	w.change(func() {
		w.run = run
		w.run.Status, w.run.PID = Running, os.Getpid()
	})
	return w
}

func (w *Writer) change(apply func()) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	apply()
	if w.timer != nil || w.run.Status != Running {
		return
	}
	w.timer = time.AfterFunc(w.pause, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.timer = nil
		if w.run.Status == Running {
			began := time.Now()
			_ = document(w.path).Write(w.run)
			w.pause = max(writeEvery, 50*time.Since(began))
		}
	})
}

func (w *Writer) now() int64 { return max(1, time.Since(w.run.Began).Milliseconds()) }

// Progress takes the counts, and the failures that are new.
func (w *Writer) Progress(progress tool.Progress) {
	w.change(func() {
		w.run.Done, w.run.Total, w.run.Failed = progress.Done, progress.Total, progress.Failed
		for _, message := range progress.Failures[:min(len(progress.Failures), maxFailures-len(w.run.Failures))] {
			w.run.Failures = append(w.run.Failures, results.Failure{Message: message})
		}
	})
}

// Job returns one that is not in the account until it has started.
func (w *Writer) Job(paths []string) *Job {
	job := &Job{writer: w}
	for _, path := range paths {
		job.Parts = append(job.Parts, Part{Path: path})
	}
	return job
}

// Started says that a runner has taken it.
func (j *Job) Started(runner string) {
	j.writer.change(func() {
		if j.Start == 0 && len(j.writer.run.Jobs) < maxJobs {
			j.writer.run.Jobs = append(j.writer.run.Jobs, j)
		}
		j.Runner, j.Start, j.End = runner, j.writer.now(), 0
	})
}

// Answered takes a unit's report.
func (j *Job) Answered(report results.Report) {
	j.writer.change(func() {
		for i, part := range j.Parts {
			if millis, has := report.Millis[part.Path]; has || part.Path == report.Unit {
				j.Parts[i] = Part{part.Path, millis, map[bool]results.Status{false: results.Passed, true: results.Failed}[report.Red()]}
			}
		}
	})
}

// Ended says that its runner is done with it, or gone.
func (j *Job) Ended() { j.writer.change(func() { j.End = j.writer.now() }) }

// End writes the account for the last time, and drops the oldest.
func (w *Writer) End(result results.Result, err error, flaky []string, reports []results.Report) {
	if err != nil {
		result = fault.Result(err)
	}
	w.change(func() {
		if w.timer != nil {
			w.timer.Stop()
		}
		failures := slices.Concat(result.Failures, result.Forgiven)
		w.run.Status, w.run.Millis, w.run.Flaky = result.Status, w.now(), flaky
		w.run.Failures, w.run.Failed, w.run.Slowest = failures[:min(len(failures), maxFailures)], len(result.Failures), slowest(reports)
		w.run.Skipped = skipped(reports)
		for _, job := range w.run.Jobs {
			job.End = cmp.Or(job.End, w.run.Millis)
		}
		_ = document(w.path).Write(w.run)
		store.KeepNewest(filepath.Dir(w.path), "*.json", maxRuns)
	})
}

func skipped(reports []results.Report) (count int) {
	for _, report := range reports {
		for _, test := range report.Tests {
			if test.Outcome == results.TestSkipped {
				count++
			}
		}
	}
	return count
}

func slowest(reports []results.Report) (tests []Test) {
	for _, report := range reports {
		for _, test := range report.Tests {
			millis := test.Seconds * 1000
			at, _ := slices.BinarySearchFunc(tests, millis, func(t Test, millis float64) int { return cmp.Compare(millis, t.Millis) })
			if at < maxSlowest {
				tests = slices.Insert(tests, at, Test{test.Title(), test.File, millis})
				tests = tests[:min(len(tests), maxSlowest)]
			}
		}
	}
	return tests
}
