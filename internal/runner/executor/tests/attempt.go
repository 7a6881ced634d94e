package tests

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"probe/internal/protocol/task"
	"probe/internal/runner/executor/event"
	"probe/internal/runner/executor/fork"
	"probe/results"
)

const (
	// progressEvery spaces out the news of passing tests, but for the first maxUnspaced of a unit that runs alone.
	progressEvery = 100 * time.Millisecond
	maxUnspaced   = 50
)

// Attempt is one fork of tests.
type Attempt struct {
	*fork.Transcript
	// Reports has, for each unit in order, the report that this fork alone would give it.
	Reports []results.Report
}

// forkOnce runs units in one fork, and takes what it says at face value.
func (r Runner) forkOnce(ctx context.Context, setup task.Setup, units []task.Unit) (Attempt, error) {
	request := NewRequest(r.launcher, setup, units)
	request.Announce, request.WhileRed = r.announced != "", r.whileRed
	request.Prompt = r.launcher.MayUseStandby()
	request.Small = r.small || request.Prompt
	t, err := r.launcher.Run(ctx, request, r.listener(request, setup, units))
	if err != nil {
		return Attempt{}, err
	}

	if t.Crashed() {
		t.BlameDeath()
	} else {
		checkJUnit(t, filepath.Join(r.launcher.Worker.Scratch(), "junit.xml"))
		explainExitCode(t)
	}
	if t.Red() {
		addFailureContext(t, r.launcher.Worker, newPlainRun(r.launcher, setup, units, t.Version), newRepeater(r.launcher, setup))
		if err := r.launcher.CheckSpace(); err != nil {
			return Attempt{}, err
		}
	}
	r.noteSnapshots(t, units)
	return Attempt{Transcript: t, Reports: reportsOf(t, units, setup.Coverage)}, nil
}

// listener passes on a fork's progress.
func (r Runner) listener(request Request, setup task.Setup, units []task.Unit) fork.Listener {
	var listener fork.Listener
	if request.Announce {
		listener.Started = func(test results.Test) { r.launcher.Progress(task.Progress{Unit: r.announced, Begun: &test}) }
	}
	finished := make([]int, len(units))
	var lastSent time.Time
	listener.Finished = func(test results.Test) {
		unit := request.Files[test.File].Unit
		finished[unit]++
		news := task.Progress{Unit: units[unit].ID, Finished: finished[unit]}
		if test.Outcome.Red() {
			test.Repeat = newRepeater(r.launcher, setup).command(test)
			news.Failed = &test
		}
		if news.Failed != nil || time.Since(lastSent) > progressEvery || (len(units) == 1 && finished[unit] <= maxUnspaced) {
			lastSent = time.Now()
			r.launcher.Progress(news)
		}
	}
	return listener
}

func (r Runner) noteSnapshots(t *fork.Transcript, units []task.Unit) {
	for _, at := range fork.All[event.Snapshot](t) {
		for _, unit := range units {
			if slices.Contains(unit.Paths(), at.File) {
				r.createdSnapshot[unit.ID] = true
			}
		}
	}
}
