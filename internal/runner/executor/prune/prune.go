// Package prune is the job that drops the test databases which are no longer needed.
package prune

import (
	"context"

	"probe/internal/base/fault"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor/fork"
)

type request struct {
	fork.Header
	Rule task.PruneRule `json:"prune"`
}

// Run has the app's own connection drop them, since only the app knows its server and password.
func Run(ctx context.Context, launcher fork.Launcher, job task.Prune, sink task.Sink) error {
	t, err := launcher.Run(ctx, request{Header: launcher.Header(task.KindPrune, job.Setup), Rule: job.Rule}, fork.Listener{})
	if err != nil {
		return err
	}
	if t.Answer == nil {
		return fault.New(fault.Database, "prune cannot use the tests' database server: %s. Check that it runs, and the app's settings for it.", t.WhyUnanswered())
	}
	return sink.Result(t.Answer)
}
