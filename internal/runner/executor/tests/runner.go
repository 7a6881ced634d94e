// Package tests runs units of tests and gives each its report. Recording and mutation run their tests through it too.
//
// The framework's exit code has the last word on a fork: no unit is green out of one that failed,
// unless another unit's failure accounts for that. Neither a batch nor the shared opcache may decide a
// verdict, so package confirm is asked about every failure that either could have caused. Only where
// many units fail of one cause do a few of them stand for the rest: see Streak.
package tests

import (
	"context"

	"probe/internal/protocol/task"
	"probe/internal/runner/executor/fork"
	"probe/results"
)

// Runner runs the units of one job.
type Runner struct {
	launcher fork.Launcher
	// announced is the unit whose tests are announced as they start, if any.
	announced string
	// whileRed and small are for the Request of each fork.
	whileRed, small bool
	// createdSnapshot has the units that wrote one in any of the job's forks. The fork that gives the
	// verdict may be a later one, which found the snapshot there.
	createdSnapshot map[string]bool
}

// NewRunner returns a runner that announces no test.
func NewRunner(launcher fork.Launcher) Runner {
	return Runner{launcher: launcher, createdSnapshot: map[string]bool{}}
}

// Begin starts PHP for a job of tests, and tells the coordinator in which mode it runs.
func Begin(ctx context.Context, launcher fork.Launcher, job task.Tests) (Runner, error) {
	runtime, err := launcher.Worker.Start(ctx, launcher.Spec(job.Setup))
	if err != nil {
		return Runner{}, err
	}
	news := task.Progress{Mode: job.Mode}
	if job.Mode == task.Fork && !runtime.CanFork {
		news = task.Progress{Mode: task.Process, Notice: "This PHP lacks the pcntl or posix extension, so each job starts a new process."}
	}
	launcher.Progress(news)

	r := NewRunner(launcher)
	r.small = job.Standby && len(job.Units) == 1 && (job.Record == nil || job.Record.Run == "")
	if job.Announce {
		r.announced = job.Units[0].ID
	}
	return r, nil
}

// On returns the same job's runner with another launcher, such as one that has a fork point.
func (r Runner) On(launcher fork.Launcher) Runner {
	r.launcher = launcher
	return r
}

// Answer is the job's answer for a unit's final report.
func (r Runner) Answer(report results.Report) task.Recorded {
	return task.Recorded{Report: report, CreatedSnapshot: r.createdSnapshot[report.Unit]}
}

// sender gives final reports to the sink.
func (r Runner) sender(sink task.Sink) Send {
	return func(report results.Report) error { return sink.Result(r.Answer(report)) }
}
