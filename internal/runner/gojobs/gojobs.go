// Package gojobs does the interactive jobs that need no PHP. Only probe-runner links it, because its libraries slow a program's start.
package gojobs

import (
	"context"
	"encoding/json"
	"fmt"

	"probe/internal/protocol/task"
	"probe/internal/runner/browser"
	"probe/internal/runner/openapi"
)

// Executor does one job at a time.
type Executor struct{ browser browser.Browser }

// Serves implements runner.GoJobs.
func (*Executor) Serves(kind string) bool { return kind == task.KindOpenAPI || kind == task.KindBrowse }

// Execute implements runner.GoJobs.
func (e *Executor) Execute(ctx context.Context, kind string, payload []byte, caller task.Caller, sink task.Sink) error {
	if kind == task.KindOpenAPI {
		return answer(payload, sink, func(request task.OpenAPI) (task.Operations, error) { return openapi.Examine(ctx, request) })
	}
	return answer(payload, sink, func(request task.Browse) (task.Browsed, error) { return e.browser.Visit(ctx, request, caller.Env) })
}

// Close implements runner.GoJobs.
func (e *Executor) Close() { e.browser.Close() }

func answer[Request, Answer any](payload []byte, sink task.Sink, do func(Request) (Answer, error)) error {
	var request Request
	if err := json.Unmarshal(payload, &request); err != nil {
		return fmt.Errorf("read a job: %w", err)
	}
	answered, err := do(request)
	if err != nil {
		return err
	}
	return sink.Result(answered)
}
