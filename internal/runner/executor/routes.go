package executor

import (
	"encoding/json"
	"fmt"

	"probe/internal/protocol/task"
)

// routes boots the app under the test environment and reads its router.
func (j job) routes(setup task.Setup) error {
	t, err := j.fork(phpJob{Setup: setup, Task: task.KindRoutes}, nil)
	if err != nil {
		return err
	}
	var answer task.Routes
	if t.answer == nil {
		answer.Failure = t.whyUnanswered()
	} else if err := json.Unmarshal(t.answer, &answer.Routes); err != nil {
		return fmt.Errorf("read the list of routes: %w", err)
	}
	return j.sink.Result(answer)
}
