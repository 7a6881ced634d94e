package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"probe/graph"
	"probe/internal/base/fault"
	"probe/internal/project/config"
	"probe/internal/project/git"
	"probe/internal/suite/advisor"
	"probe/internal/tool"
	"probe/results"
)

// AutoInput is the arguments of auto_probe.
type AutoInput struct {
	Paths tool.List `json:"paths,omitempty" help:"the changed files or folders ('PATHS'; default: all that differs from git's HEAD)"`
	Limit *int      `json:"limit,omitempty" help:"run at most 'N' test files (default 8)"`
}

// AutoValue is the value of a result of auto_probe.
type AutoValue struct {
	Value
	// Selector is "heuristic" or "llm".
	Selector string `json:"selector"`
	// Impacted counts the test files that the change reaches.
	Impacted int `json:"impacted"`
	// Smoke lists the classes that were loaded because no test is impacted.
	Smoke any `json:"smoke,omitempty"`
}

// Smoker checks that the classes in some files load, and lists them in its value.
type Smoker func(ctx context.Context, call *tool.Call, paths []string) (results.Result, error)

// sampling is the part of a request that auto_probe adds.
type sampling struct {
	limit int
	smoke Smoker
}

// CheckAuto finds what is wrong with the input or the project, without starting anything.
func CheckAuto(call *tool.Call, in AutoInput) error {
	if in.Limit != nil && *in.Limit < 1 {
		return fault.New(fault.Usage, "--limit is %d. Give a number from 1 up.", *in.Limit)
	}
	return Check(call, Input{Paths: in.Paths})
}

// Auto answers one call of auto_probe.
func (s *Service) Auto(ctx context.Context, call *tool.Call, in AutoInput, smoke Smoker) (results.Result, error) {
	if err := CheckAuto(call, in); err != nil {
		return results.Result{}, err
	}
	return s.Run(ctx, call, Input{Paths: in.Paths, sampled: &sampling{limit: *cmp.Or(in.Limit, &call.Config.Intelligence.Limit), smoke: smoke}})
}

// sample runs the few test files that are likeliest to show a fault in the change.
func (s *session) sample() (results.Result, error) {
	changed, err := s.sampledChange()
	if err != nil {
		return results.Result{}, err
	}
	reached, err := s.reach(changed, 0)
	if err != nil {
		return results.Result{}, err
	}
	impacted := s.rank(slices.Collect(maps.Keys(reached.how)), changed)
	value := AutoValue{Selector: "heuristic", Impacted: len(impacted)}
	picked := impacted[:min(len(impacted), s.sampled.limit)]
	if advised := s.advise(changed, impacted); advised != nil {
		picked, value.Selector = advised, "llm"
	}
	if len(picked) == 0 {
		return s.smoke(changed, value)
	}
	files := s.withDependencies(setOf(picked))
	if left := len(slices.DeleteFunc(slices.Clone(impacted), func(test string) bool { return slices.Contains(files, test) })); left > 0 {
		s.notice(fmt.Sprintf("This is a sample, without %d of the impacted test files. run_affected gives the verdict.", left))
	}
	result, err := s.execute(choice{selection: selectionAffected, files: files, changed: changed, untested: reached.untested, how: reached.how})
	if ran, ok := result.Value.(Value); ok {
		value.Value = ran
		result.Value = value
	}
	return result, err
}

func (s *session) sampledChange() ([]string, error) {
	for _, given := range s.paths {
		s.notice(s.unknownPath(given))
	}
	if len(s.paths) > 0 {
		return s.filesUnder(s.paths), nil
	}
	differing, err := git.Since(s.ctx, s.call.Project.Root, "HEAD", s.call.Env)
	if unanswerable := git.Unanswerable(""); errors.As(err, &unanswerable) {
		return nil, fault.New("git", "auto_probe cannot tell what changed, because %s. Name the files in --paths.", unanswerable)
	}
	if differing = s.withoutOutputs(differing); err == nil && len(differing) == 0 {
		err = fault.New(fault.Usage, "Nothing differs from git's HEAD. Name files in --paths, or use run_affected.")
	}
	return differing, err
}

// rank puts direct matches first: a changed test, one named after a changed file, one that names
// it in its code. Among equals, those that failed last come first, and then the quick ones.
func (s *session) rank(tests, changed []string) []string {
	closeness := map[string]int{}
	for _, file := range changed {
		closeness[file] += 8
	}
	for _, file := range changed[:min(len(changed), mostListed)] {
		for _, test := range s.staticGraph().Select(graph.Change{Paths: []string{file}}).Tests {
			if len(test.Via) == 2 && test.Via[1].Edge == "reference" {
				closeness[test.Path] |= 2
			}
		}
	}
	stems := map[string]bool{}
	for _, file := range changed {
		stems[stemOf(file)] = true
	}
	for _, test := range tests {
		if stems[stemOf(test)] {
			closeness[test] |= 4
		}
		if s.history.Files[test].Red {
			closeness[test] |= 1
		}
	}
	estimates := s.estimates()
	return slices.SortedFunc(slices.Values(tests), func(a, b string) int {
		return cmp.Or(closeness[b]-closeness[a], cmp.Compare(estimates[a], estimates[b]), strings.Compare(a, b))
	})
}

// stemOf is the same for Cart.php, CartController.php, CartTest.php and CartControllerTest.php.
func stemOf(file string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(path.Base(file), ".php"), "Test"), "Controller")
}

// advise returns the endpoint's choice, or nil if there is none.
func (s *session) advise(changed, impacted []string) []string {
	settings := s.call.Config.Intelligence
	if !settings.LLM {
		return nil
	}
	endpoint := advisor.Endpoint{URL: settings.Endpoint, Key: s.call.Env.Get(config.AdvisorKeyVariable), Timeout: settings.Timeout}
	tests, err := endpoint.Ask(s.ctx, advisor.Question{Paths: changed, Impacted: append([]string{}, impacted...), Tests: s.catalog.paths(), Limit: s.sampled.limit})
	if err != nil {
		s.notice(fmt.Sprintf("The heuristic chose, because %v.", err))
	}
	return tests
}

func (s *session) smoke(changed []string, value AutoValue) (result results.Result, err error) {
	sources := slices.DeleteFunc(slices.Clone(changed), func(file string) bool {
		_, exists := s.snapshot.Lookup(file)
		return !exists || !strings.HasSuffix(file, ".php") || strings.HasSuffix(file, ".blade.php")
	})
	if result.Status = results.Passed; len(sources) == 0 {
		s.notice("No test reaches the change, and it has no class to load, so nothing was checked.")
	} else {
		s.notice("No test reaches the change, so it was only checked that its classes load.")
		result, err = s.sampled.smoke(s.ctx, s.call, sources)
	}
	value.Smoke = result.Value
	value.Value = Value{Selection: selectionAffected, Selected: []string{}, Mode: s.setup.Mode, Notice: s.noticeText()}
	value.Untested, value.UntestedTotal = listed(sources)
	result.Value = value
	return result, err
}
