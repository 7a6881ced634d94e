package matrix

import (
	"errors"
	"maps"
	"slices"

	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/record"
	"probe/internal/record/input"
	"probe/internal/suite"
	"probe/internal/suite/catalog"
	"probe/internal/suite/history"
	"probe/internal/suite/matrixfile"
	"probe/internal/suite/notice"
	"probe/internal/suite/team"
	"probe/internal/suite/untested"
	"probe/internal/suite/workspace"
	"probe/internal/tool"
)

// state is Probe's state in the folder where a plan's shards are merged.
type state struct {
	project project.Project
	plan    matrixfile.Plan
	catalog *catalog.Catalog
	reader  *workspace.Reader
	records record.Store
	history history.Store
	notices *notice.List
}

func newState(call *tool.Call, plan matrixfile.Plan, session *team.Session, notices *notice.List) *state {
	p := call.Project
	return &state{
		project: p, plan: plan, catalog: catalogOf(plan, ""), reader: workspace.NewReader(p),
		records: suite.OpenRecords(call, nil, &tree.Cache[*record.Cache]{}, notices, session),
		history: history.NewStore(p, call.Config, notices.Add), notices: notices,
	}
}

// teamOutcome is what the team's store needs to know of the shards' runs.
func teamOutcome(plan matrixfile.Plan, attempts matrixfile.Attempts, m joined) team.Outcome {
	revealing := map[string]string{}
	for _, tries := range attempts {
		for _, attempt := range tries {
			maps.Copy(revealing, attempt.Revealing)
		}
	}
	return team.Outcome{
		Reports: m.summary.Reports, Planned: &plan.StoreTime,
		HashOf:    func(file string) string { return plan.Checkout.Files[file] },
		Revealing: func() map[string]string { return revealing },
	}
}

// learn stores what the shards showed. outputs are the absolute paths of the files that Probe wrote.
// Unless the shards are whole it only revokes, since a file that could not be read may hold a failure.
func (s *state) learn(m joined, request suite.Request, outputs []string, whole bool) error {
	update := record.Update{Drafts: m.drafts, Outputs: s.reader.OutputsToNote(outputs...), Keep: suite.Retention(s.project, s.catalog)}
	if !whole {
		return s.records.Revoke(update)
	}
	if _, err := s.records.Put(update); err != nil {
		return err
	}
	snapshot, err := s.reader.Scan(s.plan.Checkout.Skipped)
	if err != nil {
		return err
	}
	if !s.hasPlannedCode(snapshot) {
		s.notices.Add("The verdict is that of the plan's code, and this checkout's PHP files differ from it.")
	} else if s.plan.Gates {
		var baseline untested.Baseline
		err = baseline.Advance(s.project, snapshot, slices.Concat(m.untested, untested.FilesOf(m.unparsed)))
	}
	filtered := request.Settings.Filters.Narrows()
	run := history.Run{Summary: m.summary, Snapshot: snapshot, Code: string(snapshot.Code), Filtered: filtered, Untimed: filtered}
	_, historyErr := s.history.Learn(run, s.catalog)
	return errors.Join(err, historyErr)
}

// hasPlannedCode reports whether none of the folder's PHP differs from the plan's.
func (s *state) hasPlannedCode(snapshot *tree.Snapshot) bool {
	return !slices.ContainsFunc(snapshot.Files, func(file tree.File) bool {
		planned, known := s.plan.Checkout.Files[file.Path]
		return known && file.IsPHP() && planned != input.Short(file.Hash)
	})
}
