// Package prune drops the databases that Probe made on the tests' server and that are no longer needed.
package prune

import (
	"context"

	"probe/internal/coord"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/suite"
	"probe/internal/suite/workspace"
	"probe/internal/tool"
	"probe/results"
)

// Input is the arguments of prune.
type Input struct {
	All           bool   `json:"all,omitempty" help:"also drop the databases that this checkout's next run would use"`
	DryRun        bool   `json:"dry_run,omitempty" help:"list the databases that would be dropped, and drop none"`
	Configuration string `json:"configuration,omitempty" help:"read PHPUnit's configuration from 'FILE'"`
}

// Check finds what is wrong with the input or the project, without starting anything.
func Check(call *tool.Call, in Input) error {
	return suite.Check(call, suite.Input{Configuration: in.Configuration})
}

// Service prunes on one of the coordinator's runners.
type Service struct {
	Coordinator *coord.Coordinator
	Suite       *suite.Service
}

// Run answers one call. Its value is a task.Pruned.
func (s Service) Run(ctx context.Context, call *tool.Call, in Input) (results.Result, error) {
	request, err := suite.Resolve(call, suite.Input{Configuration: in.Configuration})
	if err != nil {
		return results.Result{}, err
	}
	settings := request.Settings
	if !settings.Toolchain.Laravel {
		return results.Result{Status: results.Passed, Value: task.Pruned{Dropped: []string{}, Kept: []string{}}}, nil
	}
	settings.Resident = s.Suite.IsResident()
	rule := task.PruneRule{Slots: settings.Runners, DryRun: in.DryRun}
	if in.All {
		rule.Slots = 0
	}
	// No runner of another machine is admitted, so the job stays on this one.
	run, err := s.Coordinator.Begin(ctx, call.RunID, settings.Caller, 1)
	if err != nil {
		return results.Result{}, err
	}
	defer run.End()
	pruned, err := dispatch.Ask[task.Pruned](run, task.KindPrune, task.Prune{Setup: settings.Setup(workspace.Job{}), Rule: rule})
	pruned.DryRun = in.DryRun
	return results.Result{Status: results.Passed, Value: pruned}, err
}
