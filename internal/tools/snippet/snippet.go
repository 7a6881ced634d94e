// Package snippet is the probe tool: PHP that runs once in the booted app, and leaves nothing behind.
//
// Snippets have runners of their own, so none waits for a suite. A snippet is never run twice for one call.
package snippet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync"

	"probe/internal/base/fault"
	"probe/internal/coord"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/tool"
	"probe/internal/tools/snippet/literal"
	"probe/results"
)

// Service runs one project's snippets. It is safe for concurrent use.
type Service struct {
	coordinator *coord.Coordinator
	// running has the jobs, which may outlast their calls by the time that a process takes to end.
	running sync.WaitGroup

	mu    sync.Mutex
	state State
}

// State describes the worker that answered last. It is empty before the first snippet.
type State struct {
	// Isolation is "fork" or "process".
	Isolation    string `json:"isolation,omitempty"`
	MigrateError string `json:"migrate_error,omitempty"`
	Notice       string `json:"notice,omitempty"`
}

// NewService returns a service that uses the coordinator's interactive runners.
func NewService(coordinator *coord.Coordinator) *Service { return &Service{coordinator: coordinator} }

// Close returns once no job is left. Calls must have ended before.
func (s *Service) Close() { s.running.Wait() }

// State is for status.
func (s *Service) State() State {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

// Run answers one call of probe.
func (s *Service) Run(ctx context.Context, call *tool.Call, in Input) (results.Result, error) {
	call.Throwaway()
	script, err := s.Script(call, in)
	if err != nil {
		return results.Result{}, err
	}
	return script.Run(ctx, nil)
}

// Smoke checks that these files parse and that their classes load. The value lists the classes.
func (s *Service) Smoke(ctx context.Context, call *tool.Call, paths []string) (results.Result, error) {
	script, err := s.Script(call, Input{Code: `return \Probe\Worker\Snippet\Smoke::load($files);`})
	if err != nil {
		return results.Result{}, err
	}
	return script.Returning(int(maxCodeBytes)).Run(ctx, literal.Map{{Key: "files", Value: literal.Strings(paths)}})
}

// Script is a snippet that another tool can run many times. Each run starts afresh.
type Script struct {
	service *Service
	call    *tool.Call
	request task.Snippet
	caller  task.Caller
}

// Script checks the input, and runs nothing yet.
func (s *Service) Script(call *tool.Call, in Input) (Script, error) {
	request, caller, err := resolve(call, in)
	if err == nil {
		// The state folder must ignore itself before a runner keeps an image there.
		err = call.Project.EnsureHome()
	}
	return Script{s, call, request, caller}, err
}

// Code is the PHP.
func (s Script) Code() string { return s.request.Code }

// Returning lets the value be that many bytes.
func (s Script) Returning(bytes int) Script {
	s.request.MaxValueBytes = bytes
	return s
}

// Run gives the result of probe. Its value, if there is one, is a json.RawMessage.
func (s Script) Run(ctx context.Context, variables literal.Map) (results.Result, error) {
	if variables != nil {
		s.request.Variables = literal.Of(variables)
	}
	evaluated, err := s.service.evaluate(ctx, s.request, s.caller, s.call.Config.Snippets.Workers)
	if err != nil {
		return results.Result{}, cmp.Or(context.Cause(ctx), err)
	}
	state := State{Isolation: task.Fork, MigrateError: evaluated.MigrateError}
	if !evaluated.Forked && !evaluated.InBoot {
		state.Isolation, state.Notice = task.Process, "Each snippet boots the app in a process of its own, because `fork` is off or PHP lacks pcntl or posix."
	}
	s.service.mu.Lock()
	s.service.state = state
	s.service.mu.Unlock()
	return resultOf(s.request, evaluated), nil
}

// evaluate returns as soon as the answer has come, and leaves the job to end by itself.
func (s *Service) evaluate(ctx context.Context, request task.Snippet, caller task.Caller, workers int) (task.Evaluated, error) {
	own, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, cancel)()
	var evaluated task.Evaluated
	outcome := make(chan error, 2)
	s.running.Go(func() {
		defer cancel()
		err := s.coordinator.Interact(own, caller, workers, dispatch.Work{
			Kind: task.KindSnippet, Payload: request,
			Result: func(payload json.RawMessage) error {
				outcome <- json.Unmarshal(payload, &evaluated)
				return nil
			},
			Lost: func() ([]dispatch.Work, error) {
				return nil, fault.New(fault.RunnerLost, "The runner died during the snippet, which may have run in part. Run it again; %s may say why.", s.coordinator.LogPath())
			},
		})
		if err == nil {
			err = errors.New("a snippet ended without an answer")
		}
		outcome <- err
	})
	err := <-outcome
	return evaluated, err
}
