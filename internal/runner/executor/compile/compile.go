// Package compile is the job that compiles and links some of the project's classes, and runs none of their code.
// An edit to a method that a test never enters can still fail that test, if the class no longer loads.
package compile

import (
	"context"
	"encoding/json"
	"maps"

	"probe/internal/protocol/task"
	"probe/internal/runner/executor/fork"
)

// request names the files to compile.
type request struct {
	fork.Header
	Scripts []string `json:"scripts"`
}

// progress is what one fork has shown. Tried counts the files that it began, the last of which may have ended it.
type progress struct {
	task.Compiled
	Tried int `json:"tried"`
}

// Run answers with one task.Compiled. A fork that ends without a word vouches for none of the files that are left.
func Run(ctx context.Context, launcher fork.Launcher, job task.Compile, sink task.Sink) error {
	answer := task.Compiled{Clean: map[string]string{}}
	for left := job.Files; len(left) > 0; {
		t, err := launcher.Run(ctx, request{Header: launcher.Header(task.KindCompile, job.Setup), Scripts: left}, fork.Listener{})
		if err != nil {
			return err
		}
		var shown progress
		if json.Unmarshal(t.Answer, &shown) != nil || shown.Tried < 1 || shown.Tried > len(left) {
			break
		}
		maps.Copy(answer.Clean, shown.Clean)
		left = left[shown.Tried:]
	}
	return sink.Result(answer)
}
