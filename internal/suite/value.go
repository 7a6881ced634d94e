package suite

import (
	"slices"

	"probe/results"
)

// mostListed cuts the lists of a result.
const mostListed = 20

// Value is the value of a result of run_affected.
type Value struct {
	Ran   int `json:"ran"`
	Files int `json:"files"`
	Spared
	Failed    int    `json:"failed,omitempty"`
	Skipped   int    `json:"skipped,omitempty"`
	Selection string `json:"selection"`
	// Selected is nil when everything ran.
	Selected      []string `json:"selected,omitzero"`
	SelectedTotal int      `json:"selected_total,omitempty"`
	NotRun        []string `json:"not_run,omitempty"`
	NotRunTotal   int      `json:"not_run_total,omitempty"`
	Flaky         []string `json:"flaky,omitempty"`
	// RetriedSkips has the test files that run only to try a skipped test again. Only a dry run's list is not cut.
	RetriedSkips  []string `json:"retried_skips,omitempty"`
	Repeat        int      `json:"repeat,omitempty"`
	Untested      []string `json:"untested,omitempty"`
	UntestedTotal int      `json:"untested_total,omitempty"`
	// Coverage is the percentage of executable lines that ran.
	Coverage *float64 `json:"coverage,omitempty"`
	// Missed and WouldRun are an audit's: the failing files that selection leaves out, and how many files it selects.
	Missed   []string `json:"missed,omitzero"`
	WouldRun *int     `json:"would_run,omitempty"`
	ShardMS  int64    `json:"shard_ms"`
	Mode     string   `json:"mode,omitempty"`
	Notice   string   `json:"notice,omitempty"`
	Profile  *Profile `json:"profile,omitempty"`

	account func() *Account
}

func (e *execution) value(chosen choice, summary results.Summary) Value {
	value := Value{
		Ran: summary.Ran, Files: len(summary.Files), Failed: summary.Failed, Skipped: summary.Skipped, Selection: chosen.selection,
		Spared: e.spared(chosen), Flaky: summary.Flaky, Mode: e.mode, Notice: e.noticeText(),
	}
	value.Repeat, value.Coverage = e.repeated(), e.covered
	value.account = func() *Account { return e.account(chosen, summary) }
	value.Untested, value.UntestedTotal = listed(chosen.untested)
	if chosen.audited != nil {
		value.Missed, value.WouldRun = e.missed(chosen.audited.files, summary), new(len(chosen.audited.files))
	}
	value.RetriedSkips, _ = listed(e.retriedSkips(chosen))
	value.NotRun, value.NotRunTotal = listed(summary.NotRun)
	if chosen.selection != selectionAll {
		selected := slices.Concat(summary.Files, summary.NotRun)
		slices.Sort(selected)
		value.Selected, value.SelectedTotal = listed(append([]string{}, slices.Compact(selected)...))
	}
	var millis float64
	for _, report := range summary.Reports {
		for _, spent := range report.Millis {
			millis += spent
		}
	}
	value.ShardMS = int64(millis)
	if e.Profile {
		value.Profile = e.tally.profile(e.run.Runners(), summary.Reports)
	}
	return value
}

// listed cuts a list, and gives its length if it did.
func listed(items []string) ([]string, int) {
	if len(items) > mostListed {
		return items[:mostListed], len(items)
	}
	return items, 0
}
