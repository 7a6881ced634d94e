// Package architecture is architecture_check: the forbid_use rules of the settings, and the project's architecture tests.
package architecture

import (
	"context"
	"slices"
	"strings"

	"probe/internal/base/bounded"
	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/suite"
	"probe/internal/suite/quarantine"
	"probe/internal/tool"
	"probe/internal/tools/check"
	"probe/results"
)

// Name is the tool's name.
const Name = "architecture_check"

// Input is the arguments of architecture_check.
type Input struct {
	TimeoutMS *int `json:"timeout_ms,omitempty" help:"fail a test file after 'N' milliseconds; 0 for no limit"`
}

// Value is the value of a result.
type Value struct {
	Rules int `json:"rules"`
	// Files counts those that a rule covers, and Ran the tests.
	Files int `json:"files"`
	Ran   int `json:"ran"`
}

// Service runs the tests on the suite's runners.
type Service struct{ Suite *suite.Service }

// Check answers one call.
func (s Service) Check(ctx context.Context, call *tool.Call, in Input) (results.Result, error) {
	limit, err := check.LimitOf(in.TimeoutMS, "selective.timeout_ms", call.Config.Timeout)
	if err != nil {
		return results.Result{}, err
	}
	files, err := check.Files(call)
	if err != nil {
		return results.Result{}, err
	}
	rules := call.Config.Checks.Rules
	tests := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return !strings.HasSuffix(file, "Test.php") || !check.Within(file, []string{"tests/Architecture", "tests/Arch"})
	})
	if len(rules) == 0 && len(tests) == 0 {
		return results.Result{}, fault.New(fault.NothingChecked, "There is nothing to check. Add architecture.rules to %s, or *Test.php files to tests/Architecture.", config.File)
	}
	value := Value{Rules: len(rules)}
	failures, err := enforce(call.Project, rules, files, &value)
	if err != nil || len(tests) == 0 {
		return check.Verdict(failures, value), err
	}

	call.Config.Timeout = limit.Duration
	tested, err := s.run(ctx, call, tests)
	call.RetryWith(Name, in)
	if err != nil {
		tested = fault.Result(err)
	}
	ran, _ := tested.Value.(suite.Value)
	value.Ran = ran.Ran - ran.Skipped
	for _, failure := range tested.Failures {
		if strings.Trim(failure.ID, "0123456789") == "" {
			failure.ID = ""
		}
		failures = append(failures, failure)
	}
	if len(failures) == 0 && len(rules) == 0 && value.Ran == 0 {
		return results.Result{}, fault.New(fault.NothingChecked, "Every architecture test was skipped, and there is no rule.")
	}
	return check.Verdict(failures, value), ctx.Err()
}

// run runs these test files, whether or not the configuration of PHPUnit lists them.
func (s Service) run(ctx context.Context, call *tool.Call, tests []string) (results.Result, error) {
	var in suite.Input
	for _, test := range tests {
		in.Tests = append(in.Tests, call.Project.Path(test))
	}
	request, err := s.Suite.Resolve(call, in)
	if err != nil {
		return results.Result{}, err
	}
	request.ExtraFiles = request.Query.Tests
	// A check's result has no place for a failure that does not count.
	request.Quarantine = quarantine.List{}
	return s.Suite.RunRequest(ctx, call, request)
}

func enforce(p project.Project, rules []config.Rule, files []string, value *Value) (failures []results.Failure, err error) {
	forbidden := map[string][]string{}
	for _, rule := range rules {
		for _, pattern := range rule.Paths {
			covered := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
				return !strings.HasSuffix(file, ".php") || !matches(p, pattern, file) ||
					slices.ContainsFunc(rule.Except, func(except string) bool { return matches(p, except, file) })
			})
			if len(covered) == 0 {
				return nil, fault.New(fault.NothingChecked, "%s line %d: the rule's path, %s, covers no PHP file. Fix it or remove it.", config.File, rule.Line, pattern)
			}
			for _, file := range covered {
				forbidden[file] = append(forbidden[file], rule.Forbidden...)
			}
		}
	}
	value.Files = len(forbidden)
	for _, file := range files {
		if forbidden[file] == nil {
			continue
		}
		source, err := bounded.Generated.ReadFile(p.Path(file))
		if err != nil {
			return nil, fault.New(fault.NothingChecked, "A rule covers %s, which cannot be read: %v. Fix its permissions, or add it to the rule's except.", file, err)
		}
		for _, found := range violations(file, source, forbidden[file]) {
			failures = append(failures, check.Failure("forbidden use of "+found.name, file, found.line))
		}
	}
	return failures, nil
}

// matches takes a file, a folder or a pattern for either.
func matches(p project.Project, pattern, file string) bool {
	pattern, err := p.Relative(pattern, p.Root)
	return err == nil && check.Covers(pattern, file)
}
