package selection

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"probe/graph"
	"probe/internal/base/fault"
	"probe/internal/project/git"
	"probe/internal/protocol/dispatch"
	"probe/internal/record/input"
	"probe/internal/suite/catalog"
	"probe/internal/suite/history"
	"probe/internal/suite/reuse"
	"probe/internal/suite/staticgraph"
	"probe/internal/suite/workspace"
)

// Sources is what Load reads.
type Sources struct {
	Workspace  *workspace.Workspace
	Catalog    *catalog.Catalog
	Forecast   history.Forecast
	Graph      *staticgraph.Graph
	Dispatcher dispatch.Dispatcher
	// Records is nil if the call uses none.
	Records *reuse.Records
	// EditedSources lists the PHP files that have changed since the last call with no flags, as far as that is known.
	EditedSources func() []string
}

// Load gathers the evidence that the query needs, and no more.
func Load(ctx context.Context, src Sources, query Query) (Evidence, error) {
	switch {
	case query.Scope == Affected:
		return loadAffected(ctx, src, query)
	case query.Scope == All && src.Records != nil:
		return Evidence{Standings: src.standings(), Stale: findStale(src.Records, src.EditedSources)}, nil
	}
	return Evidence{}, nil
}

// LoadChange gathers the evidence for Reach. The files without a record are not worth ruling out if they take less than cheap.
func LoadChange(src Sources, changed []string, cheap time.Duration) (Evidence, error) {
	return withGraph(src, touchedBy(src, changed, false), cheap)
}

func loadAffected(ctx context.Context, src Sources, query Query) (evidence Evidence, err error) {
	changed := src.Workspace.FilesUnder(query.Paths)
	var differing []string
	if query.Base != "" {
		differing, err = Differing(ctx, src, query.Base)
	}
	changed = append(changed, differing...)

	var unanswerable git.Unanswerable
	switch {
	case errors.As(err, &unanswerable):
		evidence, err = Evidence{Standings: src.standings(), Change: Change{Unknown: unanswerable.Error()}}, nil
	case err != nil || len(changed) == 0:
		evidence = Evidence{Standings: src.standings()}
	case query.Base != "" && !query.TrustGraph:
		evidence = touchedBy(src, changed, true)
	default:
		evidence, err = withGraph(src, touchedBy(src, changed, query.Base != ""), src.Workspace.Config.FullSuiteUnder)
	}
	if src.Records != nil && src.Records.Cache.HasRecords() {
		for _, given := range query.Paths {
			evidence.Notices = append(evidence.Notices, Mistyped(src, given))
		}
	}
	return evidence, err
}

// Differing lists the files that differ from the merge base with a ref, less what Probe itself wrote.
// Its error may be a git.Unanswerable.
func Differing(ctx context.Context, src Sources, ref string) ([]string, error) {
	ws := src.Workspace
	files, err := git.Since(ctx, ws.Project.Root, ref, ws.Env)
	return slices.DeleteFunc(files, func(file string) bool {
		return ws.IsMatrixFile(file) || (src.Records != nil && ws.IsOutput(file, src.Records.Cache.Outputs))
	}), err
}

// Mistyped is a sentence if the path is most likely mistyped, and else empty. It needs records.
func Mistyped(src Sources, given string) string {
	isAbout := func(key input.Key) bool { return key.Source() == given || key == input.Exists.Of(given) }
	if workspace.Exists(src.Workspace.Project, given) || len(src.Records.Cache.Keys(isAbout)) > 0 {
		return ""
	}
	var known []string
	for _, file := range src.Workspace.Snapshot.Files {
		if path.Dir(file.Path) == path.Dir(given) || path.Base(file.Path) == path.Base(given) {
			known = append(known, file.Path)
		}
	}
	return given + " does not exist, and no test is known to look for it." + fault.Suggest(given, known)
}

func (src Sources) standings() reuse.Standings {
	if src.Records == nil {
		return nil
	}
	return src.Records.Standings
}

// withGraph adds the static graph's answer, unless the records leave it nothing to decide.
func withGraph(src Sources, evidence Evidence, cheap time.Duration) (Evidence, error) {
	unrecorded := unrecordedFiles(src.Catalog, evidence)
	evidence.Change.UnrecordedAreCheap = len(unrecorded) > 0 && src.Forecast.Of(unrecorded) < cheap
	if _, open := reachByRecords(src.Catalog, evidence); len(open) == 0 {
		return evidence, nil
	}
	var err error
	evidence.Change.Graph, err = askGraph(src, evidence.Change.Paths)
	return evidence, err
}

func askGraph(src Sources, changed []string) (*GraphAnswer, error) {
	routes, err := src.Graph.Routes(src.Dispatcher)
	if err != nil {
		return nil, err
	}
	if routes.Failure != "" {
		reason, _, _ := strings.Cut(routes.Failure, "\n")
		return &GraphAnswer{Doubt: "Everything runs, because the app did not boot to list its routes: " + reason}, nil
	}
	selected := src.Graph.Select(graph.Change{Paths: changed, Routes: routes.Routes, Depth: src.Workspace.Config.Depth})
	answer := &GraphAnswer{Reached: map[string]string{}, Untested: selected.Untested, Doubt: selected.Everything}
	if gap := src.Graph.Gap(); answer.Doubt == "" && gap != "" {
		answer.Doubt = "Everything runs, because " + gap
	}
	for _, test := range selected.Tests {
		how := "static graph: " + test.Via[0].Path
		for _, hop := range test.Via[1:] {
			how += " → " + hop.Path + " (" + hop.Edge + ")"
		}
		answer.Reached[test.Path] = how
	}
	return answer, nil
}
