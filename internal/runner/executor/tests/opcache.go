package tests

import (
	"context"

	"probe/internal/protocol/confirm"
	"probe/internal/protocol/task"
	"probe/internal/runner/worker"
	"probe/results"
)

// maxWarmingForks is how many forks may miss a warning before one does without the shared cache, and so misses none.
// It comes to that if the tests write such a script anew each time.
const maxWarmingForks = 3

// Try runs units in one fork.
//
// The fork that first compiles a script into the shared opcache misses the compiler's warnings about
// it, which later forks get. If one could matter, the units run again, until a fork misses none. A
// failure in an earlier fork is dropped only if the missed warning is shown to have caused it, as it
// does in a test that expects the warning. Otherwise it is a flake.
func (r Runner) Try(ctx context.Context, setup task.Setup, units []task.Unit) (Attempt, error) {
	warm, coldReds, err := r.untilWarm(ctx, setup, units)
	if err != nil {
		return Attempt{}, err
	}
	inquiries := map[int]*Inquiry{}
	for i, red := range coldReds {
		inquiries[i] = NewInquiry(red)
		inquiries[i].add(confirm.Control, warm.Reports[i])
	}
	if err := r.settleColdReds(ctx, setup, units, inquiries); err != nil {
		return Attempt{}, err
	}
	for i, inquiry := range inquiries {
		switch inquiry.Verdict() {
		case confirm.Caused:
		case confirm.Genuine:
			warm.Reports[i] = inquiry.Report()
		default:
			// A fork that was cut short has not shown that the unit can pass.
			passed := Complete(units[i], warm.Reports[i])
			warm.Reports[i] = inquiry.Report()
			warm.Reports[i].Flaky = passed
		}
	}
	r.launcher.AfterFork(warm.Transcript)
	return warm, nil
}

// untilWarm returns the first fork that missed no warning, and by its place each unit's first red report from those before it.
func (r Runner) untilWarm(ctx context.Context, setup task.Setup, units []task.Unit) (Attempt, map[int]results.Report, error) {
	coldReds := map[int]results.Report{}
	for forks, uncached := 1, false; ; forks++ {
		if uncached {
			r.launcher.Worker.BypassCacheOnce()
		}
		last, err := r.forkOnce(ctx, setup, units)
		if err != nil || uncached || !r.mindsMissedWarning(last, setup) {
			return last, coldReds, err
		}
		// A script that has gone has warmed nothing.
		uncached = forks >= maxWarmingForks || last.Exit.MissedWarning == worker.UnknownWarning
		for i, report := range last.Reports {
			if _, known := coldReds[i]; !known && report.Red() {
				coldReds[i] = report
			}
		}
	}
}

// mindsMissedWarning reports whether a fork missed a warning that could matter. PHP prints such a warning in place of
// passing it to a handler, so any may have caused a failure.
func (r Runner) mindsMissedWarning(attempt Attempt, setup task.Setup) bool {
	return r.launcher.MissedWarningCanFail(attempt.Exit, setup) || (attempt.Exit.MissedWarning != "" && !attempt.Exit.TimedOut && attempt.Red())
}

// settleColdReds gives each inquiry its verdict. Every fork has all the units, so those that are open keep in step.
func (r Runner) settleColdReds(ctx context.Context, setup task.Setup, units []task.Unit, inquiries map[int]*Inquiry) error {
	for {
		open, side := map[int]*Inquiry{}, confirm.Control
		for i, inquiry := range inquiries {
			if step := inquiry.next(); step.Verdict == confirm.Pending {
				open[i], side = inquiry, step.Run
			}
		}
		if len(open) == 0 {
			return nil
		}

		var warm Attempt
		var coldReds map[int]results.Report
		var err error
		if side == confirm.Suspect {
			// Warming it again ends with a control.
			r.launcher.Worker.EmptyCache()
			warm, coldReds, err = r.untilWarm(ctx, setup, units)
		} else {
			warm, err = r.forkOnce(ctx, setup, units)
		}
		if err != nil {
			return err
		}
		for i, inquiry := range open {
			if side == confirm.Suspect {
				inquiry.add(confirm.Suspect, coldReds[i])
			}
			inquiry.add(confirm.Control, warm.Reports[i])
		}
	}
}
