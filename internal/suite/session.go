package suite

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"probe/graph"
	"probe/internal/base/fault"
	"probe/internal/coord"
	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/protocol/dispatch"
	"probe/internal/record"
	"probe/internal/suite/journal"
	"probe/internal/tool"
	"probe/results"
)

// session is one call. It has its own snapshot, settings and environment.
type session struct {
	*Service
	*request
	ctx   context.Context
	call  *tool.Call
	run   dispatch.Dispatcher
	began time.Time
	// shared is the run, if runners on other machines can join it.
	shared *coord.Run

	snapshot *tree.Snapshot
	// packages identifies what Composer has installed.
	packages tree.Hash
	catalog  *catalog
	graph    *graph.Graph
	// graphGap, if set, completes "because …" with a file that graph lacks.
	graphGap string
	history  history
	// needsOthers has the units that this call found to pass only after others.
	needsOthers map[string]bool
	notices     []string
	// journal is nil until tests are about to run, and in a shard of a plan.
	journal *journal.Writer
	evidence
}

// evidence is what a call that uses records knows. It is empty in any other.
type evidence struct {
	book *record.Book
	now  *present
	references
	judge *record.Judge
	// green has the test files whose green record holds, and holding those records.
	green   map[string]bool
	holding map[string]record.Record
	// changed and wasUntested are set by changedSources.
	changed, wasUntested []string
}

func (s *session) answer() (results.Result, error) {
	// An earlier run's report must not pass for this one's.
	if err := s.writeJUnit(nil); err != nil {
		return results.Result{}, err
	}
	s.call.Report(tool.Progress{Phase: "Finding tests"})
	err := s.scan()
	if err == nil {
		s.history, err = s.historyDocument().Read()
	}
	if err == nil {
		err = s.noteCoverage()
	}
	if err == nil {
		err = s.admitRunners()
	}
	if err == nil {
		err = s.prepareRecords()
	}
	if err != nil {
		return results.Result{}, err
	}
	problem, err := s.discover()
	if err == nil && problem == nil && s.insists {
		problem, err = s.discoverOutsiders()
	}
	if err != nil {
		return results.Result{}, err
	}
	if problem != nil {
		return s.brokenSetUp(*problem)
	}
	if len(s.catalog.Files) == 0 {
		return results.Result{}, s.noTests()
	}
	if err := s.judgeRecords(); err != nil {
		return results.Result{}, err
	}
	if s.explained != "" {
		return s.explain()
	}
	if s.staged != nil {
		return s.staged(&Stage{Dispatcher: s.run, s: s, fingerprints: map[string]tree.Hash{}})
	}
	if s.sampled != nil {
		return s.sample()
	}
	chosen, err := s.choose()
	if err != nil {
		return results.Result{}, err
	}
	if s.planned != nil {
		return s.plan(chosen)
	}
	if s.DryRun {
		return s.dryRun(chosen)
	}
	if s.audited {
		return s.execute(choice{selection: selectionAll, files: s.catalog.paths(), audited: &chosen})
	}
	return s.execute(chosen)
}

// skipped lists the folders that a snapshot leaves out.
func (s *session) skipped() []string {
	return append(s.toolchain.Generated(), s.call.Project.HomeInside())
}

// scan takes the session's snapshot.
func (s *session) scan() (err error) {
	if s.snapshot, err = s.scanner.Scan(s.skipped()); err != nil {
		return err
	}
	s.packages = s.scanner.Hash(s.call.Project.Path(s.packageList()))
	s.setup.Code = string(tree.Sum(string(s.snapshot.Code), string(s.packages)))
	s.setup.Packages, s.setup.Views = string(s.packages), s.viewInputs()
	return nil
}

// rescanned returns a copy of the session with a new snapshot.
func (s *session) rescanned() (*session, error) {
	now, request := *s, *s.request
	now.request = &request
	return &now, now.scan()
}

// packageList is the file in which Composer lists what it has installed.
func (s *session) packageList() string { return project.PackageList(s.toolchain.Vendor) }

func (s *session) cacheFile(name string) string {
	return filepath.Join(s.call.Project.Home, "cache", name)
}

func (s *session) notice(text string) {
	if text != "" && !slices.Contains(s.notices, text) {
		s.notices = append(s.notices, text)
	}
}

func (s *session) noticeText() string { return strings.Join(s.notices, " ") }

func (s *session) noTests() error {
	if s.setup.Narrows() {
		var given []string
		for flag, value := range map[string]string{
			"-- ": strings.Join(s.Args, " "), "--filter=": s.Filter, "--group=": strings.Join(s.Group, ","), "--exclude-group=": strings.Join(s.ExcludeGroup, ","),
		} {
			if value != "" {
				given = append(given, flag+value)
			}
		}
		slices.Sort(given)
		return fault.New(fault.NoTests, "No test matches %s. Check the spelling, or leave it out.", strings.Join(given, " "))
	}
	if len(s.setup.Testsuites) > 0 {
		return fault.New(fault.NoTests, "%s has no tests in a suite named %s. Check --testsuite.", s.config.Path, strings.Join(s.setup.Testsuites, " or "))
	}
	return fault.New(fault.NoTests, "There are no tests to run. Check the <testsuites> and <groups> of %s.", s.config.Path)
}

// brokenSetUp is the verdict when the project's code fails before any test file loads.
func (s *session) brokenSetUp(problem results.Problem) (results.Result, error) {
	report := results.Report{Problems: []results.Problem{problem}}
	failures := report.Failures()
	for i := range failures {
		failures[i].ID = strconv.Itoa(i + 1)
	}
	result := results.Result{Status: results.Failed, Failures: failures, Value: Value{Selection: s.asked()}}
	if !s.DryRun {
		s.beginJournal(choice{selection: s.asked()})
		s.journal.End(result, nil, nil, nil)
	}
	return result, s.writeJUnit([]results.Report{report})
}
