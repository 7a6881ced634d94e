package suite

import (
	"context"
	"slices"

	"probe/internal/protocol/dispatch"
	"probe/internal/record"
	"probe/internal/record/input"
	"probe/internal/suite/catalog"
	"probe/internal/suite/reuse"
	"probe/internal/suite/selection"
	"probe/internal/suite/team"
)

// loadWithTeam holds the records against the workspace, and downloads those of the team that may spare a file which is due.
// It tries each file's newest pass before older ones, since every round may cost a boot of the app.
func loadWithTeam(ctx context.Context, opened *Opened, sources reuse.Sources, discover reuse.Discovery) (records *reuse.Records, err error) {
	hasPass := func(file string) bool { return !sources.Cache.Revoked(file) }
	if opened.Team.IsOn() && !slices.ContainsFunc(sources.Cache.Files(), hasPass) && opened.Team.DownloadNewest() {
		sources.Cache, err = opened.Store.Fetch()
		if err != nil {
			return nil, err
		}
	}
	var cat *catalog.Catalog
	records, err = reuse.Load(ctx, sources, func(alongside []dispatch.Work) (_ *catalog.Catalog, err error) {
		cat, err = discover(alongside)
		return cat, err
	})
	if err != nil || !opened.Team.IsOn() {
		return records, err
	}
	for _, depth := range []int{1, 4} {
		if !opened.Team.Download(withoutPass(records), depth, records.Values.StoredSince) {
			continue
		}
		sources.Cache, err = opened.Store.Fetch()
		if err == nil {
			records, err = reuse.Load(ctx, sources, reuse.Discovered(cat, sources.Dispatcher))
		}
		if err != nil {
			return nil, err
		}
	}
	opened.Team.ExplainMiss(records, withoutPass(records), func(shared *reuse.Records, file string) []string {
		return selection.WhyStale(shared, file, func() []string { return nil })
	})
	return records, nil
}

func withoutPass(records *reuse.Records) (files []string) {
	for file, standing := range records.Standings {
		if !standing.Green {
			files = append(files, file)
		}
	}
	return files
}

// teamOutcome is what the team's store needs to know of a run.
func teamOutcome(ctx context.Context, opened *Opened, performed Performed, known *record.Cache) team.Outcome {
	ws := opened.Workspace
	holding := func(shared *record.Cache) *record.Validator {
		if opened.Records != nil {
			return opened.Records.After(shared).Validator
		}
		noted := *shared
		noted.Outputs, noted.Leftovers = known.Outputs, known.Leftovers
		sources := reuse.Sources{Workspace: ws, Cache: &noted, KeptBoots: opened.boots, Dispatcher: opened.Dispatcher}
		records, err := reuse.Load(ctx, sources, reuse.Discovered(opened.Catalog, opened.Dispatcher))
		if err != nil {
			return nil
		}
		return records.Validator
	}
	return team.Outcome{
		Reports: performed.Outcome.Summary.Reports, Remote: ws.Settings.Remote, Holding: holding,
		HashOf:    func(file string) string { return input.Short(ws.Snapshot.Hash(file)) },
		Revealing: func() map[string]string { return team.Revealing(ws, performed.Draft) },
	}
}
