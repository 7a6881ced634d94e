package suite

import (
	"os"
	"runtime"
	"strconv"
	"time"

	"probe/internal/config"
	"probe/internal/coverage"
	"probe/internal/fault"
	"probe/internal/fleet"
	"probe/internal/project"
	"probe/internal/task"
	"probe/internal/tool"
	"probe/internal/tree"
	"probe/internal/tries"
	"probe/results"
)

// Name is the tool's name.
const Name = "run_affected"

// Input is the arguments of run_affected.
type Input struct {
	Paths         tool.List `json:"paths,omitempty" help:"run the test files that these 'PATHS' reach, changed or not"`
	Base          string    `json:"base,omitempty" help:"run what differs from the merge base with 'REF', working tree included"`
	Tests         tool.List `json:"tests,omitempty" help:"run these test files or folders ('PATHS')"`
	All           bool      `json:"all,omitempty" help:"run everything"`
	DryRun        bool      `json:"dry_run,omitempty" help:"list the test files that would run, and run nothing"`
	Runners       *int      `json:"runners,omitempty" help:"use 'N' local runners (default: one for each usable CPU); 0 waits for remote ones"`
	JUnit         string    `json:"junit,omitempty" help:"write a JUnit report to 'FILE'"`
	Filter        string    `json:"filter,omitempty" help:"run the tests that match PHPUnit's 'PATTERN'"`
	Group         tool.List `json:"group,omitempty" help:"run the tests in these 'GROUPS'"`
	ExcludeGroup  tool.List `json:"exclude_group,omitempty" help:"leave out the tests in these 'GROUPS'"`
	Testsuite     tool.List `json:"testsuite,omitempty" help:"run the test suites with these 'NAMES'"`
	Configuration string    `json:"configuration,omitempty" help:"read PHPUnit's configuration from 'FILE'"`
	Bail          bool      `json:"bail,omitempty" help:"stop at the first test file that fails"`
	Retries       *int      `json:"retries,omitempty" help:"run a failed test's file again up to 'N' times; a test that then passes is flaky"`
	Repeat        *int      `json:"repeat,omitempty" help:"run each test file 'N' times, to find flaky tests"`
	FailOnFlaky   bool      `json:"fail_on_flaky,omitempty" help:"fail the run for a test that passed only on a retry"`
	Timeout       string    `json:"timeout,omitempty" help:"fail a test file after this 'DURATION', such as 90s or 5m; 0 for no limit"`
	Profile       bool      `json:"profile,omitempty" help:"show where the time went, and the slowest files"`

	Debug bool     `json:"debug,omitempty" help:"run in one foreground process, with stdin and Xdebug, and no timeout" terminal:"only"`
	Args  []string `json:"args,omitempty" dashed:"ARGS" help:"more arguments for PHPUnit or Pest; such a run reuses and records nothing"`

	CoverageClover string           `json:"coverage_clover,omitempty" help:"run everything, and write coverage as Clover XML to 'FILE'"`
	CoverageHTML   string           `json:"coverage_html,omitempty" help:"run everything, and write coverage as HTML to 'DIR'"`
	Min            coverage.Minimum `json:"min,omitempty" help:"run everything, and fail if less than 'PERCENT' of the lines are covered"`

	// Exact is how rerun_failed addresses tests.
	Exact []task.File `json:"exact,omitempty"`

	// insists runs the given test files even if no suite has them.
	insists bool
	// explained is the path of a call of explain, and audited marks one of audit.
	explained string
	audited   bool
	// planned is the input of a call of plan.
	planned *PlanInput
	// sampled is set in a call of auto_probe.
	sampled *sampling
	// staged takes over once the suite is known.
	staged func(*Stage) (results.Result, error)
	// collects has a plan's shards measure coverage for merge to report.
	collects bool
}

// ClearOutputs empties an earlier report, so that it cannot pass for that of a call which fails early.
func (in Input) ClearOutputs(cwd string) {
	in.clearCoverage(cwd)
	path := project.Absolute(in.JUnit, cwd)
	if info, err := os.Lstat(path); in.JUnit != "" && !in.DryRun && err == nil && info.Mode().IsRegular() {
		_ = os.Truncate(path, 0)
	}
}

// request is an Input that has been checked, with its paths made relative to the project.
type request struct {
	Input
	paths, tests []string
	junit        string
	runners      int
	policy       tries.Policy
	caller       task.Caller
	toolchain    project.Toolchain
	config       project.RunnerConfig
	setup        task.Setup
}

// Check finds what is wrong with the input or the project, without starting anything.
func Check(call *tool.Call, input Input) error {
	_, err := resolve(call, input)
	return err
}

func resolve(call *tool.Call, input Input) (*request, error) {
	r := &request{Input: input}
	for _, step := range []func(*tool.Call) error{r.resolveCoverage, r.resolveChoice, r.resolveLimits, r.resolveSeats, r.resolveTries, r.resolveDebug, r.resolveToolchain, r.resolveArgs} {
		if err := step(call); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *request) resolveChoice(call *tool.Call) (err error) {
	if r.paths, err = call.Paths(r.Paths); err != nil {
		return err
	}
	if r.tests, err = call.Paths(r.Tests); err != nil {
		return err
	}
	byChange := len(r.paths) > 0 || r.Base != ""
	if (r.All && (byChange || len(r.tests) > 0)) || (byChange && len(r.tests) > 0) {
		return fault.New(fault.Usage, "--all, --tests and --paths or --base each choose the tests. Give one of them.")
	}
	for _, path := range r.tests {
		if _, err := os.Stat(call.Project.Path(path)); err != nil {
			return fault.New(fault.Usage, "--tests: %s does not exist. Give test files or folders.", path)
		}
	}
	if r.JUnit != "" {
		r.junit = project.Absolute(r.JUnit, call.Cwd)
		if tree.CannotHoldReport(r.junit) {
			return fault.New(fault.Usage, "--junit is %s. Name a file; stdout carries the result.", r.JUnit)
		}
	}
	return nil
}

func (r *request) resolveLimits(call *tool.Call) error {
	if r.runners = call.Config.Workers; r.runners == 0 {
		r.runners = min(runtime.GOMAXPROCS(0), config.MostRunners)
	}
	if r.Runners != nil {
		if r.runners = *r.Runners; r.runners < 0 || r.runners > config.MostRunners {
			return fault.New(fault.Usage, "--runners is %d. Give a number from 0 to %d.", r.runners, config.MostRunners)
		}
	}
	r.setup = task.Setup{Mode: call.Config.Mode, Timeout: call.Config.Timeout, Filters: task.Filters{
		Filter: r.Filter, Groups: r.Group.Split(nil), ExcludeGroups: r.ExcludeGroup.Split(nil), Testsuites: r.Testsuite.Split(nil),
	}}
	r.setup.Prepared, r.setup.Profile = call.Config.Prepared.On(), r.Profile
	if r.Timeout != "" {
		var err error
		if r.setup.Timeout, err = time.ParseDuration(r.Timeout); err != nil || r.setup.Timeout < 0 {
			hint := "Give a duration such as 90s or 5m."
			if _, err := strconv.ParseUint(r.Timeout, 10, 32); err == nil {
				hint = "Give it a unit, as in " + r.Timeout + "s."
			}
			return fault.New(fault.Usage, "--timeout is %q. %s", r.Timeout, hint)
		}
	}
	return nil
}

func (r *request) resolveToolchain(call *tool.Call) (err error) {
	r.caller.Env, r.caller.Umask = fleet.WithoutSecrets(call.Env), call.Umask
	if r.caller.PHP, err = call.Project.PHP(call.Config, call.Env, call.Cwd); err != nil && r.runners > 0 {
		return err
	}
	if r.toolchain, err = call.Project.Toolchain(call.Config, call.Env); err != nil {
		return err
	}
	given := "."
	if r.Configuration != "" {
		if given, err = call.Project.Relative(r.Configuration, call.Cwd); err != nil {
			return err
		}
	}
	if r.config, err = call.Project.RunnerConfig(given); err != nil {
		return err
	}
	r.setup.Vendor, r.setup.Runner, r.setup.Pest, r.setup.Configuration = r.toolchain.Vendor, r.toolchain.Runner, r.toolchain.Pest, r.config.Path
	return nil
}
