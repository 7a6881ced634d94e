// Package suite is run_affected. It wires the stages, each a package below it that takes and returns values:
//
//	workspace   the project as the call finds it
//	catalog     the test files
//	reuse       the stored records, held against the workspace
//	selection   the evidence, and from it the files to run
//	schedule    the jobs, and one report for each unit
//	recording   the records of what ran
//	gate        the verdict
//
// Service.Open does the first three. Other tools start from there too, and call the later stages that they need.
package suite

import (
	"context"

	"probe/internal/coord"
	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/record"
	"probe/internal/suite/catalog"
	"probe/internal/suite/reuse"
	"probe/internal/suite/selection"
	"probe/internal/suite/staticgraph"
	"probe/internal/suite/untested"
	"probe/internal/suite/workspace"
	"probe/internal/tool"
	"probe/results"
)

// Service runs one project's suite, and keeps what can be reused between calls. It is safe for concurrent use.
type Service struct {
	// Exactly one of coordinator and foreground is set. The second is for --debug.
	coordinator *coord.Coordinator
	foreground  Foreground
	warmer      warmer

	reader   *workspace.Reader
	catalogs catalog.Cache
	graphs   staticgraph.Cache
	records  tree.Cache[*record.Cache]
	boots    reuse.BootCache
	baseline untested.Baseline
	parser   untested.Parser
}

// NewService returns a service that uses the coordinator's runners.
func NewService(p project.Project, coordinator *coord.Coordinator) *Service {
	return &Service{coordinator: coordinator, reader: workspace.NewReader(p)}
}

// Run answers one call of run_affected.
func (s *Service) Run(ctx context.Context, call *tool.Call, in Input) (results.Result, error) {
	if in.Debug || s.foreground != nil {
		return s.debug(ctx, call, in)
	}
	request, err := s.Resolve(call, in)
	if err != nil {
		return results.Result{}, err
	}
	return s.RunRequest(ctx, call, request)
}

// RunRequest is Run for a request that has been resolved.
func (s *Service) RunRequest(ctx context.Context, call *tool.Call, request Request) (results.Result, error) {
	return s.OpenToRun(ctx, call, request, func(opened *Opened) (results.Result, error) {
		choice, err := Choose(ctx, opened)
		if err != nil {
			return results.Result{}, err
		}
		if request.Input.DryRun {
			value, err := Preview(opened, choice)
			if err != nil {
				return results.Result{}, err
			}
			return results.Result{Status: results.Passed, Value: value}, nil
		}
		result, _, err := Execute(ctx, opened, choice)
		return result, err
	})
}

// Choose answers the request's query.
func Choose(ctx context.Context, opened *Opened) (selection.Choice, error) {
	evidence, err := selection.Load(ctx, opened.Sources(), opened.Request.Query)
	if err != nil {
		return selection.Choice{}, err
	}
	choice, err := selection.Choose(opened.Catalog, evidence, opened.Request.Query)
	opened.Notices.AddAll(choice.Notices)
	return choice, err
}

// Cool drops what is warm, in a daemon that goes on.
func (s *Service) Cool() {
	s.catalogs.Drop()
	s.boots.Drop()
	s.coordinator.Cool()
}
