package executor

import (
	"probe/internal/base/fault"
	"probe/internal/protocol/task"
)

// prune has the app's own connection drop the databases that are no longer needed.
func (j job) prune(request task.Prune) error {
	t, err := j.fork(phpJob{Setup: request.Setup, Task: task.KindPrune, Prune: &request.Rule}, nil)
	if err != nil {
		return err
	}
	if t.answer == nil {
		return fault.New("database", "prune cannot use the tests' database server: %s. Check that it runs, and the app's settings for it.", t.whyUnanswered())
	}
	return j.sink.Result(t.answer)
}
