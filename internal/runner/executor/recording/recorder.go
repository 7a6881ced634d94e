package recording

import (
	"context"
	"slices"

	"probe/internal/protocol/confirm"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor/fork"
	"probe/internal/runner/executor/observed"
	"probe/internal/runner/executor/standby"
	"probe/internal/runner/executor/tests"
	"probe/results"
)

// recorder records the units of one job.
type recorder struct {
	executor *Executor
	launcher fork.Launcher
	runner   tests.Runner
	setup    task.Setup
	places   observed.Places
	// forkServer is the zero value in a job that must do without the fork server.
	forkServer task.ForkServer
	// turn is nil unless the standby may run the unit.
	turn *standby.Turn
}

// recorded is one fork of a unit under the recorder.
type recorded struct {
	report      results.Report
	observation *task.Observed
	// sound means that all but its red tests can be trusted.
	sound bool
	// hung means that it timed out, and for no reason that the recorder is known to give.
	hung bool
}

// final reports whether the fork needs no confirmation, or is not worth one.
func (r recorded) final() bool { return (r.sound && !r.report.Red()) || r.hung || r.report.Flaky }

// record returns a unit's final report, with its observation if it can have one.
func (r recorder) record(ctx context.Context, unit task.Unit) (results.Report, *task.Observed, error) {
	first, err := r.runPreloaded(ctx, unit)
	if err != nil || first.final() {
		return first.report, first.observation, err
	}
	plain := r.setup
	plain.Record = nil

	if first.sound {
		report, final, err := r.runner.ConfirmRedTests(ctx, plain, unit, first.report)
		if err != nil || final {
			return report, first.observation, err
		}
	}

	inquiry := tests.NewInquiry(first.report)
	err = inquiry.Settle(func(side confirm.Side) (results.Report, error) {
		if side == confirm.Control {
			return r.runner.Alone(ctx, plain, unit)
		}
		replay, err := r.runPreloaded(ctx, unit)
		return replay.report, err
	})
	if err != nil {
		return results.Report{}, nil, err
	}
	report := inquiry.Report()
	// A standby that is in doubt may have used other inputs than a fork would.
	passedInDoubt := r.turn != nil && r.turn.Doubted() && !report.Red()
	if inquiry.Verdict() != confirm.Caused && !passedInDoubt {
		return report, first.observation, nil
	}

	// If it was only the fork server or the standby that it minded, it can still have an observation.
	if r.turn != nil {
		r.turn.Blame()
	}
	direct, err := r.run(ctx, r.launcher, unit)
	if err != nil || (direct.final() && !direct.report.Red()) {
		return direct.report, direct.observation, err
	}
	// No batch was at fault.
	report.Isolate = false
	return report, nil, nil
}

// runPreloaded records the standby or a fork of the fork server, if there can be one.
func (r recorder) runPreloaded(ctx context.Context, unit task.Unit) (recorded, error) {
	if r.turn != nil {
		result, err := r.run(ctx, r.turn.Launcher(), unit)
		result.sound = result.sound && !r.turn.Doubted()
		return result, err
	}
	launcher, err := r.executor.server.Launcher(ctx, r.launcher, r.setup, r.forkServer, r.acceptServer)
	if err != nil {
		return recorded{}, err
	}
	return r.run(ctx, launcher, unit)
}

func (r recorder) run(ctx context.Context, launcher fork.Launcher, unit task.Unit) (recorded, error) {
	attempt, err := r.runner.On(launcher).Try(ctx, r.setup, []task.Unit{unit})
	if err != nil {
		return recorded{}, err
	}
	seen := r.executor.reader.ReadFork(attempt.Transcript, r.places, r.setup.Vendor, attempt.Exit.FromPoint && r.executor.preloaded.seesLines)
	if seen.Inputs != nil && attempt.Exit.FromPoint {
		seen.Inputs.Shared = r.executor.preloaded.shared
		seen.Doubted = r.executor.server.Doubts(attempt.Transcript, launcher, r.setup) || seen.Doubted ||
			slices.ContainsFunc(seen.ClassNames, r.executor.preloaded.classes.MayBeMisspeltBy)
	}
	report := attempt.Reports[0]
	sound := seen.Inputs != nil && !seen.Doubted && len(report.Problems) == 0 && tests.Complete(unit, report)
	hung := attempt.Exit.TimedOut && !mayHaveWaitedInVain(launcher.Worker.Scratch())
	return recorded{report: report, observation: seen.Inputs, sound: sound, hung: hung}, nil
}
