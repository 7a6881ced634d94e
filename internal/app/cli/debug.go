package cli

import (
	"context"
	"os"

	xterm "golang.org/x/term"

	"probe/internal/app/registry"
	"probe/internal/app/runnercli"
	"probe/internal/base/fault"
	"probe/internal/protocol/fleet"
	"probe/internal/runner/worker"
	"probe/internal/tool"
	"probe/results"
)

func debugs(input any) bool {
	asks, ok := input.(interface{ Debugs() bool })
	return ok && asks.Debugs()
}

// debug runs the tests in a child of this process, which has its input and output.
func (in *invocation) debug(ctx context.Context, call *tool.Call, t tool.Tool, input any) (results.Result, error) {
	if in.network != (fleet.Network{}) || in.wait != 0 {
		return results.Result{}, fault.New(fault.Usage, "--debug runs on this machine alone. Leave out --listen, --nats and --wait.")
	}
	console := worker.Console{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	if in.screen == nil {
		// Stdout carries the result and nothing else.
		console.Out = os.Stderr
	} else {
		in.screen.Yield()
	}
	// A prompt that is killed leaves the terminal raw.
	if state, err := xterm.GetState(int(os.Stdin.Fd())); err == nil {
		defer func() {
			if now, err := xterm.GetState(int(os.Stdin.Fd())); err == nil && *now != *state {
				_ = xterm.Restore(int(os.Stdin.Fd()), state)
			}
		}()
	}
	t, err := registry.Debugging(call.Project, runnercli.Foreground(call.Project, console)).Tools().Find(t.Name)
	if err != nil {
		return results.Result{}, err
	}
	return t.Invoke(ctx, call, input), nil
}
