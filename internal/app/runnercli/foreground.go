package runnercli

import (
	"context"

	"probe/internal/project"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/runner"
	"probe/internal/runner/worker"
	"probe/internal/suite"
)

// Foreground runs a call's jobs on one slot of this process, and its tests on the console.
func Foreground(p project.Project, console worker.Console) suite.Foreground {
	return func(ctx context.Context, caller task.Caller) dispatch.Dispatcher {
		return runner.NewDirect(ctx, p, caller, 1, &console)
	}
}
