package suite

import (
	"crypto/rand"
	"os"
	"runtime"
	"slices"
	"strconv"
	"time"

	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/project/tree"
	"probe/internal/protocol/fleet"
	"probe/internal/protocol/phpunitargs"
	"probe/internal/protocol/retry"
	"probe/internal/protocol/task"
	"probe/internal/tool"
)

// request is an Input that has been checked, with its paths made relative to the project.
type request struct {
	Input
	paths, tests []string
	junit        string
	runners      int
	policy       retry.Policy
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
	if r.TrustGraph && r.Base == "" {
		return fault.New(fault.Usage, "--trust-graph goes with --base. Give both, or neither.")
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
		if tree.HasContent(r.junit) && !isJUnit(r.junit) {
			return fault.New(fault.Usage, "--junit is %s, which holds something other than a JUnit report. Name another file, or remove it.", r.JUnit)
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
	r.setup.Prepared, r.setup.Profile, r.setup.Call = call.Config.Prepared.On(), r.Profile, rand.Text()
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

// resolveSeats gives the cap on the machine's busy slots. Unless one is set, it is the number of
// CPUs, and a caller who has chosen a number of runners gets them all.
func (r *request) resolveSeats(call *tool.Call) error {
	if r.caller.Seats = call.Config.MachineSlots; r.caller.Seats == 0 && r.Runners == nil && call.Config.Workers == 0 {
		r.caller.Seats = runtime.GOMAXPROCS(0)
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

// resolveArgs takes the arguments for the runner. Probe cannot tell which of them leave tests out, so all count as filters.
func (r *request) resolveArgs(*tool.Call) error {
	if r.Filter != "" && !slices.Equal(phpunitargs.Without(r.Args, "--filter"), r.Args) {
		return fault.New(fault.Usage, "--filter is given both to Probe and to the runner. Give it once.")
	}
	r.setup.Args = r.Args
	return phpunitargs.Check(r.toolchain.Runner, r.Args)
}
