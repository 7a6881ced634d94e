package suite

import (
	"context"

	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/tool"
	"probe/results"
)

// PruneInput is the arguments of prune.
type PruneInput struct {
	All           bool   `json:"all,omitempty" help:"also drop the databases that this checkout's next run would use"`
	DryRun        bool   `json:"dry_run,omitempty" help:"list the databases that would be dropped, and drop none"`
	Configuration string `json:"configuration,omitempty" help:"read PHPUnit's configuration from 'FILE'"`
}

// CheckPrune finds what is wrong with the input or the project, without starting anything.
func CheckPrune(call *tool.Call, in PruneInput) error {
	return Check(call, Input{Configuration: in.Configuration})
}

// Prune answers one call of prune.
func (s *Service) Prune(ctx context.Context, call *tool.Call, in PruneInput) (results.Result, error) {
	request, err := resolve(call, Input{Configuration: in.Configuration})
	if err != nil {
		return results.Result{}, err
	}
	if !request.toolchain.Laravel {
		return results.Result{Status: results.Passed, Value: task.Pruned{Dropped: []string{}, Kept: []string{}}}, nil
	}
	rule := task.PruneRule{Slots: request.runners, DryRun: in.DryRun}
	if in.All {
		rule.Slots = 0
	}
	// No runner of another machine is admitted, so the job stays on this one.
	run, err := s.coordinator.Begin(ctx, call.RunID, request.caller, 1)
	if err != nil {
		return results.Result{}, err
	}
	defer run.End()
	request.setup.Opcache = call.Config.Opcache && s.warmer.enabled
	pruned, err := dispatch.Ask[task.Pruned](run, task.KindPrune, task.Prune{Setup: request.setup, Rule: rule})
	pruned.DryRun = in.DryRun
	return results.Result{Status: results.Passed, Value: pruned}, err
}
