package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"probe/internal/base/display"
	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/base/subprocess"
	"probe/internal/protocol/fleet"
	"probe/internal/tool"
	"probe/results"
)

const largestOutput = 64 << 20

// Find looks for a program on the caller's PATH, or by a path from the project's root or the caller's folder.
func Find(call *tool.Call, name string) string {
	return cmp.Or(call.Env.LookPath(name, call.Project.Root), call.Env.LookPath(name, call.Cwd))
}

// Program is a call of a wrapped program.
type Program struct {
	// Name is for messages.
	Name string
	// Command is the path, and then the arguments.
	Command []string
	// Dir is empty for the project's root.
	Dir string
	// Variables are set on top of the caller's.
	Variables []string
	Limit     Limit
}

// Output is how a program ended.
type Output struct {
	Name           string
	Code           int
	Stdout, Stderr string
}

// Run runs the program as the caller would.
func (p Program) Run(ctx context.Context, call *tool.Call) (Output, error) {
	call.Report(tool.Progress{Phase: "Running " + p.Name})
	p.Dir = cmp.Or(p.Dir, call.Project.Root)
	return p.RunIn(ctx, fleet.WithoutSecrets(call.Env))
}

// RunIn returns an error if the program did not run to its end, or said too much.
func (p Program) RunIn(ctx context.Context, env environ.Env) (Output, error) {
	ctx, cancel := p.Limit.Bound(ctx, p.Name)
	defer cancel()
	stdout, stderr := subprocess.Capture{Limit: largestOutput}, subprocess.Capture{Limit: largestOutput}
	code, err := subprocess.Command{
		Path: p.Command[0], Args: p.Command[1:], Dir: p.Dir, Stdout: &stdout, Stderr: &stderr,
		Env: env.With(append(p.Variables, "NO_COLOR=1")...),
	}.Run(ctx)
	out := Output{p.Name, code, stdout.String(), stderr.String()}
	switch {
	case err != nil && errors.Is(err, context.Cause(ctx)):
		return out, err
	case err != nil:
		return out, fault.New(MissingTool, "%s cannot be started: %v. Reinstall it, or the program that its first line names.", p.Name, err)
	case code == 127 && out.Stdout == "":
		return out, fault.New(MissingTool, "%s needs a program that is missing: %s. Install that, or put it on PATH.", filepath.Base(p.Command[0]), display.Gist(out.Stderr))
	case stdout.IsCut() || stderr.IsCut():
		return out, fault.New(Unreadable, "%s printed more than %d MiB. Run it by itself to see why.", p.Name, largestOutput>>20)
	}
	return out, nil
}

// NoVerdict is the result when the output does not say, or disagrees with the exit code.
func (o Output) NoVerdict() results.Result {
	message := fmt.Sprintf("%s exited with %d, and its output has no verdict that Probe can read. It printed: %s", o.Name, o.Code, display.Gist(o.Stderr+"\n"+o.Stdout))
	return Verdict([]results.Failure{{ID: Unreadable, Message: message, Output: display.Cut(display.Printable(o.Stderr+"\n"+o.Stdout), longestMessage)}}, nil)
}
