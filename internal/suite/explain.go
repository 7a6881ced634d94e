package suite

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"probe/internal/base/fault"
	"probe/internal/record/input"
	"probe/internal/tool"
	"probe/results"
)

// ExplainInput is the arguments of explain.
type ExplainInput struct {
	Path          string `json:"path" argument:"PATH" help:"the test file or source file ('PATH')"`
	Configuration string `json:"configuration,omitempty" help:"read PHPUnit's configuration from 'FILE'"`
}

// Explanation is the value of a result of explain.
type Explanation struct {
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
	Causes []Cause `json:"causes,omitempty"`
	// Tests has the test files that the source file reaches.
	Tests  []Reached `json:"tests,omitzero"`
	Notice string    `json:"notice,omitempty"`
}

// Reached is a test file, and how a source file reaches it.
type Reached struct {
	Path string `json:"path"`
	How  string `json:"how"`
}

func (in ExplainInput) asRun() Input {
	return Input{DryRun: true, Configuration: in.Configuration, explained: in.Path}
}

// CheckExplain finds what is wrong with the input or the project, without starting anything.
func CheckExplain(call *tool.Call, in ExplainInput) error {
	if in.Path == "" {
		return fault.New(fault.Usage, "explain needs a file, as in `probe-coord explain tests/Unit/CartTest.php`.")
	}
	return Check(call, in.asRun())
}

// Explain answers one call of explain.
func (s *Service) Explain(ctx context.Context, call *tool.Call, in ExplainInput) (results.Result, error) {
	if err := CheckExplain(call, in); err != nil {
		return results.Result{}, err
	}
	return s.Run(ctx, call, in.asRun())
}

func (s *session) explain() (results.Result, error) {
	path, err := s.call.Project.Relative(s.explained, s.call.Cwd)
	if err != nil {
		return results.Result{}, err
	}
	value := Explanation{Path: path}
	if s.catalog.find(path) != nil {
		s.explainTest(&value)
	} else if err := s.explainSource(&value); err != nil {
		return results.Result{}, err
	}
	value.Notice = s.noticeText()
	return results.Result{Status: results.Passed, Value: value}, nil
}

func (s *session) explainTest(value *Explanation) {
	notices := s.notices
	selected := slices.Contains(s.chooseNotGreen().files, value.Path)
	s.notices, value.Kind, value.Selected = notices, "test", &selected
	value.Causes = s.causesOf(value.Path)
	if !selected {
		value.Reason = "Its last green result holds. " + s.describeInputs(value.Path)
		return
	}
	var changes []string
	value.Reason, changes = s.whyDue(value.Path)
	value.Changes, value.ChangesTotal = listed(changes)
}

// whyDue says why a call with no flags runs the test file, and lists its changed inputs if they are why.
func (s *session) whyDue(test string) (reason string, changes []string) {
	switch file := s.catalog.find(test); {
	case s.green[test] && !s.isReusable(test):
		return "A test was skipped for a reason that no record holds (" + s.holding[test].ConditionalSkip + "), so it is tried again.", nil
	case s.green[test]:
		return "Its last green result holds, but it shares a dependency between tests with a file that runs.", nil
	case file.Broken || file.Clash != nil:
		return "It does not load.", nil
	case s.book.Wasted[test] != "":
		return "Its last pass cannot be reused, because " + s.book.Wasted[test] + ".", s.reasons(test)
	case s.book.Revoked(test):
		return "It failed or was flaky, and has not been recorded green since.", nil
	}
	if changes = s.reasons(test); len(changes) == 0 {
		return "It has no green record.", nil
	}
	return "It runs because " + changes[0] + ".", changes
}

func (s *session) describeInputs(test string) string {
	var own, packages, outputs int
	wide := ""
	if why := s.whyWide(test, input.Tree); why != "" {
		wide = " Any change selects it, because " + why + "."
	} else if why := s.whyWide(test, input.Assets); why != "" {
		wide = " A change to any file that is not PHP selects it, because " + why + "."
	} else if why := s.whyWide(test, input.Names); why != "" {
		wide = " Any added or removed file selects it, because " + why + "."
	}
	for key := range s.judge.Inputs(test) {
		switch kind, name := input.Split(key); {
		case input.IsOutput(key):
			outputs++
		case kind == input.File && strings.HasPrefix(name, s.toolchain.Vendor+"/"):
			packages++
		case kind == input.File:
			own++
		}
	}
	return fmt.Sprintf("Unchanged: the environment, project files (%d), package files (%d), and config keys, routes and events (%d).%s", own, packages, outputs, wide)
}

func (s *session) explainSource(value *Explanation) error {
	if mistake := s.unknownPath(value.Path); mistake != "" {
		return fault.New(fault.Usage, "%s", mistake)
	}
	reached, err := s.reach(s.filesUnder([]string{value.Path}), 0)
	if err != nil {
		return err
	}
	value.Kind, value.Tests = "source", []Reached{}
	for _, test := range slices.Sorted(maps.Keys(reached.how)) {
		value.Tests = append(value.Tests, Reached{test, reached.how[test]})
	}
	value.Reason = fmt.Sprintf("It reaches %d of %d test files.", len(value.Tests), len(s.catalog.Files))
	s.notice(reached.doubt)
	return nil
}
