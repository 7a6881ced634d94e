package suite

import (
	"context"
	"os"
	"slices"
	"time"

	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/record"
	"probe/internal/suite/matrix"
	"probe/internal/tool"
	"probe/results"
	"probe/shard"
)

// mostShards is the size of the largest matrix that GitHub Actions takes.
const mostShards = 256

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
	Spared
	Selection     string   `json:"selection"`
	Selected      []string `json:"selected,omitzero"`
	SelectedTotal int      `json:"selected_total,omitempty"`
	Untested      []string `json:"untested,omitempty"`
	UntestedTotal int      `json:"untested_total,omitempty"`
	Notice        string   `json:"notice,omitempty"`
}

func (in PlanInput) asRun() Input {
	return Input{
		Paths: in.Paths, Base: in.Base, TrustGraph: in.TrustGraph, Tests: in.Tests, All: in.All, DryRun: true,
		Filter: in.Filter, Group: in.Group, ExcludeGroup: in.ExcludeGroup, Testsuite: in.Testsuite, Configuration: in.Configuration,
		Bail: in.Bail, Retries: in.Retries, Repeat: in.Repeat, FailOnFlaky: in.FailOnFlaky, Timeout: in.Timeout, Args: in.Args, planned: &in,
		collects: in.Coverage,
	}
}

// ClearOutputs removes an earlier plan, so that it cannot pass for that of a call which fails.
func (in PlanInput) ClearOutputs(cwd string) {
	path := project.Absolute(in.Out, cwd)
	if !matrix.IsPlan(path) {
		return
	}
	if _, err := matrix.ReadPlan(path, in.Out); err == nil {
		_ = os.Remove(path)
	}
}

// CheckPlan finds what is wrong with the input or the project, without starting anything.
func CheckPlan(call *tool.Call, in PlanInput) error {
	if in.Shards == nil || *in.Shards < 1 || *in.Shards > mostShards {
		return fault.New(fault.Usage, "plan needs --shards, a number from 1 to %d, as in `probe-coord plan --shards=4 --out=plan.json`.", mostShards)
	}
	path, err := resolveOut(call, in.Out, "plan", matrix.IsPlan)
	if err != nil {
		return err
	}
	if _, err := matrix.ReadPlan(path, in.Out); err != nil && fault.From(err).ID == "version" {
		return err
	}
	return Check(call, in.asRun())
}

// Plan answers one call of plan: it chooses as run_affected does, and writes down who is to run what.
func (s *Service) Plan(ctx context.Context, call *tool.Call, in PlanInput) (results.Result, error) {
	if err := CheckPlan(call, in); err != nil {
		return results.Result{}, err
	}
	return s.Run(ctx, call, in.asRun())
}

func (s *session) plan(chosen choice) (results.Result, error) {
	dry, err := s.dryRun(chosen)
	if err == nil && s.book == nil {
		err = s.openBook()
	}
	if err != nil {
		return results.Result{}, err
	}
	preview, out := dry.Value.(Value), project.Absolute(s.planned.Out, s.call.Cwd)
	if len(preview.Selected) == 0 && s.setup.Narrows() {
		chosen.files = nil
	}
	plan := s.describe(chosen, out)
	if plan.Unparsed, err = s.unparsed(chosen); err != nil {
		return results.Result{}, err
	}
	plan.Shards = s.deal(chosen, setOf(preview.Selected))
	if err := plan.Write(out); err != nil {
		return results.Result{}, err
	}
	if files := inProject(s.call.Project, out); len(files) > 0 && !s.isReport(files[0]) {
		if err := s.bookDocument().Update(func(book *record.Book) { s.noteOutputs(book, out) }); err != nil {
			s.notice(err.Error())
		}
	}

	value := PlanValue{
		Matrix: []int{}, EstimatesMS: []int64{}, Files: len(preview.Selected), Spared: preview.Spared, Selection: preview.Selection,
		Untested: preview.Untested, UntestedTotal: preview.UntestedTotal, Notice: s.noticeText(),
	}
	for i, share := range plan.Shards {
		value.Matrix, value.EstimatesMS = append(value.Matrix, i+1), append(value.EstimatesMS, share.Millis)
	}
	if chosen.selection != selectionAll {
		value.Selected, value.SelectedTotal = listed(preview.Selected)
	}
	return results.Result{Status: results.Passed, Value: value}, nil
}

// deal balances the units that have a test to run. The others are only loaded, which is not worth a shard.
func (s *session) deal(chosen choice, hasTests map[string]bool) []matrix.Share {
	estimates, files := s.estimates(), map[string][]string{}
	var busy []shard.Unit
	var idle [][]string
	for _, unit := range s.units(chosen) {
		paths, size := unit.Paths(), shard.Unit{ID: unit.ID}
		if !slices.ContainsFunc(paths, func(path string) bool { return hasTests[path] }) {
			idle = append(idle, paths)
			continue
		}
		for _, path := range paths {
			size.Duration += estimates[path] * time.Duration(s.policy.Repeat)
		}
		files[unit.ID], busy = paths, append(busy, size)
	}
	shares := []matrix.Share{}
	for _, batch := range shard.Deal(busy, *s.planned.Shards) {
		share := matrix.Share{Millis: batch.Duration.Milliseconds()}
		for _, unit := range batch.Units {
			share.Units = append(share.Units, files[unit.ID])
		}
		shares = append(shares, share)
	}
	if len(shares) == 0 && len(idle) > 0 {
		shares = append(shares, matrix.Share{})
	}
	for i, paths := range idle {
		share := &shares[i%len(shares)]
		share.Units = append(share.Units, paths)
	}
	return shares
}

// describe makes all of a plan but its shards. Notices stay out, since they can quote the environment.
func (s *session) describe(chosen choice, out string) matrix.Plan {
	own := inProject(s.call.Project, out)
	outputs := slices.Clone(own)
	for _, file := range s.snapshot.Files {
		if s.isReport(file.Path) {
			outputs = append(outputs, file.Path)
		}
	}
	return matrix.Plan{
		Selection: chosen.selection, Records: s.usesRecords(), Gates: s.usesRecords() && s.asked() == selectionAll,
		NeedsTests: s.emptyIsError(chosen), Untested: s.untested(chosen, nil), Unreached: s.untested(chosen, chosen.files),
		Outputs: slices.DeleteFunc(slices.Sorted(slices.Values(s.book.Outputs)), func(file string) bool { return slices.Contains(own, file) }),
		Options: matrix.Options{
			Filters: s.setup.Filters, Configuration: s.config.Path, Timeout: s.Timeout,
			Retries: s.policy.Retries, Repeat: s.policy.Repeat, FailOnFlaky: s.FailOnFlaky, Bail: s.Bail, Coverage: s.collects,
		},
		Runner: s.setup.Runner, Boot: s.catalog.Boot, Files: s.portableCatalog(),
		Checkout: s.checkoutReader().Describe(s.snapshot, s.toolchain, s.config.Path, outputs...),
	}
}

// portableCatalog keeps of each test file what a shard needs to form its units and order them.
func (s *session) portableCatalog() []matrix.File {
	estimates, needed := s.estimates(), map[string]bool{}
	for _, file := range s.catalog.Files {
		for _, class := range file.Depends {
			needed[class] = true
		}
	}
	files := make([]matrix.File, len(s.catalog.Files))
	for i, file := range s.catalog.Files {
		files[i] = matrix.File{
			TestFile: file.TestFile, Green: s.green[file.Path], Millis: float64(estimates[file.Path].Microseconds()) / 1000,
			Alone: s.history.Files[file.Path].Alone, Urgent: s.isUrgent(file.Path),
			Skipped: s.holding[file.Path].Skipped, At: s.holding[file.Path].At,
		}
		files[i].Sources, files[i].Declares = nil, slices.DeleteFunc(slices.Clone(file.Declares), func(name string) bool { return !needed[name] })
	}
	return files
}

// plannedInput is the call that a plan's shards make. All stands for a call that does not record.
func plannedInput(plan matrix.Plan) Input {
	o := plan.Options
	return Input{
		All: !plan.Records, Filter: o.Filter, Group: o.Groups, ExcludeGroup: o.ExcludeGroups, Testsuite: o.Testsuites, Args: o.Args,
		Configuration: o.Configuration, Timeout: o.Timeout, Retries: &o.Retries, Repeat: &o.Repeat, FailOnFlaky: o.FailOnFlaky, Bail: o.Bail,
		collects: o.Coverage,
	}
}

// plannedCatalog stands in for discovery.
func plannedCatalog(plan matrix.Plan) *catalog {
	c := &catalog{Boot: plan.Boot}
	for _, file := range plan.Files {
		c.Files = append(c.Files, entry{TestFile: file.TestFile})
	}
	return c.seal()
}

// readPlan reads the file that --plan names.
func readPlan(call *tool.Call, name string) (matrix.Plan, error) {
	if name == "" {
		return matrix.Plan{}, fault.New(fault.Usage, "--plan is missing. Give it the file that `probe-coord plan` wrote.")
	}
	return matrix.ReadPlan(project.Absolute(name, call.Cwd), name)
}
