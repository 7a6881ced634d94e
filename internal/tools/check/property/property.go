// Package property is property_check: a snippet that must return true for generated values.
//
// Each case is a snippet of its own, so none sees what another did, and a seed gives the same cases on any machine.
package property

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"strings"

	"probe/internal/base/display"
	"probe/internal/base/fault"
	"probe/internal/project/config"
	"probe/internal/tool"
	"probe/internal/tools/check"
	"probe/internal/tools/snippet"
	"probe/internal/tools/snippet/literal"
	"probe/results"
)

const (
	maxShrinkTries = 1000
	shownBytes     = 200
)

//go:embed builtin
var builtin embed.FS

// Input is the arguments of property_check.
type Input struct {
	Code       string `json:"code,omitempty" argument:"CODE" help:"the property: 'PHP' that returns true for every case"`
	File       string `json:"file,omitempty" help:"take the PHP from 'FILE' instead"`
	Property   string `json:"property,omitempty" help:"run the built-in property with this 'NAME': addition_commutative, sort_idempotent or strlen_reverse"`
	Generators string `json:"generators,omitempty" help:"the variables and their 'TYPES', such as: int<0,100> $qty, list<string> $names (default: the code's @var tags, and int for $input, $a and $b)"`
	Cases      *int   `json:"cases,omitempty" help:"try 'N' cases (default 20)"`
	Seed       *int   `json:"seed,omitempty" help:"generate the cases from 'N' (default 1)"`
	Database   string `json:"database,omitempty" help:"run on the database of this 'KIND', as probe does"`
	TimeoutMS  *int   `json:"timeout_ms,omitempty" help:"give up after 'N' milliseconds in all; 0 for no limit"`
}

// Complete reads code from stdin or a pipe, as probe does.
func (in *Input) Complete(stdin tool.Stdin) error {
	if in.Property != "" {
		return nil
	}
	code := snippet.Input{Code: in.Code, File: in.File}
	err := code.Complete(stdin)
	in.Code, in.File = code.Code, code.File
	return err
}

// Value is the value of a result.
type Value struct {
	// Cases counts those that ran, without the tries at shrinking.
	Cases int `json:"cases"`
	Seed  int `json:"seed"`
	// Shrinks counts the steps from the case that failed to the one that is shown.
	Shrinks int `json:"shrinks,omitempty"`
}

// Service runs properties in the app.
type Service struct{ Snippets *snippet.Service }

func (in Input) snippet() (snippet.Input, error) {
	code := snippet.Input{Code: in.Code, File: in.File, Database: in.Database}
	switch own := strings.TrimSpace(in.Code) != "" || in.File != ""; {
	case own == (in.Property != ""):
		return code, fault.New(fault.Usage, "property_check needs either code that returns true, as in 'return abs($a) >= 0;', or --property.")
	case in.Cases != nil && (*in.Cases < 1 || *in.Cases > config.MaxCases):
		return code, fault.New(fault.Usage, "--cases is %d. Give a number from 1 to %d.", *in.Cases, config.MaxCases)
	case own:
		return code, nil
	}
	source, err := builtin.ReadFile("builtin/" + in.Property + ".php")
	code.Code = string(source)
	if err != nil {
		entries, _ := builtin.ReadDir("builtin")
		var names []string
		for _, entry := range entries {
			names = append(names, strings.TrimSuffix(entry.Name(), ".php"))
		}
		return code, fault.New(fault.Usage, "There is no built-in property %q. Give one of %s, or code of your own.", in.Property, strings.Join(names, ", "))
	}
	return code, nil
}

// Vet finds what is wrong with the input or the project, without starting anything.
func Vet(call *tool.Call, in Input) error {
	code, err := in.snippet()
	if err == nil {
		_, err = variablesOf(in.Generators, code.Code)
	}
	if err != nil {
		return err
	}
	return snippet.Check(call, code)
}

// Check answers one call.
func (s Service) Check(ctx context.Context, call *tool.Call, in Input) (results.Result, error) {
	code, err := in.snippet()
	if err != nil {
		return results.Result{}, err
	}
	script, err := s.Snippets.Script(call, code)
	if err != nil {
		return results.Result{}, err
	}
	t := trial{script: script.Returning(shownBytes)}
	t.variables, err = variablesOf(in.Generators, script.Code())
	if err != nil {
		return results.Result{}, err
	}
	limit, err := check.LimitOf(in.TimeoutMS, "property.timeout_ms", call.Config.Checks.Property.Timeout)
	if err != nil {
		return results.Result{}, err
	}
	bounded, cancel := limit.Bound(ctx, "The property")
	defer cancel()

	value, cases := Value{Seed: *cmp.Or(in.Seed, new(1))}, *cmp.Or(in.Cases, &call.Config.Checks.Property.Cases)
	for value.Cases < cases {
		given := caseOf(t.variables, int64(value.Seed), value.Cases)
		value.Cases++
		call.Report(tool.Progress{Phase: fmt.Sprintf("Case %d of %d", value.Cases, cases)})
		failure, err := t.run(bounded, given)
		switch {
		case err != nil:
			return results.Result{}, err
		case failure == nil:
			continue
		case snippet.NeverStarted(*failure):
			return check.Verdict([]results.Failure{*failure}, nil), nil
		}
		call.Report(tool.Progress{Phase: "Shrinking"})
		smallest := t.shrink(bounded, given, failure, &value.Shrinks)
		failure.Message = fmt.Sprintf("case %d of seed %d, %s: %s", value.Cases, value.Seed, display.Cut(describe(smallest), 600), failure.Message)
		failure.Detail = strings.TrimSpace(fmt.Sprintf("Input: %s\nBefore shrinking: %s\n%s", describe(smallest), describe(given), failure.Detail))
		failure.Seed = new(int64(value.Seed))
		return check.Verdict([]results.Failure{*failure}, value), ctx.Err()
	}
	return check.Verdict(nil, value), nil
}

func describe(given literal.Map) string {
	parts := make([]string, 0, len(given))
	for _, pair := range given {
		parts = append(parts, fmt.Sprintf("$%s = %s", pair.Key, literal.Of(pair.Value)))
	}
	return cmp.Or(strings.Join(parts, ", "), "with no input")
}
