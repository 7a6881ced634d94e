package executor

import (
	"maps"
	"slices"

	"probe/internal/protocol/retry"
	"probe/internal/protocol/task"
	"probe/results"
)

// tests runs a batch, and sends each unit's report as soon as it is final.
//
// Batching must not decide a verdict, so a unit that is red in company is run again alone. If it
// passes there, the batch is replayed: a failure that repeats came from the batch, and the lone
// verdict stands; one that does not repeat is flaky, and stays red.
func (j job) tests(request task.Tests) error {
	if request.Debug {
		return j.debug(request)
	}
	if err := j.announce(request.Setup); err != nil {
		return err
	}
	if request.Announce {
		j.announced = request.Units[0].ID
	}
	if request.Record != nil {
		return j.sendRecorded(request)
	}
	for pending := request.Units; len(pending) > 0; {
		if len(pending) == 1 {
			return j.sendAlone(request.Setup, pending[0])
		}
		var err error
		if pending, err = j.together(request.Setup, pending); err != nil {
			return err
		}
	}
	return nil
}

func (j job) announce(setup task.Setup) error {
	runtime, err := j.worker.Start(j.ctx, j.spec(setup))
	if err != nil {
		return err
	}
	news := task.Progress{Mode: setup.Mode}
	if setup.Mode == task.Fork && !runtime.CanFork {
		news = task.Progress{Mode: task.Process, Notice: "This PHP lacks the pcntl or posix extension, so each job starts a new process."}
	}
	j.sink.Progress(news)
	return nil
}

// together runs units in one fork, settles at least one of them, and returns the rest.
func (j job) together(setup task.Setup, units []task.Unit) ([]task.Unit, error) {
	b := &batch{job: j, setup: setup, units: units}
	var err error
	if b.first, err = j.try(setup, units); err != nil {
		return nil, err
	}
	if b.first.crashed() && len(b.first.millis) == 0 {
		// It died before any of these files was loaded.
		return nil, j.send(b.first.reports...)
	}
	if b.first.onlySetUpIssues() {
		return nil, j.send(b.first.reports...)
	}
	if err := b.settleRed(); err != nil {
		return nil, err
	}

	var rest []task.Unit
	trusted := !b.first.crashed() && (b.explained || !b.first.red())
	for i, report := range b.first.reports {
		switch {
		case report.Red():
		case trusted && whole(units[i], report):
			if i > 0 {
				report.After = units[i-1].ID
			}
			if err := j.send(report); err != nil {
				return nil, err
			}
		default:
			rest = append(rest, units[i])
		}
	}
	if len(rest) == len(units) {
		return rest[1:], j.sendAlone(setup, rest[0])
	}
	return rest, nil
}

// onlySetUpIssues reports whether all tests passed, and the runner failed them for its configuration.
func (a attempt) onlySetUpIssues() bool {
	return !a.crashed() && len(a.problems) > 0 && finished(a.tests) == len(a.tests) && !slices.ContainsFunc(a.reports, ownFault) &&
		!slices.ContainsFunc(a.problems, func(problem results.Problem) bool { return !problem.Issue })
}

// batch is the inquiry into one fork of several units.
type batch struct {
	job
	setup task.Setup
	units []task.Unit
	first attempt
	// explained means that a unit is red by itself, which accounts for the fork's exit code.
	explained bool
}

// settleRed sends the final report of each unit that was red in the fork.
func (b *batch) settleRed() error {
	passedAlone := map[int]results.Report{}
	for i, report := range b.first.reports {
		if !report.Red() {
			continue
		}
		if report.Flaky {
			// It has passed in this very batch.
			if err := b.send(report); err != nil {
				return err
			}
			continue
		}
		// If it hung with nothing before it, waiting as long again would tell nothing new.
		if !b.first.exit.TimedOut || len(b.first.entered) != 1 || !slices.Contains(b.units[i].Paths(), b.first.entered[0]) {
			var err error
			if report, err = b.alone(b.setup, b.units[i]); err != nil {
				return err
			}
			report = retry.Confirmed(report, b.first.reports[i])
		}
		if !report.Red() {
			passedAlone[i] = report
			continue
		}
		b.explained = true
		if err := b.send(report); err != nil {
			return err
		}
	}
	return b.settlePassedAlone(passedAlone)
}

func (b *batch) settlePassedAlone(lone map[int]results.Report) error {
	var replay *attempt
	for _, i := range slices.Sorted(maps.Keys(lone)) {
		report := lone[i]
		// A fault of no file is put to every unit, and belongs to the one that shows it alone.
		if !b.explained || ownFault(b.first.reports[i]) {
			if replay == nil {
				again, err := b.try(b.setup, b.units)
				if err != nil {
					return err
				}
				replay = &again
			}
			var err error
			if report, err = b.overrule(b.setup, b.units[i], report, b.first.reports[i], replay.reports[i]); err != nil {
				return err
			}
		}
		if err := b.send(report); err != nil {
			return err
		}
	}
	return nil
}

// overrule lets a green lone run stand against a failure only if both repeat. Anything else is flaky.
func (j job) overrule(setup task.Setup, unit task.Unit, lone, red, replay results.Report) (results.Report, error) {
	if replay.Red() {
		// Twice more, so that a test which fails every other time is not taken for the batch's doing.
		again, err := j.alone(setup, unit)
		if err == nil && !again.Red() {
			again, err = j.alone(setup, unit)
		}
		if again.Isolate = !again.Red(); err != nil || again.Isolate {
			return again, err
		}
	}
	return flaky(lone, red), nil
}

func ownFault(report results.Report) bool {
	return results.Report{Tests: report.Tests}.Red() ||
		slices.ContainsFunc(report.Problems, func(problem results.Problem) bool { return problem.File != "" })
}

// flaky lays a failure that did not repeat over the unit's whole, green report.
func flaky(lone, red results.Report) results.Report {
	lone.Flaky, lone.Problems = true, red.Problems
	for _, test := range red.Tests {
		at := slices.IndexFunc(lone.Tests, func(t results.Test) bool { return t.File == test.File && t.ID == test.ID })
		switch {
		case !test.Outcome.Red():
		case at >= 0:
			lone.Tests[at] = test
		default:
			lone.Tests = append(lone.Tests, test)
		}
	}
	return lone
}

// whole reports whether each of the unit's files loaded and each of its tests has a verdict.
func whole(unit task.Unit, report results.Report) bool {
	return len(report.Loaded) == len(unit.Files) &&
		!slices.ContainsFunc(report.Tests, func(test results.Test) bool { return test.Outcome == "" })
}

func (j job) sendAlone(setup task.Setup, unit task.Unit) error {
	report, err := j.alone(setup, unit)
	if err != nil {
		return err
	}
	return j.send(report)
}

func (j job) send(reports ...results.Report) error {
	for _, report := range reports {
		if err := j.sink.Result(report); err != nil {
			return err
		}
	}
	return nil
}
