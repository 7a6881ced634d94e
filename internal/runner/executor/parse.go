package executor

import (
	"encoding/json"
	"fmt"

	"probe/internal/protocol/task"
)

// parse finds the files that PHP cannot parse.
func (j job) parse(request task.Parse) error {
	t, err := j.fork(phpJob{Setup: request.Setup, Task: task.KindParse, Scripts: request.Files}, nil)
	if err != nil {
		return err
	}
	if t.answer == nil {
		return fmt.Errorf("parse the changed files: %s", t.whyUnanswered())
	}
	var answer task.Parsed
	if err := json.Unmarshal(t.answer, &answer.Problems); err != nil {
		return fmt.Errorf("read the list of syntax errors: %w", err)
	}
	return j.sink.Result(answer)
}
