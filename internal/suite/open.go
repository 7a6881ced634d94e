package suite

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"probe/internal/coord"
	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/protocol/transfer"
	"probe/internal/record"
	"probe/internal/suite/catalog"
	"probe/internal/suite/history"
	"probe/internal/suite/journal"
	"probe/internal/suite/notice"
	"probe/internal/suite/reuse"
	"probe/internal/suite/schedule"
	"probe/internal/suite/selection"
	"probe/internal/suite/staticgraph"
	"probe/internal/suite/team"
	"probe/internal/suite/untested"
	"probe/internal/suite/workspace"
	"probe/internal/tool"
	"probe/results"
)

// Found is what the first stages give.
type Found struct {
	Workspace *workspace.Workspace
	Catalog   *catalog.Catalog
	Forecast  history.Forecast
	Graph     *staticgraph.Graph
	// Records is nil if the call uses none.
	Records *reuse.Records
}

// Standings is nil if the call uses no records.
func (f Found) Standings() reuse.Standings {
	if f.Records == nil {
		return nil
	}
	return f.Records.Standings
}

// Units forms the units of a choice.
func (f Found) Units(choice selection.Choice) []task.Unit {
	return schedule.Units(f.Catalog, choice.Files, choice.Exact, f.Graph.Needs)
}

// Opened is a suite that has been found, with runners to use. It is good until Open returns, and for one goroutine.
type Opened struct {
	Found
	Call       *tool.Call
	Request    Request
	Dispatcher dispatch.Dispatcher
	// Store is where the records are.
	Store *record.Joined
	// Team is the team's store, which is one of Store's sources.
	Team *team.Session
	// Notices are those of the call so far.
	Notices *notice.List

	// journal is nil in a call that runs no tests.
	journal  *journal.Writer
	history  history.Store
	baseline *untested.Baseline
	// edits compares the workspace with the baseline when it is first called.
	edits  func() *untested.Edits
	parser *untested.Parser
	boots  *reuse.BootCache
	// shared is nil unless runners of other machines can join.
	shared *coord.Run
}

// Sources is what the selection reads.
func (o *Opened) Sources() selection.Sources {
	return selection.Sources{
		Workspace: o.Workspace, Catalog: o.Catalog, Forecast: o.Forecast, Graph: o.Graph, Records: o.Records, Dispatcher: o.Dispatcher,
		EditedSources: func() []string { return o.edits().Changed },
	}
}

// Search looks at the files that the call counts as changed.
func (o *Opened) Search(choice selection.Choice) untested.Search {
	search := untested.Search{Workspace: o.Workspace, Catalog: o.Catalog, Graph: o.Graph, Records: o.Records, Choice: choice}
	if o.Request.Gates() {
		search.Edits = o.edits()
	}
	return search
}

// Unparsed finds the syntax errors in the changed files that no test is known to load.
func (o *Opened) Unparsed(search untested.Search, job workspace.Job) ([]results.Problem, error) {
	return o.parser.Check(o.Workspace, o.Dispatcher, job, search.Unloaded())
}

// finder does the first stages, and keeps what they can reuse between calls. It is safe for concurrent use.
type finder struct {
	reader   *workspace.Reader
	catalogs catalog.Cache
	graphs   staticgraph.Cache
	records  tree.Cache[*record.Cache]
	boots    reuse.BootCache
	team     team.Memory
	baseline untested.Baseline
	parser   untested.Parser
	sharer   sharer
}

func newFinder(p project.Project) *finder {
	return &finder{reader: workspace.NewReader(p), sharer: sharer{sender: transfer.NewSender(p)}}
}

// runners is where one call's jobs go.
type runners struct {
	dispatcher dispatch.Dispatcher
	// shared is nil unless runners of other machines can join.
	shared *coord.Run
}

// open is Service.Open, on the runners that begin gives.
func (f *finder) open(ctx context.Context, call *tool.Call, request Request, begin func() (runners, error), use func(*Opened) (results.Result, error)) (results.Result, error) {
	if request.Input.DryRun {
		call.Forget()
	}
	if err := call.Project.EnsureHome(); err != nil {
		return results.Result{}, err
	}
	began, notices := time.Now(), &notice.List{}
	opened := &Opened{
		Call: call, Request: request, Notices: notices, baseline: &f.baseline, parser: &f.parser, boots: &f.boots,
		history: history.NewStore(call.Project, call.Config, notices.Add),
	}
	opened.edits = sync.OnceValue(func() *untested.Edits { return f.baseline.Edits(call.Project, opened.Workspace.Snapshot) })

	on, err := begin()
	if err != nil {
		return results.Result{}, err
	}
	defer on.dispatcher.End()
	opened.Dispatcher = on.dispatcher
	opened.shared = on.shared

	// An earlier run's report must not pass for this one's.
	if err := request.writeJUnit(nil); err != nil {
		return results.Result{}, err
	}
	call.Report(tool.Progress{Phase: "Finding tests"})
	ws, err := f.reader.Open(call, request.Settings, began)
	if err != nil {
		return results.Result{}, err
	}
	opened.Team, err = f.team.Open(ctx, call, ws.Snapshot, notices)
	if err != nil {
		return results.Result{}, err
	}
	defer opened.Team.Close()
	opened.Store = OpenRecords(call, ws, &f.records, notices, opened.Team)
	opened.Found, err = f.find(ctx, opened, ws, on.shared)
	var broken *catalog.BrokenSetUp
	switch {
	case errors.As(err, &broken):
		return failSetUp(opened, broken.Problem)
	case err != nil:
		return results.Result{}, err
	}
	return use(opened)
}

// find discovers the tests of the workspace, and holds the records against it.
func (f *finder) find(ctx context.Context, opened *Opened, ws *workspace.Workspace, shared *coord.Run) (Found, error) {
	request, dispatcher := opened.Request, opened.Dispatcher
	opened.Notices.Add(ws.BorrowedVendorNotice())
	past, err := opened.history.Read()
	if err != nil {
		return Found{}, err
	}
	if err := NoteCoverage(opened.Call.Project, request, opened.Store); err != nil {
		return Found{}, err
	}
	if shared != nil {
		ws, err = f.sharer.share(ctx, shared, ws, opened.Store)
		if err != nil {
			return Found{}, err
		}
	}

	var found Found
	discover := func(alongside []dispatch.Work) (cat *catalog.Catalog, err error) {
		found.Workspace, found.Catalog, err = f.discover(ws, request, dispatcher, alongside)
		return found.Catalog, err
	}
	if len(request.Input.Targets) > 0 {
		if _, err := discover(nil); err != nil {
			return Found{}, err
		}
		opened.Request, err = request.sortTargets(opened.Call.Project, found)
		if err != nil {
			return Found{}, err
		}
	}
	if opened.Request.UsesRecords() {
		found.Records, err = f.loadRecords(ctx, opened, ws, discover)
	} else if found.Catalog == nil {
		_, err = discover(nil)
	}
	if err != nil {
		return Found{}, err
	}
	// A call that uses no records asks the store only for want of any times.
	if found.Records != nil || len(past.Files) == 0 {
		opened.Team.AddDurations(&past)
	}
	found.Forecast, found.Graph = past.Forecast(found.Workspace, found.Catalog), staticgraph.Of(found.Workspace, found.Catalog, &f.graphs)
	return found, nil
}

// discover returns the catalog, and the workspace with those of the request's extra files that no suite lists.
func (f *finder) discover(ws *workspace.Workspace, request Request, dispatcher dispatch.Dispatcher, alongside []dispatch.Work) (*workspace.Workspace, *catalog.Catalog, error) {
	cat, err := catalog.Discover(ws, &f.catalogs, dispatcher, alongside)
	if err != nil {
		return nil, nil, err
	}
	if outsiders := slices.DeleteFunc(slices.Clone(request.ExtraFiles), cat.Has); len(outsiders) > 0 {
		ws = ws.WithOutsiders(outsiders)
		cat, err = catalog.Extend(ws, cat, dispatcher)
		if err != nil {
			return nil, nil, err
		}
	}
	if len(cat.Files) == 0 {
		return nil, nil, request.NoTests()
	}
	return ws, cat, nil
}

func (f *finder) loadRecords(ctx context.Context, opened *Opened, ws *workspace.Workspace, discover reuse.Discovery) (*reuse.Records, error) {
	cache, err := opened.Store.Fetch()
	if err != nil {
		return nil, err
	}
	sources := reuse.Sources{Workspace: ws, Cache: cache, KeptBoots: &f.boots, Dispatcher: opened.Dispatcher, WillRecord: !opened.Request.Input.DryRun}
	return loadWithTeam(ctx, opened, sources, discover)
}

// failSetUp is the verdict when the project's code fails before any test file loads.
func failSetUp(opened *Opened, problem results.Problem) (results.Result, error) {
	request, report := opened.Request, results.Report{Problems: []results.Problem{problem}}
	failure := report.Failures()[0]
	failure.ID = "1"
	result := results.Result{Status: results.Failed, Failures: []results.Failure{failure}, Value: Value{Selection: request.Query.Scope, Notice: opened.lacking()}}
	return result, request.writeJUnit([]results.Report{report})
}
