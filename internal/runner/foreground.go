package runner

import (
	"context"

	"probe/internal/coord"
	"probe/internal/project"
	"probe/internal/protocol/task"
	"probe/internal/runner/worker"
	"probe/internal/suite"
)

// Foreground runs a call's jobs on one slot of this process, and its tests on the console.
func Foreground(p project.Project, console worker.Console) suite.Foreground {
	return func(ctx context.Context, caller task.Caller) coord.Dispatcher {
		d := newDirect(ctx, p, caller, 1)
		d.console = &console
		return d
	}
}
