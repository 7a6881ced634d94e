package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/project/tree"
	"probe/internal/record"
	"probe/internal/record/input"
	"probe/internal/suite/coverage"
	"probe/internal/suite/matrix"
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

// ClearOutputs empties an earlier report, as for run_affected.
func (in MergeInput) ClearOutputs(cwd string) {
	in.withCoverage(Input{}).clearCoverage(cwd)
	Input{JUnit: in.JUnit}.ClearOutputs(cwd)
}

// merger is an execution whose reports come from files.
type merger struct {
	*execution
	plan     matrix.Plan
	attempts matrix.Attempts
	// read has the paths of the plan and of the shards' files.
	read []string
}

// Merge answers one call of merge. It needs PHP and the installed packages only to report coverage.
func Merge(ctx context.Context, call *tool.Call, in MergeInput) (results.Result, error) {
	m, err := newMerger(ctx, call, in)
	if err != nil {
		return results.Result{}, err
	}
	flaw := cmp.Or(m.readShards(in.Shards), m.attempts.Check(m.plan))
	chosen, summary := m.account()
	unparsed := m.stillUnparsed()
	untested := slices.Clone(chosen.untested)
	for _, problem := range unparsed {
		untested = append(untested, problem.File)
	}
	if err := m.store(summary, untested, flaw == nil); err != nil {
		m.notice(err.Error())
	}
	if flaw == nil {
		flaw = m.cover(&summary)
	}
	failUnparsed(&summary, unparsed)
	return m.verdict(chosen, summary, flaw, func(choice) bool { return m.plan.NeedsTests })
}

func newMerger(ctx context.Context, call *tool.Call, in MergeInput) (*merger, error) {
	settings, err := config.Load(call.Project.Root, call.Env)
	if err != nil {
		return nil, err
	}
	call.Config = settings
	if matrix.IsOutput(project.Absolute(in.JUnit, call.Cwd)) {
		return nil, fault.New(fault.Usage, "--junit is %s, which is a plan or a shard. Name the report, as in --junit=all.xml.", in.JUnit)
	}
	plan, err := readPlan(call, in.Plan)
	if err != nil {
		return nil, err
	}
	r := &request{Input: in.withCoverage(plannedInput(plan))}
	if r.ReportsCoverage() && !plan.Options.Coverage {
		return nil, fault.New(fault.Usage, "The shards of %s measured no coverage. Plan again with --coverage.", in.Plan)
	}
	r.JUnit, r.config.Path = in.JUnit, plan.Options.Configuration
	if err := cmp.Or(r.resolveCoverage(call), r.resolveChoice(call), r.resolveLimits(call), r.resolveTries(call), call.Project.EnsureHome()); err != nil {
		return nil, err
	}
	s := &session{Service: NewService(call.Project, nil), request: r, ctx: ctx, call: call, began: time.Now(), catalog: plannedCatalog(plan)}
	s.green, s.holding = map[string]bool{}, map[string]record.Record{}
	for _, file := range plan.Files {
		if file.Green {
			s.green[file.Path], s.holding[file.Path] = true, record.Record{Skipped: file.Skipped, At: file.At}
		}
	}
	return &merger{
		execution: &execution{session: s, mode: settings.Mode}, plan: plan, attempts: matrix.Attempts{},
		read: []string{project.Absolute(in.Plan, call.Cwd)},
	}, nil
}

// readShards reads every file that it can, and returns the error of the first that it cannot.
func (m *merger) readShards(arguments []string) (first error) {
	for _, argument := range slices.Sorted(slices.Values(arguments)) {
		for _, name := range m.expand(argument) {
			path := project.Absolute(name, m.call.Cwd)
			if slices.Contains(m.read, path) {
				continue
			}
			shard, err := m.plan.ReadShard(path, name)
			if first = cmp.Or(first, err); err == nil {
				m.attempts.Add(shard)
				m.read = append(m.read, path)
			}
		}
	}
	return first
}

// expand takes a pattern too, which is what a shell passes on when there is no shard.
func (m *merger) expand(argument string) []string {
	if _, err := os.Lstat(project.Absolute(argument, m.call.Cwd)); err == nil || !strings.ContainsAny(argument, "*?[") {
		return []string{argument}
	}
	if !filepath.IsAbs(argument) {
		argument = filepath.Join(strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(m.call.Cwd), argument)
	}
	matches, _ := filepath.Glob(argument)
	return matches
}

// account holds the shards' reports against the plan.
func (m *merger) account() (choice, results.Summary) {
	chosen, planned := choice{selection: m.plan.Selection}, map[string][]string{}
	for i, share := range m.plan.Shards {
		for _, files := range share.Units {
			planned[files[0]], chosen.files = files, append(chosen.files, files...)
		}
		attempts := m.attempts[i+1]
		if len(attempts) > 1 {
			m.notice(fmt.Sprintf("Shard %d ran %d times, and counts once.", i+1, len(attempts)))
		}
		for _, attempt := range attempts {
			m.mode = attempt.Mode
			for _, notice := range attempt.Notices {
				m.notice(notice)
			}
		}
	}
	ledger := results.NewLedger(planned)
	for _, report := range m.attempts.Reports(m.plan.Options) {
		ledger.Accept(report)
	}
	summary := ledger.Summary()
	chosen.untested = m.stillUntested(summary)
	return chosen, summary
}

// drafts has the records of each attempt, a shard's oldest first.
func (m *merger) drafts() (drafts []*record.Book) {
	for number := 1; number <= len(m.plan.Shards); number++ {
		for i := range m.attempts[number] {
			drafts = append(drafts, &m.attempts[number][i].Draft)
		}
	}
	return drafts
}

// used has the keys of the files that the shards' tests used.
func (m *merger) used() map[string]bool {
	used := map[string]bool{}
	for _, draft := range m.drafts() {
		maps.Copy(used, setOf(draft.Keys(func(key string) bool { return key == input.Tree || strings.HasPrefix(key, input.File) })))
	}
	return used
}

// stillUnparsed drops the files that a shard's tests turned out to use, since those tests judge them.
func (m *merger) stillUnparsed() []results.Problem {
	used := m.used()
	return slices.DeleteFunc(slices.Clone(m.plan.Unparsed), func(problem results.Problem) bool { return used[input.File+problem.File] })
}

// stillUntested drops the files that a shard's tests turned out to use. Where their records cannot
// tell, after a red run or a subprocess, the static graph must agree.
func (m *merger) stillUntested(summary results.Summary) []string {
	used, untested := m.used(), m.plan.Untested
	if summary.Status != results.Passed || len(summary.Flaky) > 0 || used[input.Tree] {
		untested = m.plan.Unreached
	}
	return slices.DeleteFunc(slices.Clone(untested), func(file string) bool { return used[input.File+file] })
}

// store updates the cache. Unless the shards are whole it only revokes, since a file that could
// not be read may hold a failure.
func (m *merger) store(summary results.Summary, untested []string, whole bool) error {
	err := m.bookDocument().Update(func(book *record.Book) {
		// A draft has a revocation for each red or flaky file, which comes after any attempt's green record or shuts it out.
		for _, revokes := range []bool{false, true} {
			for _, draft := range m.drafts() {
				part := *draft
				part.Files = maps.Clone(draft.Files)
				maps.DeleteFunc(part.Files, func(file string, _ []record.Record) bool { return draft.Revoked(file) != revokes })
				if whole || revokes {
					book.Merge(&part, time.Now())
				}
			}
		}
		m.noteOutputs(book, append(m.read, m.junit)...)
		book.Trim(func(file string) bool { return m.catalog.find(file) != nil }, m.exists)
	})
	if err != nil || !whole {
		return err
	}
	if m.snapshot, err = m.scanner.Scan(append(m.plan.Checkout.Skipped, m.call.Project.HomeInside())); err != nil {
		return err
	}
	m.setup.Code = string(m.snapshot.Code)
	if !m.hasPlannedCode() {
		m.notice("The verdict is that of the plan's code, and this checkout's PHP files differ from it.")
	} else if m.plan.Gates {
		err = m.rememberSources(untested)
	}
	return errors.Join(err, m.remember(summary, m.setup.Narrows(), nil))
}

// hasPlannedCode reports whether none of the folder's PHP differs from the plan's.
func (m *merger) hasPlannedCode() bool {
	return !slices.ContainsFunc(m.snapshot.Files, func(file tree.File) bool {
		planned, known := m.plan.Checkout.Files[file.Path]
		return known && file.IsPHP() && planned != input.Short(file.Hash)
	})
}
