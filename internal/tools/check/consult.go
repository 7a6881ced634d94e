package check

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"probe/internal/base/fault"
	"probe/internal/coord"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/fleet"
	"probe/internal/protocol/task"
	"probe/internal/tool"
)

// Consult has an interactive runner do a job that needs no PHP, once at most.
func Consult[T any](ctx context.Context, coordinator *coord.Coordinator, call *tool.Call, kind string, payload any) (answer T, err error) {
	unanswered := fmt.Errorf("a %s job ended without an answer", kind)
	caller := task.Caller{Env: fleet.WithoutSecrets(call.Env), Umask: call.Umask, OpenFiles: call.OpenFiles, OtherLimits: call.OtherLimits}
	err = coordinator.Interact(ctx, caller, call.Config.Snippets.Workers, dispatch.Work{
		Kind: kind, Payload: payload,
		Result: func(result json.RawMessage) error {
			unanswered = nil
			return json.Unmarshal(result, &answer)
		},
		Lost: func() ([]dispatch.Work, error) {
			return nil, fault.New(fault.RunnerLost, "The runner died during the check. Run it again; %s may say why.", coordinator.LogPath())
		},
	})
	if err != nil {
		return answer, cmp.Or(context.Cause(ctx), err)
	}
	return answer, unanswered
}
