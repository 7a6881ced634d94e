package suite

import (
	"cmp"
	"crypto/rand"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"probe/internal/base/fault"
	"probe/internal/project/config"
	"probe/internal/protocol/phpunitargs"
	"probe/internal/protocol/retry"
	"probe/internal/protocol/task"
	"probe/internal/suite/coverage"
	"probe/internal/suite/quarantine"
	"probe/internal/suite/selection"
	"probe/internal/suite/workspace"
	"probe/internal/tool"
)

// Bounds that keep a slip of the finger from holding the runners for days.
const (
	maxRetries = 100
	maxRepeats = 10_000
)

// Request is an Input that has been checked, in the terms of the stages.
type Request struct {
	Input    Input
	Query    selection.Query
	Settings workspace.Settings
	Retry    retry.Policy
	// Quarantine is as it stood when the call began.
	Quarantine quarantine.List
	// ExtraFiles are test files to know even if no suite of the configuration lists them.
	ExtraFiles []string

	// The absolute places of the reports that were asked for.
	junit  string
	clover coverage.Clover
	html   coverage.HTML
}

// Check finds what is wrong with the input or the project, without starting anything.
func Check(call *tool.Call, in Input) error {
	_, err := Resolve(call, in)
	return err
}

// Resolve is the package's Resolve, for a call on this service's runners. An error is put in the journal, as by OpenToRun.
func (s *Service) Resolve(call *tool.Call, in Input) (Request, error) {
	if in.Runners == nil {
		in.Runners = s.coordinator.DefaultRunners()
	}
	request, err := Resolve(call, in)
	if err != nil {
		in.NoteEarlyError(call, err)
		return Request{}, err
	}
	request.Settings.Resident, request.Settings.Remote = s.IsResident(), s.coordinator.IsOpen()
	request.Settings.Carry = !s.IsResident() && WorthCarrying(call)
	return request, nil
}

// WorthCarrying reports whether a call whose runners end with it should use the cache's warm part. Filling that takes time,
// which a user's very first call is spared.
func WorthCarrying(call *tool.Call) bool {
	_, err := os.Stat(call.Project.CacheFile(""))
	return err == nil || call.Env.Truthy("CI")
}

// Resolve checks the input, and finds PHP and the test framework.
func Resolve(call *tool.Call, in Input) (Request, error) {
	r, err := ResolveFlags(call, in)
	if err != nil {
		return Request{}, err
	}
	r.Settings, err = r.Settings.WithToolchain(call, in.Configuration)
	if err != nil {
		return Request{}, err
	}
	r.Query.Configuration = r.Settings.Configuration.Path
	if in.Filter != "" && !slices.Equal(phpunitargs.Without(in.Args, "--filter"), in.Args) {
		return Request{}, fault.New(fault.Usage, "--filter is given both to Probe and to the runner. Give it once.")
	}
	return r, phpunitargs.Check(r.Settings.Toolchain.Framework, in.Args)
}

// ResolveFlags is the part of Resolve that needs neither PHP nor the installed packages.
func ResolveFlags(call *tool.Call, in Input) (Request, error) {
	r := Request{Input: in}
	for _, step := range []func(*tool.Call) error{r.resolveCoverage, r.resolveQuery, r.resolveJUnit, r.resolveSettings, r.resolveRetry, r.resolveDebug, r.resolveQuarantine} {
		if err := step(call); err != nil {
			return Request{}, err
		}
	}
	return r, nil
}

// UsesRecords reports whether the call chooses by records, and makes them. A filter runs part of a
// file, and may bring in tests that the configuration leaves out.
func (r Request) UsesRecords() bool {
	return !r.Query.Everything && r.Query.Scope != selection.Given && !r.Settings.Debug && !r.Settings.Filters.Narrows() && r.Retry.Repeat == 1
}

// Gates reports whether the call is about the whole suite, and chooses by records alone.
func (r Request) Gates() bool { return r.UsesRecords() && r.Query.Scope == selection.All }

// NoTests is the error for a call that has no test to run.
func (r Request) NoTests() error {
	in, filters, configuration := r.Input, r.Settings.Filters, r.Settings.Configuration.Path
	if filters.Narrows() {
		var given []string
		for flag, value := range map[string]string{
			"-- ": strings.Join(in.Args, " "), "--filter=": in.Filter, "--group=": strings.Join(in.Group, ","), "--exclude-group=": strings.Join(in.ExcludeGroup, ","),
		} {
			if value != "" {
				given = append(given, flag+value)
			}
		}
		slices.Sort(given)
		if len(filters.Lines) > 0 {
			given = slices.Concat(in.Targets, in.Tests, given)
		}
		return fault.New(fault.NoTests, "No test matches %s. Check the spelling, or leave it out.", strings.Join(given, " "))
	}
	if len(filters.Testsuites) > 0 {
		return fault.New(fault.NoTests, "%s has no tests in a suite named %s. Check --testsuite.", configuration, strings.Join(filters.Testsuites, " or "))
	}
	return fault.New(fault.NoTests, "There are no tests to run. Check the <testsuites> and <groups> of %s.", configuration)
}

// rerun is the call that runs these tests again, in the same way.
func (r Request) rerun(files []task.File) Input {
	in := r.Input
	if r.Settings.Runners == 0 {
		in.Runners = nil
	}
	return Input{
		Exact: files, Runners: in.Runners, Filter: in.Filter, Group: in.Group, ExcludeGroup: in.ExcludeGroup,
		Testsuite: in.Testsuite, Configuration: in.Configuration, Timeout: in.Timeout, Args: in.Args,
		Retries: in.Retries, Repeat: in.Repeat, FailOnFlaky: in.FailOnFlaky,
	}
}

func (r *Request) resolveQuery(call *tool.Call) error {
	in := r.Input
	paths, err := call.Paths(in.Paths)
	if err != nil {
		return err
	}
	byChange := len(paths) > 0 || in.Base != ""
	if len(in.Targets) > 0 && (in.All || byChange || len(in.Tests) > 0) {
		return fault.New(fault.Usage, "%s chooses the tests, as --all, --tests, --paths, --base and --dirty do. Give one of them.", in.Targets[0])
	}
	tests, lines, err := resolveNamed(call, slices.Concat(in.Tests, in.Targets))
	if err != nil {
		return err
	}
	r.Settings.Filters.Lines = lines
	if (in.All && (byChange || len(tests) > 0)) || (byChange && len(tests) > 0) {
		return fault.New(fault.Usage, "--all, --tests and --paths or --base each choose the tests. Give one of them.")
	}
	if in.TrustGraph && in.Base == "" {
		return fault.New(fault.Usage, "--trust-graph goes with --base. Give both, or neither.")
	}
	r.Query = selection.Query{Scope: selection.All, Everything: in.All, Paths: paths, Base: in.Base, TrustGraph: in.TrustGraph, Tests: tests, Exact: in.Exact}
	switch {
	case len(tests) > 0 || len(in.Exact) > 0:
		r.Query.Scope = selection.Given
	case byChange:
		r.Query.Scope = selection.Affected
	}
	return nil
}

func (r *Request) resolveSettings(call *tool.Call) error {
	in, settings := r.Input, &r.Settings
	settings.Runners = cmp.Or(call.Config.Workers, min(runtime.GOMAXPROCS(0), config.MaxRunners))
	if in.Runners != nil {
		settings.Runners = *in.Runners
		if *in.Runners < 0 || *in.Runners > config.MaxRunners {
			return fault.New(fault.Usage, "--runners is %d. Give a number from 0 to %d.", *in.Runners, config.MaxRunners)
		}
	}
	// Unless a cap on the machine's busy slots is set, it is the number of CPUs, and a caller who has chosen a number of runners gets them all.
	settings.Caller.MachineSlots = call.Config.MachineSlots
	if settings.Caller.MachineSlots == 0 && in.Runners == nil && call.Config.Workers == 0 {
		settings.Caller.MachineSlots = runtime.GOMAXPROCS(0)
	}
	settings.Mode, settings.Timeout, settings.Prepared, settings.Opcache = call.Config.Mode, call.Config.Timeout, call.Config.Prepared.On(), call.Config.Opcache
	settings.Profile, settings.CallID = in.Profile, rand.Text()
	settings.Filters.Filter, settings.Filters.Testsuites = in.Filter, in.Testsuite.Split(nil)
	settings.Filters.Groups, settings.Filters.ExcludeGroups = in.Group.Split(nil), in.ExcludeGroup.Split(nil)
	// Probe cannot tell which of these leave tests out, so all count as filters.
	settings.Filters.Args = in.Args
	if in.Timeout == "" {
		return nil
	}
	var err error
	settings.Timeout, err = parseTimeout(in.Timeout)
	return err
}

func parseTimeout(text string) (time.Duration, error) {
	timeout, err := time.ParseDuration(text)
	if err == nil && timeout >= 0 {
		return timeout, nil
	}
	hint := "Give a duration such as 90s or 5m."
	if _, err := strconv.ParseUint(text, 10, 32); err == nil {
		hint = "Give it a unit, as in " + text + "s."
	}
	return 0, fault.New(fault.Usage, "--timeout is %q. %s", text, hint)
}

func (r *Request) resolveRetry(*tool.Call) error {
	in := r.Input
	r.Retry = retry.Policy{Retries: *cmp.Or(in.Retries, new(0)), Repeat: *cmp.Or(in.Repeat, new(1)), FailOnFlaky: in.FailOnFlaky, Bail: in.Bail}
	if r.Retry.Retries < 0 || r.Retry.Retries > maxRetries {
		return fault.New(fault.Usage, "--retries is %d. Give a number from 0 to %d.", r.Retry.Retries, maxRetries)
	}
	if r.Retry.Repeat < 1 || r.Retry.Repeat > maxRepeats {
		return fault.New(fault.Usage, "--repeat is %d. Give a number from 1 to %d.", r.Retry.Repeat, maxRepeats)
	}
	return nil
}
