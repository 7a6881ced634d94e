// Package program runs another maker's program, such as PHPStan or Lightpanda, within a time limit, and
// turns the ways in which that can go wrong into errors for the user.
package program

import (
	"context"
	"errors"
	"path/filepath"

	"probe/internal/base/display"
	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/base/subprocess"
)

const maxOutput = 64 << 20

// Call is one run of a program.
type Call struct {
	// Name is for messages.
	Name string
	// Command is the path, and then the arguments.
	Command []string
	Dir     string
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

// Run returns an error if the program did not run to its end, or said too much.
func (c Call) Run(ctx context.Context, env environ.Env) (Output, error) {
	ctx, cancel := c.Limit.Bound(ctx, c.Name)
	defer cancel()
	stdout, stderr := subprocess.Capture{Limit: maxOutput}, subprocess.Capture{Limit: maxOutput}
	code, err := subprocess.Command{
		Path: c.Command[0], Args: c.Command[1:], Dir: c.Dir, Stdout: &stdout, Stderr: &stderr,
		Env: env.With(append(c.Variables, "NO_COLOR=1")...),
	}.Run(ctx)
	out := Output{c.Name, code, stdout.String(), stderr.String()}
	switch {
	case err != nil && errors.Is(err, context.Cause(ctx)):
		return out, err
	case err != nil:
		return out, fault.New(fault.MissingTool, "%s cannot be started: %v. Reinstall it, or the program that its first line names.", c.Name, err)
	case code == 127 && out.Stdout == "":
		return out, fault.New(fault.MissingTool, "%s needs a program that is missing: %s. Install that, or put it on PATH.", filepath.Base(c.Command[0]), display.Gist(out.Stderr))
	case stdout.IsCut() || stderr.IsCut():
		return out, fault.New(fault.UnreadableOutput, "%s printed more than %d MiB. Run it by itself to see why.", c.Name, maxOutput>>20)
	}
	return out, nil
}
