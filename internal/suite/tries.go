package suite

import (
	"bytes"
	"maps"
	"slices"

	"probe/internal/base/fault"
	"probe/internal/protocol/retry"
	"probe/internal/protocol/task"
	"probe/internal/tool"
	"probe/results"
	"probe/shard"
)

// Bounds that keep a slip of the finger from holding the runners for days.
const (
	mostRetries = 100
	mostRepeats = 10_000
)

// mostRates cuts the notices of how often each flake failed.
const mostRates = 10

func (r *request) resolveTries(*tool.Call) error {
	r.policy = retry.Policy{Repeat: 1, FailOnFlaky: r.FailOnFlaky, Bail: r.Bail}
	if r.Retries != nil {
		if r.policy.Retries = *r.Retries; *r.Retries < 0 || *r.Retries > mostRetries {
			return fault.New(fault.Usage, "--retries is %d. Give a number from 0 to %d.", *r.Retries, mostRetries)
		}
	}
	if r.Repeat != nil {
		if r.policy.Repeat = *r.Repeat; *r.Repeat < 1 || *r.Repeat > mostRepeats {
			return fault.New(fault.Usage, "--repeat is %d. Give a number from 1 to %d.", *r.Repeat, mostRepeats)
		}
	}
	return nil
}

// trials has the units that are between tries.
type trials struct {
	open  map[string]*retry.Series
	rates int
}

// apart plans a fork for each unit, so that all its repeats are alike.
func (e *execution) apart(sized []shard.Unit) []shard.Unit {
	if e.policy.Repeat > forksWithoutOpcache {
		e.setup.Opcache = e.call.Config.Opcache
	}
	for i := range sized {
		sized[i].Alone = true
	}
	return sized
}

// tried takes one try of a whole unit. It gives the unit's final report, or else queues the next try.
// A unit's tries never overlap, since a file need not be safe to run beside itself.
func (e *execution) tried(report results.Report) (_ results.Report, final bool) {
	unit, series := e.units[report.Unit], e.trials.open[report.Unit]
	if e.policy.FailOnFlaky || e.policy.Repeat > 1 {
		report = retry.Unforgiven(report)
	}
	if series == nil {
		// A file that clashes with another would pass any try of its own.
		if (e.policy.Repeat == 1 && !report.Red()) || e.clashes(unit) {
			return report, true
		}
		series = retry.Begin(e.policy)
	}
	if series.Add(report); series.Done() {
		delete(e.trials.open, unit.ID)
		return e.verdictOf(series), true
	}
	if e.trials.open == nil {
		e.trials.open = map[string]*retry.Series{}
	}
	e.trials.open[unit.ID] = series
	e.run.Add(e.work([]task.Unit{unit}, 1, e.accept))
	return results.Report{}, false
}

// needsOwnExitCode reports whether a unit that was answered after a red one of its batch must run again.
// That failure accounted for the fork's exit code, and once a retry forgives it, nothing would.
func (e *execution) needsOwnExitCode(report results.Report) bool {
	ranAlone := e.setup.Record != nil || report.Isolate
	return e.policy.Retries > 0 && !e.policy.FailOnFlaky && !report.Red() && !ranAlone
}

// endTries keeps the failures of a run that ends between a unit's tries. A unit with none has no verdict.
func (e *execution) endTries() {
	for _, id := range slices.Sorted(maps.Keys(e.trials.open)) {
		if series := e.trials.open[id]; series.Failed() {
			e.ledger.Accept(e.verdictOf(series))
		}
	}
}

func (e *execution) verdictOf(series *retry.Series) results.Report {
	if !series.Mixed() {
		return series.Report(true)
	}
	if edited := e.editedSinceScan(); edited != "" {
		e.notice(edited + " changed during the run, so a test that both failed and passed counts as failed, not as flaky. Run it again.")
		return series.Report(false)
	}
	for _, rate := range series.Rates() {
		if e.policy.Repeat > 1 && e.trials.rates < mostRates {
			e.trials.rates++
			e.notice(rate)
		}
	}
	return series.Report(true)
}

func (e *execution) clashes(unit task.Unit) bool {
	return slices.ContainsFunc(unit.Paths(), func(path string) bool { return e.catalog.find(path).Clash != nil })
}

// editedSinceScan names code or configuration that is no longer as the run found it, if there is any.
// Other files are left out, because a change to one may as well be a test's own doing.
func (s *session) editedSinceScan() string {
	now, err := s.rescanned()
	if err != nil {
		return "The project"
	}
	if now.packages != s.packages {
		return s.toolchain.Vendor
	}
	if config, err := s.call.Project.RunnerConfig(s.config.Path); err != nil || !bytes.Equal(config.Text, s.config.Text) {
		return s.config.Path
	}
	if now.snapshot.Code == s.snapshot.Code {
		return ""
	}
	for _, file := range slices.Concat(now.snapshot.Files, s.snapshot.Files) {
		if now.snapshot.Hash(file.Path) != s.snapshot.Hash(file.Path) {
			return file.Path
		}
	}
	return ""
}

// repeated is the value's repeat, which is left out for a single run.
func (r *request) repeated() int {
	if r.policy.Repeat == 1 {
		return 0
	}
	return r.policy.Repeat
}
