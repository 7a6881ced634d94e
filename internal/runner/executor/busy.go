package executor

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime"
	"time"

	"probe/internal/protocol/task"
	"probe/internal/runner/executor/fork"
	"probe/internal/runner/machineslots"
)

// maxMachineWait is how long a job waits for the machine's other slots before it runs all the same.
const maxMachineWait = 30 * time.Second

// countedAsBusy counts the slot among the machine's busy ones for the length of each job, so that
// several checkouts do not overload it.
func countedAsBusy(next handler) handler {
	return func(ctx context.Context, launcher fork.Launcher, payload []byte, sink task.Sink) error {
		limit, wait := launcher.Caller.MachineSlots, maxMachineWait
		if limit == 0 {
			wait = 0
		}
		release := machineslots.Take(ctx, filepath.Dir(launcher.Project.RuntimeDir()), cmp.Or(limit, runtime.GOMAXPROCS(0)), wait)
		defer release()
		return next(ctx, launcher, payload, sink)
	}
}
