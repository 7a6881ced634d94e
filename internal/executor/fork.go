package executor

import (
	"cmp"
	"errors"
	"syscall"
	"time"

	"probe/internal/task"
	"probe/internal/worker"
	"probe/results"
)

// workerTries is how often a fork is started anew after its parent died under it.
const workerTries = 3

// phpJob is the request that the PHP side reads.
type phpJob struct {
	task.Setup
	Task string `json:"task"`
	Root string `json:"root"`
	// Files is nil to find all files but the Known ones.
	Files    map[string]phpFile `json:"files,omitzero"`
	Listings map[string][]int   `json:"listings,omitzero"`
	Known    []string           `json:"known,omitempty"`
	Needs    []string           `json:"needs,omitempty"`
	Scripts  []string           `json:"scripts,omitempty"`
	Keys     []string           `json:"keys,omitempty"`
	Announce bool               `json:"announce,omitempty"`
	Way      string             `json:"way,omitempty"`
	// MayRun has the command lines that a reference boot may start.
	MayRun []string `json:"may_run,omitempty"`
	// Prune is set in a job of that kind.
	Prune *task.PruneRule `json:"prune,omitempty"`
	// Prime, unless nil, makes the process a primer that has loaded these classes.
	Prime []string `json:"prime,omitzero"`
	// Reports is set in a job that joins coverage.
	Reports *phpReports `json:"reports,omitempty"`
}

type phpFile struct {
	task.File
	Unit int `json:"unit"`
}

// testsJob asks for a run of tests, as yet with no file.
func testsJob(setup task.Setup) phpJob {
	return phpJob{Setup: setup, Task: task.KindTests, Files: map[string]phpFile{}, Listings: map[string][]int{}}
}

// mostRestarts allows for a restart for each database that the migrations write to.
const mostRestarts = 20

// fork starts the project's runner once, and returns all that happened.
func (j job) fork(request phpJob, finished func(results.Test)) (*transcript, error) {
	request.Root, request.Announce = j.project.Root, j.announced != ""
	if err := j.refreshViews(request.Setup); err != nil {
		return nil, viewsError(err)
	}
	for deaths, restarts := 0, 0; ; {
		t := newTranscript(frames{root: j.project.Root, vendor: request.Vendor}, request.Timeout, finished)
		if request.Announce {
			t.starting = func(test results.Test) { j.sink.Progress(task.Progress{Unit: j.announced, Begun: &test}) }
		}
		began := time.Now()
		exit, err := j.worker.Run(j.ctx, worker.Request{
			Spec: j.attend(j.spec(request.Setup), request.Task), Job: request, Umask: j.caller.Umask, Prepared: j.preparedDir(),
			Vendor: j.project.Path(request.Vendor), Timeout: request.Timeout, Handle: t.receive, Primer: j.primerKey, Unchanging: request.Source != nil,
		})
		if err == nil && request.Task == task.KindTests {
			j.sink.Progress(task.Progress{Cost: t.costSince(began)})
		}
		if errors.As(err, new(worker.Restart)) {
			if restarts++; restarts < mostRestarts {
				continue
			}
			exit, err = worker.Exit{Code: 2, Output: "Probe kept starting it again, because " + err.Error() + "."}, nil
		}
		if errors.Is(err, worker.ErrAgain) {
			if deaths++; deaths < workerTries {
				continue
			}
			exit, err = worker.Exit{Signal: int(syscall.SIGKILL), Output: "The warm PHP process died with it, three times."}, nil
		}
		if err != nil {
			return nil, err
		}
		t.end(began, exit)
		j.keepImages(t.images, began)
		err = cmp.Or(t.measured.refusal(request.Setup), t.refusal(request.Setup))
		if err != nil || len(t.problems) > 0 || (!t.done && t.answer == nil && !exit.Primed) {
			err = cmp.Or(j.checkSpace(), err)
		}
		return t, err
	}
}
