package suite

import (
	"cmp"
	"slices"
	"time"

	"probe/internal/base/sets"
	"probe/internal/suite/catalog"
	"probe/internal/suite/cost"
	"probe/internal/suite/reuse"
	"probe/internal/suite/selection"
	"probe/results"
)

// MaxListed cuts the lists of a result.
const MaxListed = 20

// Value is the value of a result of run_affected.
type Value struct {
	Ran   int `json:"ran"`
	Files int `json:"files"`
	Spared
	Failed  int `json:"failed,omitempty"`
	Skipped int `json:"skipped,omitempty"`
	results.RemarkCounts
	Selection selection.Scope `json:"selection"`
	// Selected is nil when everything ran.
	Selected      []string `json:"selected,omitzero"`
	SelectedTotal int      `json:"selected_total,omitempty"`
	NotRun        []string `json:"not_run,omitempty"`
	NotRunTotal   int      `json:"not_run_total,omitempty"`
	Flaky         []string `json:"flaky,omitempty"`
	// Quarantined has the tests that failed in quarantine. Ran counts them, and Failed does not.
	Quarantined      []results.Quarantined `json:"quarantined,omitempty"`
	QuarantinedTotal int                   `json:"quarantined_total,omitempty"`
	// RetriedSkips has the test files that run only to try a skipped test again. Only a dry run's list is not cut.
	RetriedSkips  []string `json:"retried_skips,omitempty"`
	Repeat        int      `json:"repeat,omitempty"`
	Untested      []string `json:"untested,omitempty"`
	UntestedTotal int      `json:"untested_total,omitempty"`
	// Coverage is the percentage of executable lines that ran.
	Coverage *float64 `json:"coverage,omitempty"`
	// Missed and WouldRun are an audit's: the failing files that selection leaves out, and how many files it selects.
	Missed   []string      `json:"missed,omitzero"`
	WouldRun *int          `json:"would_run,omitempty"`
	ShardMS  int64         `json:"shard_ms"`
	Mode     string        `json:"mode,omitempty"`
	Notice   string        `json:"notice,omitempty"`
	Profile  *cost.Profile `json:"profile,omitempty"`

	account func() *Account
}

// Spared is what a call did not run.
type Spared struct {
	// Reused counts test files, and ReusedSkipped the tests in them that were skipped.
	Reused        int `json:"reused"`
	ReusedSkipped int `json:"reused_skipped,omitempty"`
	// ReusedAge is that of the oldest reused result, in whole minutes.
	ReusedAge *int `json:"reused_age_minutes,omitempty"`
	// LeftOut counts the test files that did not run although no green record holds for them.
	LeftOut int `json:"left_out,omitempty"`
}

// Account puts each file of the suite that has a test in one list.
type Account struct {
	Ran    []string `json:"ran"`
	Reused []string `json:"reused"`
	// LeftOut has those with no verdict, and no green record that holds.
	LeftOut []string `json:"left_out,omitempty"`
	// Filtered means that a file may have run only in part.
	Filtered bool `json:"filtered,omitempty"`
	// Quarantined counts the tests that failed in quarantine.
	Quarantined int `json:"quarantined,omitempty"`
}

// Account is nil if the run did not get as far as its tests.
func (v Value) Account() *Account {
	if v.account == nil {
		return nil
	}
	return v.account()
}

// Listed cuts a list for a result, and gives its length if it did.
func Listed[T any](items []T) ([]T, int) {
	if len(items) > MaxListed {
		return items[:MaxListed], len(items)
	}
	return items, 0
}

// SparedBy counts the files of the catalog that the choice does not run.
func SparedBy(choice selection.Choice, cat *catalog.Catalog, standings reuse.Standings, now time.Time) (s Spared) {
	chosen, oldest := sets.Of(choice.Files), now.UnixMilli()
	for _, file := range cat.Files {
		switch standing := standings[file.Path]; {
		case chosen[file.Path] || file.Tests == 0:
		case standing.Green:
			s.Reused++
			s.ReusedSkipped += standing.Skipped
			oldest = min(oldest, cmp.Or(standing.At, oldest))
		case choice.Scope == selection.Affected:
			s.LeftOut++
		}
	}
	if s.Reused > 0 {
		s.ReusedAge = new(int(now.Sub(time.UnixMilli(oldest)).Minutes()))
	}
	return s
}

// retriedSkips lists, sorted, the chosen files whose green record holds but for a conditional skip.
func retriedSkips(standings reuse.Standings, choice selection.Choice) (files []string) {
	for _, file := range choice.Files {
		if standing := standings[file]; standing.Green && !standing.Reusable() {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return files
}
