package matrix

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"probe/internal/base/buildinfo"
	"probe/internal/base/fault"
	"probe/internal/coord"
	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/suite"
	"probe/internal/suite/coverage"
	"probe/internal/suite/gate"
	"probe/internal/suite/matrixfile"
	"probe/internal/suite/notice"
	"probe/internal/suite/reuse"
	"probe/internal/suite/team"
	"probe/internal/suite/workspace"
	"probe/internal/tool"
	"probe/results"
)

// MergeInput is the arguments of merge.
type MergeInput struct {
	Plan   string    `json:"plan,omitempty" help:"the 'FILE' that plan wrote"`
	JUnit  string    `json:"junit,omitempty" help:"write a JUnit report to 'FILE'"`
	Shards tool.List `json:"shards,omitempty" argument:"SHARD_FILE..." help:"the shards' result files ('FILES')"`

	CoverageClover string           `json:"coverage_clover,omitempty" help:"write coverage as Clover XML to 'FILE'"`
	CoverageHTML   string           `json:"coverage_html,omitempty" help:"write coverage as HTML to 'DIR'"`
	Min            coverage.Minimum `json:"min,omitempty" help:"fail if less than 'PERCENT' of the lines are covered"`
}

// withReports adds the reports that merge is asked for to a run's input.
func (in MergeInput) withReports(run suite.Input) suite.Input {
	run.JUnit, run.CoverageClover, run.CoverageHTML, run.Min = in.JUnit, in.CoverageClover, in.CoverageHTML, in.Min
	return run
}

// ClearOutputs empties earlier reports, as for run_affected.
func (in MergeInput) ClearOutputs(cwd string) { in.withReports(suite.Input{}).ClearOutputs(cwd) }

// Merge answers one call of merge. It needs PHP and the installed packages only to report coverage.
func Merge(ctx context.Context, call *tool.Call, in MergeInput) (results.Result, error) {
	began := time.Now()
	plan, request, err := in.resolve(call)
	if err != nil {
		return results.Result{}, err
	}
	attempts, files, unread := readShards(call.Cwd, plan, project.Absolute(in.Plan, call.Cwd), in.Shards)
	m := join(plan, attempts, request.Quarantine.Among(catalogOf(plan, "").Paths()))
	run := gate.Run{Summary: m.summary, Unparsed: m.unparsed, Interruption: cmp.Or(unread, attempts.Check(plan))}
	var notices notice.List
	notices.AddAll(m.notices)

	var memory team.Memory
	defer memory.Forget()
	session, err := memory.Open(ctx, call, nil, &notices)
	if err != nil {
		return results.Result{}, err
	}
	defer session.Close()
	session.Expect(teamOutcome(plan, attempts, m))
	state := newState(call, plan, session, &notices)
	notices.AddError(state.learn(m, request, append(files, request.JUnitPath()), run.Interruption == nil))
	notices.AddError(learnOutcomes(call, plan, attempts, began, &notices))
	if run.Interruption == nil && request.Input.ReportsCoverage() {
		run.Coverage, run.Interruption = joinCoverage(ctx, call, request, state, m.summary)
	}

	standings := standingsOf(plan)
	conclusion := suite.Conclusion{
		Request: request, Catalog: state.catalog, Standings: standings, Choice: m.choice, Run: run, NeedsTests: plan.NeedsTests,
		Spared: suite.SparedBy(m.choice, state.catalog, standings, began),
		Mode:   cmp.Or(m.mode, call.Config.Mode), Untested: m.untested,
	}
	notices.AddAll(conclusion.QuarantineNotices(call.Project))
	conclusion.Notice = notices.String()
	result, _, err := conclusion.Result(call)
	return result, err
}

// resolve reads the settings and the plan, and gives the plan's call with merge's reports.
func (in MergeInput) resolve(call *tool.Call) (plan matrixfile.Plan, request suite.Request, err error) {
	call.Config, err = config.Load(call.Project.Root, call.Env)
	if err != nil {
		return plan, request, err
	}
	if matrixfile.IsOutput(project.Absolute(in.JUnit, call.Cwd)) {
		return plan, request, fault.New(fault.Usage, "--junit is %s, which is a plan or a shard. Name the report, as in --junit=all.xml.", in.JUnit)
	}
	plan, err = readPlan(call, in.Plan)
	if err != nil {
		return plan, request, err
	}
	run := in.withReports(inputOf(plan))
	if run.ReportsCoverage() && !plan.Options.Coverage {
		return plan, request, fault.New(fault.Usage, "The shards of %s measured no coverage. Plan again with --coverage.", in.Plan)
	}
	request, err = suite.ResolveFlags(call, run)
	request.Settings.Configuration.Path = plan.Options.Configuration
	return plan, request, cmp.Or(err, call.Project.EnsureHome())
}

// readShards reads every file that it can, and returns the error of the first that it cannot. files has
// the absolute paths of the plan and of those that were read.
func readShards(cwd string, plan matrixfile.Plan, planFile string, arguments []string) (attempts matrixfile.Attempts, files []string, first error) {
	attempts, files = matrixfile.Attempts{}, []string{planFile}
	for _, argument := range slices.Sorted(slices.Values(arguments)) {
		for _, name := range expand(cwd, argument) {
			file := project.Absolute(name, cwd)
			if slices.Contains(files, file) {
				continue
			}
			read, err := plan.ReadShard(file, name)
			if err != nil {
				first = cmp.Or(first, err)
				continue
			}
			attempts.Add(read)
			files = append(files, file)
		}
	}
	return attempts, files, first
}

// expand takes a pattern too, which is what a shell passes on when there is no shard.
func expand(cwd, argument string) []string {
	if _, err := os.Lstat(project.Absolute(argument, cwd)); err == nil || !strings.ContainsAny(argument, "*?[") {
		return []string{argument}
	}
	if !filepath.IsAbs(argument) {
		argument = filepath.Join(strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(cwd), argument)
	}
	matches, _ := filepath.Glob(argument)
	return matches
}

// standingsOf has the green records on which the plan left files out.
func standingsOf(plan matrixfile.Plan) reuse.Standings {
	standings := reuse.Standings{}
	for _, file := range plan.Files {
		standings[file.Path] = reuse.Standing{Green: file.Green, Skipped: file.Skipped, At: file.At}
	}
	return standings
}

// joinCoverage starts one runner, since it is the project's own PHPUnit that joins the shards' coverage.
func joinCoverage(ctx context.Context, call *tool.Call, request suite.Request, state *state, summary results.Summary) (*coverage.Figure, error) {
	settings := request.Settings
	settings.Runners, settings.Caller.MachineSlots = 1, 0
	// The plan's paths are the root's, wherever this was started.
	settings, err := settings.WithToolchain(call, call.Project.Path(request.Input.Configuration))
	if err != nil {
		return nil, err
	}
	if err := state.reader.Checkout().CompareCode(state.plan.Checkout); err != nil {
		return nil, fault.New(fault.Unfit, "Coverage is reported on the plan's code, and this checkout differs: %v. Check out the same commit and install the same packages.", err)
	}
	if err := suite.NoteCoverage(call.Project, request, state.records); err != nil {
		return nil, err
	}
	install, err := buildinfo.Current()
	if err == nil {
		err = install.CheckRunner()
	}
	if err != nil {
		return nil, err
	}
	coordinator, err := coord.Start(ctx, call.Project, install, coord.Options{})
	if err != nil {
		return nil, err
	}
	defer coordinator.Stop()
	run, err := coordinator.Begin(ctx, call.RunID, settings.Caller, settings.Runners)
	if err != nil {
		return nil, err
	}
	defer run.End()
	return suite.JoinCoverage(call, request, run, settings.Setup(workspace.Job{Verdicts: true}), summary, state.notices)
}
