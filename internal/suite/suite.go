// Package suite is the main job: find a project's tests, choose among them, run them and give the verdict.
//
// A test file is left out only on evidence. When in doubt it runs more, and the result's notice says why.
package suite

import (
	"context"
	"sync/atomic"
	"time"

	"probe/internal/coord"
	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/record/input"
	"probe/internal/tool"
	"probe/results"
)

// Service runs one project's suite, and keeps what can be reused between calls. It is safe for concurrent use.
type Service struct {
	coordinator *coord.Coordinator
	scanner     *tree.Scanner
	catalogs    catalogCache
	graphs      graphCache
	habitsCache habitsCache
	warmer      warmer
	disk        *input.Disk
	stretcher   input.Stretcher
	books       bookCache
	boots       bootCache
	assets      assetCache
	sources     sourcesCache
	// parsed identifies the last files that were all found to parse.
	parsed      atomic.Pointer[tree.Hash]
	matrixFiles matrixFileCache
	// foreground is nil unless the service is for --debug.
	foreground Foreground
}

// NewService returns a service that uses the coordinator's runners.
func NewService(p project.Project, coordinator *coord.Coordinator) *Service {
	return &Service{coordinator: coordinator, scanner: tree.NewScanner(p.Root), disk: input.NewDisk(p)}
}

// Run answers one call of run_affected.
func (s *Service) Run(ctx context.Context, call *tool.Call, in Input) (_ results.Result, err error) {
	if in.Debug || s.foreground != nil {
		return s.debug(ctx, call, in)
	}
	var current *session
	defer func() {
		if err != nil && (current == nil || current.journal == nil) {
			in.NoteEarlyError(call, err)
		}
	}()
	if in.Runners == nil {
		in.Runners = s.coordinator.DefaultRunners()
	}
	request, err := resolve(call, in)
	if err != nil {
		return results.Result{}, err
	}
	if in.DryRun {
		call.Forget()
	}
	if err := call.Project.EnsureHome(); err != nil {
		return results.Result{}, err
	}
	current = &session{Service: s, request: request, ctx: ctx, call: call, began: time.Now()}
	// Filling opcache costs more than compiling once, so without a daemon it is on only for a long plan.
	request.setup.Opcache = call.Config.Opcache && (s.warmer.enabled || s.coordinator.IsOpen())
	s.warmer.pause()
	defer s.warmer.resume(current)
	run, err := s.coordinator.Begin(ctx, call.RunID, request.caller, request.runners)
	if err != nil {
		return results.Result{}, err
	}
	defer run.End()
	current.run, run.Waiting = run, func(news string) { call.Report(tool.Progress{Phase: news}) }
	if s.coordinator.IsOpen() {
		current.shared = run
	}
	return current.answer()
}

// RunFiles runs these test files, whether or not the runner's configuration lists them.
func (s *Service) RunFiles(ctx context.Context, call *tool.Call, files []string) (results.Result, error) {
	in := Input{insists: true}
	for _, file := range files {
		in.Tests = append(in.Tests, call.Project.Path(file))
	}
	return s.Run(ctx, call, in)
}

// Cool drops what is warm, in a daemon that goes on.
func (s *Service) Cool() {
	s.catalogs.mu.Lock()
	s.catalogs.last = nil
	s.catalogs.mu.Unlock()
	s.boots.mu.Lock()
	s.boots.byWay = nil
	s.boots.mu.Unlock()
	s.coordinator.Cool()
}
