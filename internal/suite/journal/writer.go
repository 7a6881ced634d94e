package journal

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"probe/internal/base/fault"
	"probe/internal/project/store"
	"probe/internal/tool"
	"probe/internal/tool/lastrun"
	"probe/results"
)

const (
	writeEvery  = 300 * time.Millisecond
	maxFailures = 100
	maxJobs     = 5000
	// maxNamed is how many of a cause's tests are kept.
	maxNamed = 300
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

// Selection is what a run is about to do.
type Selection struct {
	Scope  string
	Files  []File
	Spared Spared
	Repeat int
	Notice string
}

// Tests keeps the account of a call that is going to run tests, from before it selects them until run returns.
func Tests(call *tool.Call, run func(*Writer) (results.Result, error)) (results.Result, error) {
	w := begin(call, runsFolder(call.Project))
	defer w.listen(call)()
	result, err := run(w)
	w.end(result, err)
	return result, err
}

// Survey keeps the account of a survey.
func Survey(call *tool.Call, run func() (results.Result, error)) (results.Result, error) {
	w := begin(call, surveysFolder(call.Project))
	defer w.listen(call)()
	w.Selected(Selection{Scope: "mutants"})
	result, err := run()
	w.end(result, err)
	return result, err
}

// begin writes nothing yet, so that a short run writes only once.
func begin(call *tool.Call, folder string) *Writer {
	if call.Project.EnsureHome() != nil {
		return nil
	}
	// A call that ends before it is invoked has no id.
	id := cmp.Or(call.RunID, lastrun.NewID())
	w := &Writer{path: filepath.Join(folder, id+".json"), pause: writeEvery}
	w.change(func() { w.run.Summary = Summary{ID: id, Status: Running, Began: time.Now(), PID: os.Getpid()} })
	return w
}

// listen has the call's progress come here as well, until stop is called.
func (w *Writer) listen(call *tool.Call) (stop func()) {
	watcher := call.Watcher
	call.Watcher = func(progress tool.Progress) {
		if watcher != nil {
			watcher(progress)
		}
		w.progress(progress)
	}
	return func() { call.Watcher = watcher }
}

// Selected says that the tests are chosen.
func (w *Writer) Selected(s Selection) {
	w.change(func() {
		w.run.Selection, w.run.Files, w.run.Spared, w.run.Repeat, w.run.Notice = s.Scope, s.Files, s.Spared, s.Repeat, s.Notice
		w.run.Phase = ""
	})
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

// progress takes a phase, or else the counts and the failures that are new.
func (w *Writer) progress(progress tool.Progress) {
	w.change(func() {
		w.run.Phase = progress.Phase
		if progress.Total > 0 {
			w.run.Done, w.run.Total, w.run.Failed = progress.Done, progress.Total, progress.Failed
		}
		for _, message := range progress.Failures[:min(len(progress.Failures), maxFailures-len(w.run.Failures))] {
			w.run.Failures = append(w.run.Failures, results.Failure{Message: message})
		}
		for _, detailed := range progress.Details {
			if at := slices.IndexFunc(w.run.Failures, func(row results.Failure) bool { return row.Message == detailed.Message }); at >= 0 {
				w.run.Failures[at] = detailed
			}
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

// Ran takes what the tests showed, which is what the command's answer counts too.
func (w *Writer) Ran(summary results.Summary, untested []string, notice string) {
	w.change(func() {
		w.run.Done, w.run.Failed, w.run.Skipped, w.run.Flaky = summary.Ran, summary.Failed, summary.Skipped, summary.Flaky
		w.run.FilesRun, w.run.FilesNotRun, w.run.Quarantined = len(summary.Files), len(summary.NotRun), len(summary.Quarantined)
		w.run.NotRun, w.run.Untested, w.run.Notice, w.run.Slowest = summary.NotRun, untested, notice, slowest(summary.Reports)
	})
}

// end writes the account for the last time, and drops the oldest.
func (w *Writer) end(result results.Result, err error) {
	if err != nil {
		result = fault.Result(err)
	}
	w.change(func() {
		if w.timer != nil {
			w.timer.Stop()
		}
		w.run.conclude(result, w.now())
		// A mistyped command is no run, nor is one that passed without coming to any choice of tests.
		if w.run.Error == string(fault.Usage) || (result.Status == results.Passed && w.run.Selection == "") {
			_ = os.Remove(w.path)
			return
		}
		_ = document(w.path).Write(w.run)
		store.KeepNewest(filepath.Dir(w.path), "*.json", maxRuns)
	})
}

func (r *Run) conclude(result results.Result, millis int64) {
	r.Status, r.Millis, r.Phase = result.Status, millis, ""
	r.Remarks, r.RemarkCounts = result.Remarks, results.CountRemarks(result.Remarks)
	causes := results.Grouped(slices.Concat(result.Failures, result.Forgiven), maxNamed)
	r.Failures = causes[:min(len(causes), maxFailures)]
	for _, cause := range causes[len(r.Failures):] {
		r.FailuresCut += max(1, cause.Count)
	}
	switch {
	case result.Status == results.Failed:
		r.OtherFailures = max(0, len(result.Failures)-r.Failed)
	case len(result.Failures) > 0:
		r.Error = result.Failures[0].ID
	}
	for _, job := range r.Jobs {
		job.End = cmp.Or(job.End, millis)
	}
}
