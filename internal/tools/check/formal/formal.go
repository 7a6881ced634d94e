// Package formal is formal_check: bridges to Alloy, TLC, Dafny and Lean.
//
// A counterexample or a proof that does not hold is a failure. A specification that the prover cannot read is an error.
package formal

import (
	"context"

	"probe/internal/base/fault"
	"probe/internal/base/program"
	"probe/internal/base/subprocess"
	"probe/internal/tool"
	"probe/internal/tools/check"
	"probe/results"
)

const (
	// inline stands for the file of a specification that was given as code.
	inline = "spec"
)

// Input is the arguments of formal_check.
type Input struct {
	File      string `json:"file,omitempty" argument:"FILE" help:"the specification's 'FILE': .als, .tla, .dfy or .lean"`
	Code      string `json:"code,omitempty" help:"the specification's 'TEXT', in place of a file; it needs bridge"`
	Bridge    string `json:"bridge,omitempty" help:"the prover's 'NAME': alloy, tla, dafny or lean (default: by the file's extension)"`
	Config    string `json:"config,omitempty" help:"TLC's 'CONFIG', as a file or as text (default: the .cfg beside the file)"`
	TimeoutMS *int   `json:"timeout_ms,omitempty" help:"give up after 'N' milliseconds; 0 for no limit"`
}

// Value is the value of a result.
type Value struct {
	Bridge string `json:"bridge"`
	// Checked counts Alloy's commands, TLC's distinct states, Dafny's verified members or Lean's declarations.
	Checked int `json:"checked"`
}

// Check answers one call.
func Check(ctx context.Context, call *tool.Call, in Input) (results.Result, error) {
	b, err := in.bridge(call)
	if err != nil {
		return results.Result{}, err
	}
	checker := program.Call{Name: b.title}
	checker.Limit, err = check.LimitOf(in.TimeoutMS, "formal.timeout_ms", call.Config.Checks.Formal.Timeout)
	if err != nil {
		return results.Result{}, err
	}
	scratch, err := subprocess.NewScratch("probe-formal-")
	if err != nil {
		return results.Result{}, fault.New(fault.State, "Probe cannot make a temporary folder: %v. Free some space there.", err)
	}
	defer scratch.Remove()
	s, err := in.spec(call, b, scratch.Path)
	if err == nil {
		checker.Command, err = b.command(call, scratch.Path)
	}
	if err != nil {
		return results.Result{}, err
	}
	arguments, dir, err := b.prepare(s)
	if err != nil {
		return results.Result{}, err
	}
	checker.Command, checker.Dir = append(checker.Command, arguments...), dir
	out, err := check.Run(ctx, call, checker)
	if err != nil {
		return results.Result{}, err
	}
	return b.verdict(s, out)
}
