package suite

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/tool"
	"probe/results"
)

// Foreground opens one slot in the caller's own process, on its input and output.
type Foreground func(context.Context, task.Caller) dispatch.Dispatcher

// NewDebugService returns a service that runs every call as --debug asks.
func NewDebugService(p project.Project, open Foreground) *Service {
	s := NewService(p, nil)
	s.foreground = open
	return s
}

// Debugs reports whether the call must run in the caller's own process.
func (in Input) Debugs() bool { return in.Debug }

// NoTerminal is the answer to a call with debug that did not come from the command line.
func NoTerminal() error {
	return fault.New(fault.Usage, "debug needs the caller's own input and output. Run probe-coord with --debug in a shell.")
}

// resolveDebug turns off prepared state too, which would keep a breakpoint in a route or a migration from being met.
func (r *request) resolveDebug(*tool.Call) error {
	if !r.Debug {
		return nil
	}
	given := map[string]bool{
		"--runners": r.Runners != nil && *r.Runners != 1, "--timeout": r.Timeout != "" && r.setup.Timeout > 0,
		"--retries": r.policy.Retries > 0, "--repeat": r.policy.Repeat > 1, "--bail": r.Bail, "the coverage flags": r.measures(),
	}
	maps.DeleteFunc(given, func(_ string, is bool) bool { return !is })
	if len(given) > 0 {
		return fault.New(fault.Usage, "--debug runs each test once, in one process, with no limit. Leave out %s.", strings.Join(slices.Sorted(maps.Keys(given)), " and "))
	}
	r.runners, r.setup.Debug, r.setup.Mode, r.setup.Timeout, r.setup.Prepared = 1, true, task.Process, 0, nil
	return nil
}

func (s *Service) debug(ctx context.Context, call *tool.Call, in Input) (results.Result, error) {
	if s.foreground == nil {
		return results.Result{}, NoTerminal()
	}
	if !in.Debug {
		// These are the flags of the run whose failures are to be debugged.
		in.Runners, in.Timeout, in.Retries, in.Repeat, in.Bail = nil, "", nil, nil, false
	}
	in.Debug = false
	call.RetryWith(Name, in)
	in.Debug = true
	request, err := resolve(call, in)
	if err == nil {
		err = call.Project.EnsureHome()
	}
	if err != nil {
		return results.Result{}, err
	}
	if in.DryRun {
		call.Forget()
	}
	current := &session{Service: s, request: request, ctx: ctx, call: call, began: time.Now(), run: s.foreground(ctx, request.caller)}
	defer current.run.End()
	return current.answer()
}
