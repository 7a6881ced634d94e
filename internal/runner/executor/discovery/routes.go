package discovery

import (
	"context"
	"encoding/json"
	"fmt"

	"probe/internal/protocol/task"
	"probe/internal/runner/executor/fork"
)

// Routes boots the app under the test environment and reads its router.
func Routes(ctx context.Context, launcher fork.Launcher, setup task.Setup, sink task.Sink) error {
	t, err := launcher.Run(ctx, launcher.Header(task.KindRoutes, setup), fork.Listener{})
	if err != nil {
		return err
	}
	if t.Answer == nil {
		return sink.Result(task.Routes{Failure: t.WhyUnanswered()})
	}
	var answer task.Routes
	if err := json.Unmarshal(t.Answer, &answer.Routes); err != nil {
		return fmt.Errorf("read the list of routes: %w", err)
	}
	return sink.Result(answer)
}
