package schedule

import (
	"maps"
	"slices"

	"probe/internal/protocol/retry"
	"probe/internal/suite/notice"
	"probe/results"
)

// maxRates cuts the notices of how often each flaky test failed.
const maxRates = 10

// pendingRetries has the units that are between tries, under --retries or --repeat.
type pendingRetries struct {
	policy retry.Policy
	// editedSince names a file that has changed since the run began, if one has.
	editedSince func() string
	notices     *notice.List

	open  map[string]*retry.Series
	rates int
}

// add takes one try of a whole unit. It gives the unit's final report, unless another try is due.
func (p *pendingRetries) add(report results.Report) (_ results.Report, final bool) {
	if p.policy.FailOnFlaky || p.policy.Repeat > 1 {
		report = retry.Unforgiven(report)
	}
	series := p.open[report.Unit]
	if series == nil {
		if p.policy.Repeat <= 1 && !report.Red() {
			return report, true
		}
		series = retry.Begin(p.policy)
	}
	series.Add(report)
	if series.Done() {
		delete(p.open, report.Unit)
		return p.reportOf(series), true
	}
	p.open[report.Unit] = series
	return results.Report{}, false
}

// abandon gives the failures of a run that ends between tries. A unit with none has no verdict.
func (p *pendingRetries) abandon() (reports []results.Report) {
	for _, id := range slices.Sorted(maps.Keys(p.open)) {
		if series := p.open[id]; series.Failed() {
			reports = append(reports, p.reportOf(series))
		}
	}
	return reports
}

func (p *pendingRetries) reportOf(series *retry.Series) results.Report {
	if !series.Mixed() {
		return series.Report(true)
	}
	if edited := p.editedSince(); edited != "" {
		p.notices.Add(edited + " changed during the run, so a test that both failed and passed counts as failed, not as flaky. Run it again.")
		return series.Report(false)
	}
	for _, rate := range series.Rates() {
		if p.policy.Repeat > 1 && p.rates < maxRates {
			p.rates++
			p.notices.Add(rate)
		}
	}
	return series.Report(true)
}
