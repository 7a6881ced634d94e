// Package autoprobe is auto_probe: it runs the few test files that are likeliest to show a fault in a change.
//
// It is a sample, and says so. Only run_affected gives a verdict on the suite.
package autoprobe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"probe/internal/base/fault"
	"probe/internal/project/config"
	"probe/internal/project/git"
	"probe/internal/suite"
	"probe/internal/suite/selection"
	"probe/internal/tool"
	"probe/internal/tools/autoprobe/advisor"
	"probe/results"
)

// Input is the arguments of auto_probe.
type Input struct {
	Paths tool.List `json:"paths,omitempty" help:"the changed files or folders ('PATHS'; default: all that differs from git's HEAD)"`
	Limit *int      `json:"limit,omitempty" help:"run at most 'N' test files (default 8)"`
}

// Value is the value of a result.
type Value struct {
	suite.Value
	// Selector is "heuristic" or "llm".
	Selector string `json:"selector"`
	// Impacted counts the test files that the change reaches.
	Impacted int `json:"impacted"`
	// Smoke lists the classes that were loaded because no test is impacted.
	Smoke any `json:"smoke,omitempty"`
}

// Check finds what is wrong with the input or the project, without starting anything.
func Check(call *tool.Call, in Input) error {
	if in.Limit != nil && *in.Limit < 1 {
		return fault.New(fault.Usage, "--limit is %d. Give a number from 1 up.", *in.Limit)
	}
	return suite.Check(call, suite.Input{Paths: in.Paths})
}

// Service samples one project's suite.
type Service struct {
	Suite *suite.Service
	// Smoke checks that the classes in some files load, and lists them in its value.
	Smoke func(ctx context.Context, call *tool.Call, paths []string) (results.Result, error)
}

// Run answers one call.
func (s Service) Run(ctx context.Context, call *tool.Call, in Input) (results.Result, error) {
	if err := Check(call, in); err != nil {
		return results.Result{}, err
	}
	request, err := s.Suite.Resolve(call, suite.Input{Paths: in.Paths})
	if err != nil {
		return results.Result{}, err
	}
	// Without paths it is still about a change: the one since git's HEAD.
	request.Query.Scope = selection.Affected
	return s.Suite.OpenToRun(ctx, call, request, func(opened *suite.Opened) (results.Result, error) {
		return s.sample(ctx, opened, *cmp.Or(in.Limit, &call.Config.Intelligence.Limit))
	})
}

func (s Service) sample(ctx context.Context, opened *suite.Opened, limit int) (results.Result, error) {
	changed, err := changeOf(ctx, opened)
	if err != nil {
		return results.Result{}, err
	}
	evidence, err := selection.LoadChange(opened.Sources(), changed, 0)
	if err != nil {
		return results.Result{}, err
	}
	reach := selection.ReachOf(opened.Catalog, evidence)
	impacted := rank(reach.Tests(), changed, opened.Graph, opened.Forecast)
	value, picked := Value{Selector: "heuristic", Impacted: len(impacted)}, impacted[:min(len(impacted), limit)]
	if advised := advise(ctx, opened, changed, impacted, limit); advised != nil {
		picked, value.Selector = advised, "llm"
	}
	if len(picked) == 0 {
		return s.smoke(ctx, opened, changed, value)
	}

	choice := reach.Choose(opened.Catalog, picked)
	if left := slices.DeleteFunc(slices.Clone(impacted), func(test string) bool { return slices.Contains(choice.Files, test) }); len(left) > 0 {
		opened.Notices.Add(fmt.Sprintf("This is a sample, without %d of the impacted test files. run_affected gives the verdict.", len(left)))
	}
	result, _, err := suite.Execute(ctx, opened, choice)
	if ran, ok := result.Value.(suite.Value); ok {
		value.Value = ran
		result.Value = value
	}
	return result, err
}

func changeOf(ctx context.Context, opened *suite.Opened) ([]string, error) {
	if paths := opened.Request.Query.Paths; len(paths) > 0 {
		for _, given := range paths {
			opened.Notices.Add(selection.Mistyped(opened.Sources(), given))
		}
		return opened.Workspace.FilesUnder(paths), nil
	}
	differing, err := selection.Differing(ctx, opened.Sources(), "HEAD")
	var unanswerable git.Unanswerable
	switch {
	case errors.As(err, &unanswerable):
		return nil, fault.New(fault.Git, "auto_probe cannot tell what changed, because %s. Name the files in --paths.", unanswerable)
	case err == nil && len(differing) == 0:
		return nil, fault.New(fault.Usage, "Nothing differs from git's HEAD. Name files in --paths, or use run_affected.")
	}
	return differing, err
}

// advise returns the endpoint's choice, or nil if there is none.
func advise(ctx context.Context, opened *suite.Opened, changed, impacted []string, limit int) []string {
	settings := opened.Call.Config.Intelligence
	if !settings.LLM {
		return nil
	}
	endpoint := advisor.Endpoint{URL: settings.Endpoint, Key: opened.Call.Env.Get(config.AdvisorKeyVariable), Timeout: settings.Timeout}
	tests, err := endpoint.Ask(ctx, advisor.Question{Paths: changed, Impacted: append([]string{}, impacted...), Tests: opened.Catalog.Paths(), Limit: limit})
	if err != nil {
		opened.Notices.Add(fmt.Sprintf("The heuristic chose, because %v.", err))
	}
	return tests
}

// smoke is the check for a change that no test reaches.
func (s Service) smoke(ctx context.Context, opened *suite.Opened, changed []string, value Value) (result results.Result, err error) {
	sources := slices.DeleteFunc(slices.Clone(changed), func(file string) bool {
		_, exists := opened.Workspace.Snapshot.Lookup(file)
		return !exists || !strings.HasSuffix(file, ".php") || strings.HasSuffix(file, ".blade.php")
	})
	if len(sources) == 0 {
		opened.Notices.Add("No test reaches the change, and it has no class to load, so nothing was checked.")
		result.Status = results.Passed
	} else {
		opened.Notices.Add("No test reaches the change, so it was only checked that its classes load.")
		result, err = s.Smoke(ctx, opened.Call, sources)
	}
	value.Smoke = result.Value
	value.Value = suite.Value{Selection: selection.Affected, Selected: []string{}, Mode: opened.Request.Settings.Mode, Notice: opened.Notices.String()}
	value.Untested, value.UntestedTotal = suite.Listed(sources)
	result.Value = value
	return result, err
}
