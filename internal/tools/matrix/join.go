package matrix

import (
	"fmt"
	"path"
	"slices"

	"probe/internal/record"
	"probe/internal/record/input"
	"probe/internal/suite/matrixfile"
	"probe/internal/suite/quarantine"
	"probe/internal/suite/selection"
	"probe/internal/suite/untested"
	"probe/results"
)

// joined is the shards' attempts as one run.
type joined struct {
	choice  selection.Choice
	summary results.Summary
	// drafts has the records of each attempt, a shard's oldest first.
	drafts []*record.Cache
	// untested and unparsed are the plan's, less the files that a shard's tests turned out to use.
	untested []string
	unparsed []results.Problem
	// mode is empty if no shard was read.
	mode    string
	notices []string
}

// join holds the attempts against the plan. It is pure.
func join(plan matrixfile.Plan, attempts matrixfile.Attempts, list quarantine.List) joined {
	m, planned := joined{choice: selection.Choice{Scope: selection.Scope(plan.Selection)}}, map[string][]string{}
	for i, share := range plan.Shards {
		for _, files := range share.Units {
			planned[files[0]], m.choice.Files = files, append(m.choice.Files, files...)
		}
		tries := attempts[i+1]
		if len(tries) > 1 {
			m.notices = append(m.notices, fmt.Sprintf("Shard %d ran %d times, and counts once.", i+1, len(tries)))
		}
		for _, attempt := range tries {
			m.mode, m.notices, m.drafts = attempt.Mode, append(m.notices, attempt.Notices...), append(m.drafts, &attempt.Draft)
		}
	}
	ledger := results.NewLedger(planned)
	for _, report := range attempts.Reports(plan.Options) {
		ledger.Accept(list.Uphold(report))
	}
	m.summary = ledger.Summary()

	used := map[input.Key]bool{}
	for _, draft := range m.drafts {
		for _, key := range draft.Keys(func(key input.Key) bool {
			return key.Kind == input.Tree || key.Kind == input.Body || key.Kind == input.Migrations || key.Source() != ""
		}) {
			if key.Source() != "" {
				key = input.File.Of(key.Source())
			}
			used[key] = true
		}
	}
	isUsed := func(file string) bool { return used[input.File.Of(file)] || used[input.Migrations.Of(path.Dir(file))] }
	// Where the records cannot tell, after a red run or a subprocess, the static graph must agree.
	candidates := plan.Untested
	if m.summary.Status != results.Passed || len(m.summary.Flaky)+len(m.summary.Quarantined) > 0 || used[input.Tree.Key()] {
		candidates = plan.Unreached
	}
	m.untested = slices.DeleteFunc(slices.Clone(candidates), func(entry string) bool { return used[untested.KeyOf(entry)] || isUsed(entry) })
	m.unparsed = slices.DeleteFunc(slices.Clone(plan.Unparsed), func(problem results.Problem) bool { return isUsed(problem.File) })
	return m
}
