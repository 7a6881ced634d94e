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
	"probe/internal/suite/selection"
	"probe/internal/suite/workspace"
	"probe/internal/tool"
	"probe/results"
)

// Service runs one project's suite, and keeps what can be reused between calls. It is safe for concurrent use.
type Service struct {
	coordinator *coord.Coordinator
	finder      *finder
	warmer      warmer
}

// NewService returns a service that uses the coordinator's runners.
func NewService(p project.Project, coordinator *coord.Coordinator) *Service {
	return &Service{coordinator: coordinator, finder: newFinder(p)}
}

// Run answers one call of run_affected.
func (s *Service) Run(ctx context.Context, call *tool.Call, in Input) (results.Result, error) {
	if in.Debug {
		return results.Result{}, NoTerminal()
	}
	request, err := s.Resolve(call, in)
	if err != nil {
		return results.Result{}, err
	}
	return s.RunRequest(ctx, call, request)
}

// RunRequest is Run for a request that has been resolved.
func (s *Service) RunRequest(ctx context.Context, call *tool.Call, request Request) (results.Result, error) {
	return s.OpenToRun(ctx, call, request, func(opened *Opened) (results.Result, error) { return chooseAndRun(ctx, opened) })
}

// Open finds the suite, and gives the result of use. If the project's code fails before any test file
// loads, use is not called, and the result is that failure.
func (s *Service) Open(ctx context.Context, call *tool.Call, request Request, use func(*Opened) (results.Result, error)) (results.Result, error) {
	var found Found
	s.warmer.pause()
	defer func() { s.warmer.resume(s.warmUpFor(found)) }()
	begin := func() (runners, error) { return s.begin(ctx, call, request.Settings) }
	return s.finder.open(ctx, call, request, begin, func(opened *Opened) (results.Result, error) {
		found = opened.Found
		return use(opened)
	})
}

func (s *Service) begin(ctx context.Context, call *tool.Call, settings workspace.Settings) (runners, error) {
	run, err := s.coordinator.Begin(ctx, call.RunID, settings.Caller, settings.Runners)
	if err != nil {
		return runners{}, err
	}
	run.Waiting = func(news string) { call.Report(tool.Progress{Phase: news}) }
	if settings.Remote {
		return runners{dispatcher: run, shared: run}, nil
	}
	return runners{dispatcher: run}, nil
}

func chooseAndRun(ctx context.Context, opened *Opened) (results.Result, error) {
	choice, err := Choose(ctx, opened)
	if err != nil {
		return results.Result{}, err
	}
	if opened.Request.Input.DryRun {
		value, err := Preview(opened, choice)
		if err != nil {
			return results.Result{}, err
		}
		return results.Result{Status: results.Passed, Value: value}, nil
	}
	result, _, err := Execute(ctx, opened, choice)
	return result, err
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
	s.finder.catalogs.Drop()
	s.finder.boots.Drop()
	s.finder.team.Forget()
	s.coordinator.Cool()
}
