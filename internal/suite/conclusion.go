package suite

import (
	"slices"

	"probe/internal/base/fault"
	"probe/internal/base/sets"
	"probe/internal/suite/catalog"
	"probe/internal/suite/cost"
	"probe/internal/suite/gate"
	"probe/internal/suite/reuse"
	"probe/internal/suite/selection"
	"probe/internal/tool"
	"probe/results"
)

// Conclusion is all that goes into the result of a run, a shard or a merge.
type Conclusion struct {
	Request Request
	Catalog *catalog.Catalog
	// Standings are those on which the choice was made.
	Standings reuse.Standings
	Choice    selection.Choice
	Run       gate.Run
	// NeedsTests makes it an error if no test ran.
	NeedsTests bool

	Spared Spared
	// Mode is how the runners started PHP.
	Mode     string
	Untested []string
	Notice   string
	Profile  *cost.Profile
}

// Result asks the gate, writes the JUnit report, and tells the call how to run its failures again.
func (c Conclusion) Result(call *tool.Call) (results.Result, gate.Verdict, error) {
	verdict := c.decide()
	if err := c.Request.writeJUnit(verdict.Reports); err != nil && c.Run.Interruption == nil {
		c.Run.Interruption = fault.New(fault.JUnit, "%v", err)
		verdict = c.decide()
	}
	if verdict.NoTests {
		return results.Result{}, verdict, c.Request.NoTests()
	}
	if again := gate.ToRunAgain(c.Run.Summary); len(again) > 0 {
		call.RetryWith(Name, c.Request.rerun(again))
	}
	return results.Result{Status: verdict.Status, Failures: verdict.Failures, Forgiven: verdict.Forgiven, Remarks: c.Run.Summary.Remarks, Value: c.value()}, verdict, nil
}

func (c Conclusion) decide() gate.Verdict {
	return gate.Decide(c.Run, gate.Policy{NeedsTests: c.NeedsTests, MinCoverage: c.Request.Input.Min})
}

// hasBailed reports whether --bail leaves out any further check.
func (c Conclusion) hasBailed() bool {
	return c.Request.Retry.Bail && c.decide().Status == results.Failed
}

func (c Conclusion) value() Value {
	summary := c.Run.Summary
	value := Value{
		Ran: summary.Ran, Files: len(summary.Files), Failed: summary.Failed, Skipped: summary.Skipped, Flaky: summary.Flaky,
		Selection: c.Choice.Scope, Spared: c.Spared, Mode: c.Mode, Notice: c.Notice, Profile: c.Profile,
		RemarkCounts: results.CountRemarks(summary.Remarks), account: c.account,
	}
	if repeat := c.Request.Retry.Repeat; repeat > 1 {
		value.Repeat = repeat
	}
	if c.Run.Coverage != nil {
		value.Coverage = new(c.Run.Coverage.Percent())
	}
	value.Untested, value.UntestedTotal = Listed(c.Untested)
	value.Quarantined, value.QuarantinedTotal = Listed(summary.Quarantined)
	value.RetriedSkips, _ = Listed(retriedSkips(c.Standings, c.Choice))
	value.NotRun, value.NotRunTotal = Listed(summary.NotRun)
	if c.Choice.Scope != selection.All {
		selected := slices.Concat(summary.Files, summary.NotRun)
		slices.Sort(selected)
		value.Selected, value.SelectedTotal = Listed(append([]string{}, slices.Compact(selected)...))
	}
	var millis float64
	for _, report := range summary.Reports {
		for _, spent := range report.Millis {
			millis += spent
		}
	}
	value.ShardMS = int64(millis)
	return value
}

func (c Conclusion) account() *Account {
	account := &Account{Ran: []string{}, Reused: []string{}, Filtered: c.Request.Settings.Filters.Narrows(), Quarantined: len(c.Run.Summary.Quarantined)}
	ran, notRun, chosen := sets.Of(c.Run.Summary.Files), sets.Of(c.Run.Summary.NotRun), sets.Of(c.Choice.Files)
	for _, file := range slices.Sorted(slices.Values(c.Catalog.Paths())) {
		switch {
		case ran[file] && !notRun[file]:
			account.Ran = append(account.Ran, file)
		case c.Catalog.Find(file).Tests == 0 && !notRun[file]:
		case c.Standings[file].Green && !chosen[file]:
			account.Reused = append(account.Reused, file)
		default:
			account.LeftOut = append(account.LeftOut, file)
		}
	}
	return account
}
