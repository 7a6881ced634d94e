// Package explain says why a test file is or is not selected, or which tests a source file reaches. It runs no test.
package explain

import (
	"context"
	"fmt"
	"strings"

	"probe/internal/base/fault"
	"probe/internal/record/input"
	"probe/internal/suite"
	"probe/internal/suite/cost"
	"probe/internal/suite/reuse"
	"probe/internal/suite/selection"
	"probe/internal/tool"
	"probe/results"
)

// Input is the arguments of explain.
type Input struct {
	Path          string `json:"path" argument:"PATH" help:"the test file or source file ('PATH')"`
	Configuration string `json:"configuration,omitempty" help:"read PHPUnit's configuration from 'FILE'"`
}

// Value is the value of a result.
type Value struct {
	Path string `json:"path"`
	// Kind is "test" or "source".
	Kind string `json:"kind"`
	// Selected says whether a call with no flags would run the test file.
	Selected *bool  `json:"selected,omitempty"`
	Reason   string `json:"reason"`
	// Changes has the test file's inputs that have changed.
	Changes      []string `json:"changes,omitempty"`
	ChangesTotal int      `json:"changes_total,omitempty"`
	// Causes has what makes the test file depend on more than it is seen to use.
	Causes []cost.Cause `json:"causes,omitempty"`
	// Tests has the test files that the source file reaches.
	Tests  []Reached `json:"tests,omitzero"`
	Notice string    `json:"notice,omitempty"`
}

// Reached is a test file, and how a source file reaches it.
type Reached struct {
	Path string `json:"path"`
	How  string `json:"how"`
}

// dryRun is the call whose choice is explained.
func (in Input) dryRun() suite.Input {
	return suite.Input{DryRun: true, Configuration: in.Configuration}
}

// Check finds what is wrong with the input or the project, without starting anything.
func Check(call *tool.Call, in Input) error {
	if in.Path == "" {
		return fault.New(fault.Usage, "explain needs a file, as in `probe explain tests/Unit/CartTest.php`.")
	}
	return suite.Check(call, in.dryRun())
}

// Service explains one project's selection.
type Service struct{ Suite *suite.Service }

// Run answers one call.
func (s Service) Run(ctx context.Context, call *tool.Call, in Input) (results.Result, error) {
	if err := Check(call, in); err != nil {
		return results.Result{}, err
	}
	request, err := s.Suite.Resolve(call, in.dryRun())
	if err != nil {
		return results.Result{}, err
	}
	return s.Suite.Open(ctx, call, request, func(opened *suite.Opened) (results.Result, error) {
		file, err := call.Project.Relative(in.Path, call.Cwd)
		if err != nil {
			return results.Result{}, err
		}
		var value Value
		if opened.Catalog.Has(file) {
			value, err = explainTest(ctx, opened.Sources(), file)
			value.Reason = strings.TrimSpace(value.Reason + " " + opened.Team.Origin(file, opened.Records))
		} else {
			value, err = explainSource(opened.Sources(), file)
		}
		if err != nil {
			return results.Result{}, err
		}
		opened.Notices.Add(value.Notice)
		value.Notice = opened.Notices.String()
		return results.Result{Status: results.Passed, Value: value}, nil
	})
}

func explainTest(ctx context.Context, src selection.Sources, test string) (Value, error) {
	query := selection.Query{Scope: selection.All}
	evidence, err := selection.Load(ctx, src, query)
	if err != nil {
		return Value{}, err
	}
	choice, err := selection.Choose(src.Catalog, evidence, query)
	if err != nil {
		return Value{}, err
	}
	reason, selected := choice.Reasons[test]
	value := Value{Path: test, Kind: "test", Selected: &selected, Reason: reason.String(), Causes: cost.CausesOf(src.Records, test)}
	switch {
	case !selected:
		value.Reason = "Its last green result holds. " + describeInputs(src.Records, test, src.Workspace.Settings.Toolchain.Vendor)
	case reason.Kind == selection.Stale || reason.Kind == selection.Wasted:
		value.Changes, value.ChangesTotal = suite.Listed(evidence.Stale[test])
	}
	return value, nil
}

func describeInputs(records *reuse.Records, test, vendor string) string {
	var packages, outputs int
	own := map[string]bool{}
	for key := range records.Validator.Inputs(test) {
		switch {
		case key.IsOutput():
			outputs++
		case key.Kind == input.File && strings.HasPrefix(key.Name, vendor+"/"):
			packages++
		case key.IsContent():
			own[key.Name] = true
		}
	}
	return fmt.Sprintf("Unchanged: the environment, project files (%d), package files (%d), and config keys, routes and events (%d).%s",
		len(own), packages, outputs, describeBreadth(records, test))
}

// describeBreadth is a sentence about the broadest of the test's inputs, after a space, or nothing if none is broad.
func describeBreadth(records *reuse.Records, test string) string {
	for _, broad := range []struct {
		kind   input.Kind
		change string
	}{{input.Tree, "Any change"}, {input.Assets, "A change to any file that is not PHP"}, {input.Names, "Any added or removed file"}} {
		if why := records.WhyBroad(test, broad.kind); why != "" {
			return " " + broad.change + " selects it, because " + why + "."
		}
	}
	return ""
}

func explainSource(src selection.Sources, file string) (Value, error) {
	if mistake := selection.Mistyped(src, file); mistake != "" {
		return Value{}, fault.New(fault.Usage, "%s", mistake)
	}
	evidence, err := selection.LoadChange(src, src.Workspace.FilesUnder([]string{file}), 0)
	if err != nil {
		return Value{}, err
	}
	reach := selection.ReachOf(src.Catalog, evidence)
	value := Value{Path: file, Kind: "source", Tests: []Reached{}, Notice: reach.Doubt}
	for _, test := range reach.Tests() {
		value.Tests = append(value.Tests, Reached{test, reach.How[test]})
	}
	value.Reason = fmt.Sprintf("It reaches %d of %d test files.", len(value.Tests), len(src.Catalog.Files))
	return value, nil
}
