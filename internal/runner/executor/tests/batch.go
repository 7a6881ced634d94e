package tests

import (
	"context"
	"slices"
	"sync"

	"probe/internal/protocol/confirm"
	"probe/internal/protocol/task"
	"probe/results"
)

// batch is units that share a fork.
type batch struct {
	runner Runner
	setup  task.Setup
	units  []task.Unit
	streak *Streak
	send   Send
}

// run sends the final reports that the fork allows, and returns the units that must run again.
func (b batch) run(ctx context.Context) (rest []task.Unit, err error) {
	first, err := b.runner.Try(ctx, b.setup, b.units)
	if err != nil {
		return nil, err
	}
	diedBeforeAnyFile := first.Crashed() && len(first.Millis) == 0
	if diedBeforeAnyFile || first.failedOnlyForIssues() {
		return nil, b.send.each(first.Reports)
	}
	var passed []task.Unit
	for i, report := range first.Reports {
		if !report.Red() && CountFinished(report.Tests) > 0 {
			passed = append(passed, b.units[i])
		}
	}
	if b.runner.whileRed {
		return b.finishRedRun(ctx, first, passed)
	}
	if len(passed) > 0 {
		b.streak.End()
	}
	explained, err := b.settleRed(ctx, first)
	if err != nil {
		return nil, err
	}

	trusted := !first.Crashed() && (explained || !first.Red())
	for i, report := range first.Reports {
		switch {
		case report.Red():
		case trusted && Complete(b.units[i], report):
			if i > 0 {
				report.After = b.units[i-1].ID
			}
			if err := b.send(report); err != nil {
				return nil, err
			}
		default:
			rest = append(rest, b.units[i])
		}
	}
	if len(rest) == len(b.units) {
		return rest[1:], b.sendAlone(ctx, rest[0])
	}
	return rest, nil
}

// finishRedRun settles a fork that went on after failures. Those can leave any state behind, so no pass in it counts.
func (b batch) finishRedRun(ctx context.Context, first Attempt, passed []task.Unit) (rest []task.Unit, err error) {
	b.streak.misled = b.streak.misled || first.Crashed()
	if _, err := b.settleRed(ctx, first); err != nil {
		return nil, err
	}
	rest = passed
	for i, report := range first.Reports {
		if !report.Red() && CountFinished(report.Tests) == 0 {
			rest = append(rest, b.units[i])
		}
	}
	if len(passed) > 0 || len(rest) == len(b.units) {
		b.streak.End()
	}
	return rest, nil
}

func (b batch) sendAlone(ctx context.Context, unit task.Unit) error {
	report, err := b.runner.Alone(ctx, b.setup, unit)
	if err != nil {
		return err
	}
	b.streak.Note(report)
	return b.send(report)
}

// settleRed sends the final report of each unit that was red in the first fork. It reports whether
// one of them is red by itself, which explains the fork's exit code.
func (b batch) settleRed(ctx context.Context, first Attempt) (explained bool, err error) {
	// Every red unit is tried alone before the batch is replayed, since one of them may account for the others.
	passedAlone := make([]*Inquiry, len(b.units))
	// vouched means that a unit with common causes has failed alone just as it did here.
	vouched := false
	for _, i := range first.redLastFirst(b.units) {
		report := first.Reports[i]
		isCommon := !first.Crashed() && Complete(b.units[i], report) && b.streak.explains(report)
		switch {
		case report.Flaky:
			// It has passed in this very batch.
		case first.hungFirst(b.units[i]):
			// Waiting as long again would tell nothing new.
			explained = true
		case isCommon && vouched:
		default:
			lone, err := b.runner.Alone(ctx, b.setup, b.units[i])
			if err != nil {
				return false, err
			}
			if isCommon {
				vouched = slices.Equal(lone.Causes(), report.Causes())
				b.streak.misled = !vouched
			}
			b.streak.Note(lone)
			inquiry := NewInquiry(report)
			inquiry.add(confirm.Control, lone)
			if inquiry.Verdict() == confirm.Pending {
				passedAlone[i] = inquiry
				continue
			}
			explained, report = true, inquiry.Report()
		}
		if err := b.send(report); err != nil {
			return false, err
		}
	}
	return explained, b.settlePassedAlone(ctx, passedAlone, explained)
}

// redLastFirst has the places of the red units. The one that ran last comes first, since it met all that the others left behind.
func (a Attempt) redLastFirst(units []task.Unit) (places []int) {
	turn := map[string]int{}
	for i, file := range a.Entered {
		turn[file] = i + 1
	}
	for i, report := range a.Reports {
		if report.Red() {
			places = append(places, i)
		}
	}
	slices.SortStableFunc(places, func(i, j int) int { return turn[units[j].Files[0].Path] - turn[units[i].Files[0].Path] })
	return places
}

// settlePassedAlone finishes the inquiries, which are at their units' places. One replay of the batch serves them all.
func (b batch) settlePassedAlone(ctx context.Context, inquiries []*Inquiry, explained bool) error {
	replay := sync.OnceValues(func() (Attempt, error) { return b.runner.Try(ctx, b.setup, b.units) })
	for i, inquiry := range inquiries {
		if inquiry == nil {
			continue
		}
		// A fault of no file is put to every unit, and belongs to the one that shows it alone.
		if explained && !HasOwnFault(inquiry.first) {
			inquiry.excuseFirst()
		}
		err := inquiry.Settle(func(side confirm.Side) (results.Report, error) {
			if side == confirm.Control {
				return b.runner.Alone(ctx, b.setup, b.units[i])
			}
			again, err := replay()
			if err != nil {
				return results.Report{}, err
			}
			return again.Reports[i], nil
		})
		if err != nil {
			return err
		}
		if err := b.send(inquiry.Report()); err != nil {
			return err
		}
	}
	return nil
}

// failedOnlyForIssues reports whether all tests passed, and the framework failed the run for its configuration.
func (a Attempt) failedOnlyForIssues() bool {
	return !a.Crashed() && len(a.Problems) > 0 && CountFinished(a.Tests) == len(a.Tests) && !slices.ContainsFunc(a.Reports, HasOwnFault) &&
		!slices.ContainsFunc(a.Problems, func(problem results.Problem) bool { return !problem.Issue })
}

// hungFirst reports whether the fork timed out in the unit, with no other file's tests before it.
func (a Attempt) hungFirst(unit task.Unit) bool {
	return a.Exit.TimedOut && len(a.Entered) == 1 && slices.Contains(unit.Paths(), a.Entered[0])
}
