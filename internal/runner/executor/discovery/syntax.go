package discovery

import (
	"context"
	"encoding/json"
	"fmt"

	"probe/internal/protocol/task"
	"probe/internal/runner/executor/fork"
)

// parseRequest names the files to parse.
type parseRequest struct {
	fork.Header
	Scripts []string `json:"scripts,omitempty"`
}

// SyntaxErrors finds the files that PHP cannot parse.
func SyntaxErrors(ctx context.Context, launcher fork.Launcher, job task.Parse, sink task.Sink) error {
	t, err := launcher.Run(ctx, parseRequest{Header: launcher.Header(task.KindParse, job.Setup), Scripts: job.Files}, fork.Listener{})
	if err != nil {
		return err
	}
	if t.Answer == nil {
		return fmt.Errorf("parse the changed files: %s", t.WhyUnanswered())
	}
	var answer task.Parsed
	if err := json.Unmarshal(t.Answer, &answer.Problems); err != nil {
		return fmt.Errorf("read the list of syntax errors: %w", err)
	}
	return sink.Result(answer)
}
