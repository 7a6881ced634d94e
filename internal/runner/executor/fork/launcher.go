package fork

import (
	"context"
	"time"

	"probe/internal/protocol/task"
	"probe/internal/runner/executor/event"
	"probe/internal/runner/worker"
)

// Launcher starts the processes of one job, on a host and as the job's caller. It is a value: From
// returns another that forks from a later point, and leaves this one as it is.
type Launcher struct {
	*Host
	Caller task.Caller
	// Hurry is closed when the job, once cancelled, must end soon.
	Hurry <-chan struct{}
	// Progress takes the job's news.
	Progress func(task.Progress)
	// point is nil to fork from the warm parent.
	point *Point
	// standby is nil unless the standby may run the job.
	standby *Standby
}

// Process is one PHP process to start.
type Process struct {
	Spec worker.Spec
	// Request is what the PHP side reads, as JSON.
	Request any
	// Vendor is the folder of the installed packages, relative to the project.
	Vendor string
	// Timeout bounds the time between two calls of Receive that return true. Zero means no limit.
	Timeout  time.Duration
	Stopping worker.Stopping
	// Unchanging means that the caller finds out itself if the project changes, which spares a look at every cached script.
	Unchanging bool
	// Receive gets each event, and reports whether a new step began.
	Receive func(event.Event) (step bool)
}

// Launch runs one process, once, until it ends or parks. Jobs that start the test framework use Run.
func (l Launcher) Launch(ctx context.Context, p Process) (worker.Exit, error) {
	return l.Worker.Run(ctx, l.request(p))
}

func (l Launcher) request(p Process) worker.Request {
	l.readyAnalyses()
	request := worker.Request{
		Spec: p.Spec, Job: p.Request, Umask: l.Caller.Umask, OpenFiles: l.Caller.OpenFiles, OtherLimits: l.Caller.OtherLimits,
		Prepared: l.preparedDir(), Analyses: l.Project.AnalysesDir(),
		Vendor: l.Project.Path(p.Vendor), Timeout: p.Timeout, Stopping: p.Stopping, Unchanging: p.Unchanging,
		Handle: func(line []byte) bool {
			e, ok := event.Decode(line)
			if question, asks := e.(event.CommandQuestion); asks {
				l.judgeCommand(question)
				return false
			}
			return ok && p.Receive(e)
		},
	}
	if l.point != nil {
		request.Point = l.point.Key
	}
	if l.standby != nil {
		request.Standby = l.standby.Key
	}
	return request
}

// Spec says which PHP the test framework needs.
func (l Launcher) Spec(setup task.Setup) worker.Spec {
	env := l.Caller.Env.With(append(l.AppVariables(), l.TestVariables()...)...)
	spec := worker.Spec{PHP: l.Caller.PHP, Fork: setup.Mode == task.Fork, Opcache: setup.Opcache, Coverage: setup.Coverage, Env: env}
	if setup.Carry {
		spec.Carry = worker.Carry{Store: l.Project.WarmFile("compiled"), Vendor: l.Project.Path(setup.Vendor)}
	}
	return spec
}
