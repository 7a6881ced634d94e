package suite

import (
	"cmp"
	"maps"
	"slices"

	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/retry"
	"probe/internal/protocol/task"
	"probe/results"
)

// gathering holds the reports of a split file's parts.
type gathering struct {
	parts   []task.Unit
	reports map[string]results.Report
}

// add keeps a part's first report, and says whether all parts are in, green and finished.
func (g *gathering) add(report results.Report) bool {
	if _, known := g.reports[report.Unit]; !known {
		g.reports[report.Unit] = report
	}
	return g.green()
}

func (g *gathering) green() bool {
	return !slices.ContainsFunc(g.parts, func(part task.Unit) bool {
		report := g.reports[part.ID]
		return report.Red() || !retry.Complete(report)
	})
}

func (g *gathering) joined() results.Report {
	joined := results.Report{Unit: g.parts[0].PartOf, Millis: map[string]float64{}}
	for _, part := range g.parts {
		report := g.reports[part.ID]
		joined.Tests, joined.Problems = append(joined.Tests, report.Tests...), append(joined.Problems, report.Problems...)
		if report.Forgiven != nil {
			joined.Flaky, joined.Forgiven = true, cmp.Or(joined.Forgiven, &results.Report{})
			joined.Forgiven.Tests = append(joined.Forgiven.Tests, report.Forgiven.Tests...)
		}
		joined.MarkLoaded(report.Loaded...)
		for path, millis := range report.Millis {
			joined.Millis[path] += millis
		}
	}
	return joined
}

// settleParts gives a verdict to each split file whose parts were not all green.
func (e *execution) settleParts() error {
	for _, id := range slices.Sorted(maps.Keys(e.parts)) {
		if e.ledger.Answered(id) {
			continue
		}
		report, err := e.settle(id)
		if err == nil {
			err = e.accept(report)
		}
		if err == nil {
			// The report may have asked for a retry.
			err = e.run.Dispatch(nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// settle runs the file whole, now that none of its parts can disturb it, since splitting must not
// decide a verdict. A green run stands against the parts' failure only if both repeat; anything else is flaky.
func (e *execution) settle(id string) (results.Report, error) {
	split := e.parts[id].joined()
	whole, err := e.runWhole(id)
	if err != nil || whole.Red() || !split.Red() {
		return retry.Confirmed(whole, split), err
	}
	repeats, err := e.partsFailAgain(e.parts[id].parts)
	if err == nil && repeats {
		// Twice more, so that a test which fails every other time is not taken for the split's doing.
		for i := 0; i < 2 && err == nil && !whole.Red(); i++ {
			whole, err = e.runWhole(id)
		}
		if whole.Isolate = !whole.Red(); whole.Isolate {
			return whole, err
		}
	}
	split.Flaky = true
	return split, err
}

func (e *execution) runWhole(id string) (whole results.Report, err error) {
	keep := func(report results.Report) error { whole = report; return nil }
	err = e.run.Dispatch([]dispatch.Work{e.work([]task.Unit{e.units[id]}, 1, keep)})
	return whole, err
}

func (e *execution) partsFailAgain(parts []task.Unit) (bool, error) {
	again := &gathering{parts: parts, reports: map[string]results.Report{}}
	work := make([]dispatch.Work, len(parts))
	for i, part := range parts {
		work[i] = e.work([]task.Unit{part}, 1, func(report results.Report) error { again.add(report); return nil })
	}
	err := e.run.Dispatch(work)
	return !again.green(), err
}
