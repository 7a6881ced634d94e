package recording

import (
	"context"
	"slices"

	"probe/internal/protocol/task"
	"probe/results"
)

// A red unit must run without the recorder anyway, and has no pass to record. So while units keep
// failing, each runs without it first.

// noteInStreak takes the final report of a unit that was recorded.
func (e *Executor) noteInStreak(report results.Report, observation *task.Observed) {
	// Only an observation shows that units fail because they write the same file.
	if observation != nil && len(observation.Written()) > 0 {
		e.streak.End()
		return
	}
	e.streak.Note(report)
}

// passOverRed answers for the units that are red while the streak lasts, and returns the others, those that passed first.
func (r recorder) passOverRed(ctx context.Context, units []task.Unit, sink task.Sink) (rest []task.Unit, err error) {
	plain := r.setup
	plain.Record = nil
	var passed []task.Unit
	send := func(report results.Report) error {
		if report.Red() || report.Flaky {
			return sink.Result(r.runner.Answer(report))
		}
		passed = append(passed, units[slices.IndexFunc(units, func(unit task.Unit) bool { return unit.ID == report.Unit })])
		return nil
	}
	rest = units
	for err == nil && len(rest) > 0 && len(passed) == 0 && r.executor.streak.IsOn() {
		rest, err = r.runner.Step(ctx, plain, &r.executor.streak, rest, send)
	}
	return append(passed, rest...), err
}
