package check

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"probe/internal/base/display"
	"probe/internal/base/fault"
	"probe/internal/base/program"
	"probe/internal/protocol/fleet"
	"probe/internal/tool"
	"probe/results"
)

// Find looks for a program on the caller's PATH, or by a path from the project's root or the caller's folder.
func Find(call *tool.Call, name string) string {
	return cmp.Or(call.Env.LookPath(name, call.Project.Root), call.Env.LookPath(name, call.Cwd))
}

// LimitOf prefers --timeout-ms to the setting of that name.
func LimitOf(flag *int, setting string, value time.Duration) (program.Limit, error) {
	duration, err := tool.Timeout(flag, value)
	return program.Limit{Duration: duration, Setting: setting}, err
}

// Run runs a program as the caller would, in the project's root unless it names another folder.
func Run(ctx context.Context, call *tool.Call, command program.Call) (program.Output, error) {
	call.Report(tool.Progress{Phase: "Running " + command.Name})
	command.Dir = cmp.Or(command.Dir, call.Project.Root)
	return command.Run(ctx, fleet.WithoutSecrets(call.Env))
}

// NoVerdict is the result when the output does not say, or disagrees with the exit code.
func NoVerdict(o program.Output) results.Result {
	message := fmt.Sprintf("%s exited with %d, and its output has no verdict that Probe can read. It printed: %s", o.Name, o.Code, display.Gist(o.Stderr+"\n"+o.Stdout))
	return Verdict([]results.Failure{{ID: string(fault.UnreadableOutput), Message: message, Output: display.Cut(display.Printable(o.Stderr+"\n"+o.Stdout), maxMessageLength)}}, nil)
}
