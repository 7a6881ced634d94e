package matrix

import (
	"context"
	"maps"
	"os"
	"slices"
	"time"

	"probe/internal/base/fault"
	"probe/internal/base/sets"
	"probe/internal/project"
	"probe/internal/protocol/task"
	"probe/internal/record"
	"probe/internal/suite"
	"probe/internal/suite/history"
	"probe/internal/suite/matrixfile"
	"probe/internal/suite/selection"
	"probe/internal/suite/workspace"
	"probe/internal/tool"
	"probe/results"
	"probe/shard"
)

// maxShards is the size of the largest matrix that GitHub Actions takes.
const maxShards = 256

// PlanInput is the arguments of plan.
type PlanInput struct {
	Shards        *int      `json:"shards,omitempty" help:"deal the test files to at most 'N' shards"`
	Out           string    `json:"out,omitempty" help:"write the plan to 'FILE'"`
	Paths         tool.List `json:"paths,omitempty" help:"plan the test files that these 'PATHS' reach, changed or not"`
	Base          string    `json:"base,omitempty" help:"plan what differs from the merge base with 'REF', working tree included"`
	TrustGraph    bool      `json:"trust_graph,omitempty" help:"with --base, let the static graph leave out test files that have no green record"`
	Tests         tool.List `json:"tests,omitempty" help:"plan these test files or folders ('PATHS')"`
	All           bool      `json:"all,omitempty" help:"plan everything"`
	Filter        string    `json:"filter,omitempty" help:"run the tests that match PHPUnit's 'PATTERN'"`
	Group         tool.List `json:"group,omitempty" help:"run the tests in these 'GROUPS'"`
	ExcludeGroup  tool.List `json:"exclude_group,omitempty" help:"leave out the tests in these 'GROUPS'"`
	Testsuite     tool.List `json:"testsuite,omitempty" help:"run the test suites with these 'NAMES'"`
	Configuration string    `json:"configuration,omitempty" help:"read PHPUnit's configuration from 'FILE'"`
	Bail          bool      `json:"bail,omitempty" help:"stop each shard at its first test file that fails"`
	Retries       *int      `json:"retries,omitempty" help:"run a failed test's file again up to 'N' times; a test that then passes is flaky"`
	Repeat        *int      `json:"repeat,omitempty" help:"run each test file 'N' times, to find flaky tests"`
	FailOnFlaky   bool      `json:"fail_on_flaky,omitempty" help:"fail the run for a test that passed only on a retry, of its file or of its shard"`
	Timeout       string    `json:"timeout,omitempty" help:"fail a test file after this 'DURATION', such as 90s or 5m; 0 for no limit"`
	Args          []string  `json:"args,omitempty" dashed:"ARGS"`
	Coverage      bool      `json:"coverage,omitempty" help:"plan everything, and have the shards measure coverage for merge to report"`
}

// PlanValue is the value of a result of plan.
type PlanValue struct {
	// Matrix has the shards' numbers, and EstimatesMS the time of each on one slot.
	Matrix      []int   `json:"matrix"`
	EstimatesMS []int64 `json:"estimates_ms"`
	Files       int     `json:"files"`
	suite.Spared
	Selection     selection.Scope `json:"selection"`
	Selected      []string        `json:"selected,omitzero"`
	SelectedTotal int             `json:"selected_total,omitempty"`
	Untested      []string        `json:"untested,omitempty"`
	UntestedTotal int             `json:"untested_total,omitempty"`
	Notice        string          `json:"notice,omitempty"`
}

// dryRun is the call whose choice the plan writes down.
func (in PlanInput) dryRun() (suite.Input, error) {
	run := suite.Input{
		Paths: in.Paths, Base: in.Base, TrustGraph: in.TrustGraph, Tests: in.Tests, All: in.All, DryRun: true,
		Filter: in.Filter, Group: in.Group, ExcludeGroup: in.ExcludeGroup, Testsuite: in.Testsuite, Configuration: in.Configuration,
		Bail: in.Bail, Retries: in.Retries, Repeat: in.Repeat, FailOnFlaky: in.FailOnFlaky, Timeout: in.Timeout, Args: in.Args,
	}
	for _, test := range in.Tests.Split(nil) {
		if _, _, hasLine := suite.CutLine(test); hasLine {
			return run, fault.New(fault.Usage, "A plan has whole files, and %s names a line. Leave that out, or use --filter.", test)
		}
	}
	if in.Coverage {
		return run.ForCoverage()
	}
	return run, nil
}

// ClearOutputs removes an earlier plan, so that it cannot pass for that of a call which fails.
func (in PlanInput) ClearOutputs(cwd string) {
	out := project.Absolute(in.Out, cwd)
	if !matrixfile.IsPlan(out) {
		return
	}
	if _, err := matrixfile.ReadPlan(out, in.Out); err == nil {
		_ = os.Remove(out)
	}
}

// CheckPlan finds what is wrong with the input or the project, without starting anything.
func CheckPlan(call *tool.Call, in PlanInput) error {
	run, err := in.check(call)
	if err != nil {
		return err
	}
	return suite.Check(call, run)
}

// check vets the plan's own flags, and returns its dry run.
func (in PlanInput) check(call *tool.Call) (suite.Input, error) {
	if in.Shards == nil || *in.Shards < 1 || *in.Shards > maxShards {
		return suite.Input{}, fault.New(fault.Usage, "plan needs --shards, a number from 1 to %d, as in `probe plan --shards=4 --out=plan.json`.", maxShards)
	}
	out, err := resolveOut(call, in.Out, "plan", matrixfile.IsPlan)
	if err != nil {
		return suite.Input{}, err
	}
	if _, err := matrixfile.ReadPlan(out, in.Out); err != nil && fault.From(err).ID == fault.Version {
		return suite.Input{}, err
	}
	return in.dryRun()
}

// Planner plans one project's suite.
type Planner struct{ Suite *suite.Service }

// Plan answers one call of plan: it chooses as run_affected does, and writes down who is to run what.
func (p Planner) Plan(ctx context.Context, call *tool.Call, in PlanInput) (results.Result, error) {
	run, err := in.check(call)
	if err != nil {
		return results.Result{}, err
	}
	request, err := p.Suite.Resolve(call, run)
	if err != nil {
		return results.Result{}, err
	}
	return p.Suite.Open(ctx, call, request, func(opened *suite.Opened) (results.Result, error) {
		value, err := writePlan(ctx, opened, in)
		if err != nil {
			return results.Result{}, err
		}
		return results.Result{Status: results.Passed, Value: value}, nil
	})
}

func writePlan(ctx context.Context, opened *suite.Opened, in PlanInput) (PlanValue, error) {
	choice, err := suite.Choose(ctx, opened)
	if err != nil {
		return PlanValue{}, err
	}
	preview, err := suite.Preview(opened, choice)
	if err != nil {
		return PlanValue{}, err
	}
	stored, err := opened.Store.Get()
	if err != nil {
		return PlanValue{}, err
	}
	if len(preview.Selected) == 0 && opened.Request.Settings.Filters.Narrows() {
		choice.Files = nil
	}

	ws, out := opened.Workspace, project.Absolute(in.Out, opened.Call.Cwd)
	own := workspace.InProject(ws.Project, out)
	plan := describe(opened, choice, stored.Outputs, own)
	plan.Options.Coverage, plan.StoreTime = in.Coverage, opened.Team.Time()
	plan.Unparsed, err = opened.Unparsed(opened.Search(choice), workspace.Job{})
	if err != nil {
		return PlanValue{}, err
	}
	plan.Shards = deal(opened.Units(choice), sets.Of(preview.Selected), opened.Forecast, plan.Options.Repeat, *in.Shards)
	if err := plan.Write(out); err != nil {
		return PlanValue{}, err
	}
	if len(own) > 0 && !ws.IsOutput(own[0], stored.Outputs) {
		_, err := opened.Store.Put(record.Update{Outputs: own})
		opened.Notices.AddError(err)
	}

	value := PlanValue{
		Matrix: []int{}, EstimatesMS: []int64{}, Files: len(preview.Selected), Spared: preview.Spared, Selection: preview.Selection,
		Untested: preview.Untested, UntestedTotal: preview.UntestedTotal, Notice: opened.Notices.String(),
	}
	for i, share := range plan.Shards {
		value.Matrix, value.EstimatesMS = append(value.Matrix, i+1), append(value.EstimatesMS, share.Millis)
	}
	if choice.Scope != selection.All {
		value.Selected, value.SelectedTotal = suite.Listed(preview.Selected)
	}
	return value, nil
}

// deal balances the units that have a test to run. The others are only loaded, which is not worth a shard.
func deal(units []task.Unit, hasTests map[string]bool, forecast history.Forecast, repeat, shards int) []matrixfile.Share {
	files := map[string][]string{}
	var busy []shard.Unit
	var idle [][]string
	for _, unit := range units {
		paths := unit.Paths()
		if slices.ContainsFunc(paths, func(file string) bool { return hasTests[file] }) {
			files[unit.ID], busy = paths, append(busy, shard.Unit{ID: unit.ID, Duration: forecast.Of(paths) * time.Duration(repeat)})
		} else {
			idle = append(idle, paths)
		}
	}
	shares := []matrixfile.Share{}
	for _, batch := range shard.Deal(busy, shards) {
		share := matrixfile.Share{Millis: batch.Duration.Milliseconds()}
		for _, unit := range batch.Units {
			share.Units = append(share.Units, files[unit.ID])
		}
		shares = append(shares, share)
	}
	if len(shares) == 0 && len(idle) > 0 {
		shares = append(shares, matrixfile.Share{})
	}
	for i, paths := range idle {
		share := &shares[i%len(shares)]
		share.Units = append(share.Units, paths)
	}
	return shares
}

// describe makes a plan without its shards. noted are the outputs that the records list, and own has the
// plan's file if that is in the project. Notices stay out, since they can quote the environment.
func describe(opened *suite.Opened, choice selection.Choice, noted, own []string) matrixfile.Plan {
	ws, request, search := opened.Workspace, opened.Request, opened.Search(choice)
	outputs := slices.Clone(own)
	for _, file := range ws.Snapshot.Files {
		if ws.IsOutput(file.Path, noted) {
			outputs = append(outputs, file.Path)
		}
	}
	return matrixfile.Plan{
		Selection: string(choice.Scope), Records: request.UsesRecords(), Gates: request.Gates(), NeedsTests: suite.NeedsTests(opened, choice),
		Untested: search.Untested(nil), Unreached: search.Untested(choice.Files),
		Outputs: slices.DeleteFunc(slices.Sorted(slices.Values(noted)), func(file string) bool { return slices.Contains(own, file) }),
		Options: matrixfile.Options{
			Filters: ws.Settings.Filters, Configuration: ws.Settings.Configuration.Path, Timeout: request.Input.Timeout,
			Retries: request.Retry.Retries, Repeat: request.Retry.Repeat, FailOnFlaky: request.Retry.FailOnFlaky, Bail: request.Retry.Bail,
		},
		Runner: ws.Settings.Toolchain.Framework, Boot: opened.Catalog.Boot, Files: portableFiles(opened.Found), Checkout: ws.Manifest(outputs),
	}
}

// portableFiles keeps of each test file what a shard needs to form its units and order them.
func portableFiles(found suite.Found) []matrixfile.File {
	needed, standings := map[string]bool{}, found.Standings()
	for _, file := range found.Catalog.Files {
		maps.Copy(needed, sets.Of(file.Depends))
	}
	files := make([]matrixfile.File, len(found.Catalog.Files))
	for i, file := range found.Catalog.Files {
		expected, standing := found.Forecast[file.Path], standings[file.Path]
		files[i] = matrixfile.File{
			TestFile: file.TestFile, Millis: float64(expected.Estimate.Microseconds()) / 1000, Alone: expected.Past.Alone, Urgent: expected.Urgent,
			Green: standing.Green, Skipped: standing.Skipped, At: standing.At,
		}
		files[i].Sources, files[i].Declares = nil, slices.DeleteFunc(slices.Clone(file.Declares), func(name string) bool { return !needed[name] })
	}
	return files
}
