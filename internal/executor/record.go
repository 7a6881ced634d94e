package executor

import (
	"slices"

	"probe/internal/input"
	"probe/internal/task"
	"probe/internal/tries"
	"probe/results"
)

// record runs a unit under the recorder, in a fork of its own.
//
// Neither the recorder nor the primer may decide a verdict. A failure is confirmed without them, and so is
// a pass where either is known to differ from plain PHP. A unit that passes only without it gets no trail.
func (j job) record(setup task.Setup, unit task.Unit) (task.Recorded, error) {
	primed, err := j.primed(setup, setup.Record.Priming)
	if err != nil {
		return task.Recorded{}, err
	}
	first, err := primed.watch(setup, unit)
	if err != nil || first.final {
		return first.Recorded, err
	}

	plain := setup
	plain.Record = nil
	if confirmed, err := j.confirmReds(plain, unit, &first); err != nil || confirmed {
		return first.Recorded, err
	}
	lone, err := j.alone(plain, unit)
	if err != nil || lone.Red() || !first.Red() {
		return task.Recorded{Report: tries.Confirmed(lone, first.Report), Trail: first.Trail}, err
	}
	if primed, err = j.primed(setup, setup.Record.Priming); err != nil {
		return task.Recorded{}, err
	}
	replay, err := primed.watch(setup, unit)
	if err == nil {
		lone, err = j.overrule(plain, unit, lone, first.Report, replay.Report)
	}
	if err != nil || !lone.Isolate {
		return task.Recorded{Report: lone, Trail: first.Trail}, err
	}
	lone.Isolate = false
	if unprimed, err := j.watch(setup, unit); err != nil || (unprimed.final && !unprimed.Red()) {
		return unprimed.Recorded, err
	}
	return task.Recorded{Report: lone}, nil
}

// watched is one fork under the recorder. final means that it needs no confirmation, or is not worth one.
type watched struct {
	task.Recorded
	final bool
	// onlyReds means that all else is sound, so that the red tests alone need confirming.
	onlyReds bool
}

// confirmReds runs just the red tests without the recorder, and reports whether each failed again.
func (j job) confirmReds(plain task.Setup, unit task.Unit, first *watched) (bool, error) {
	if !first.onlyReds || len(unit.Files) > 1 {
		return false, nil
	}
	reds := unit.Files[0]
	reds.Only = nil
	for _, test := range first.Tests {
		if test.Outcome.Red() {
			reds.Only = append(reds.Only, test.ID)
		}
	}
	if 2*len(reds.Only) > len(first.Tests) {
		return false, nil
	}
	unit.Files = []task.File{reds}
	again, err := j.try(plain, []task.Unit{unit})
	if err != nil {
		return false, err
	}
	tests := slices.Clone(first.Tests)
	for i, test := range tests {
		at := slices.IndexFunc(again.reports[0].Tests, func(other results.Test) bool { return other.ID == test.ID && other.Outcome.Red() })
		if test.Outcome.Red() && at < 0 {
			return false, nil
		} else if test.Outcome.Red() {
			tests[i] = again.reports[0].Tests[at]
		}
	}
	first.Report = tries.Confirmed(results.Report{Unit: first.Unit, Tests: tests, Millis: first.Millis}, first.Report)
	return true, nil
}

func (j job) watch(setup task.Setup, unit task.Unit) (watched, error) {
	a, err := j.try(setup, []task.Unit{unit})
	if err != nil {
		return watched{}, err
	}
	j.priming.learn(a.declared)
	report, trail := a.reports[0], j.trailOf(a.transcript, setup)
	sound := trail != nil && !a.raw.Doubted && len(report.Problems) == 0 && whole(unit, report)
	return watched{
		Recorded: task.Recorded{Report: report, Trail: trail}, final: (sound && !report.Red()) || a.exit.TimedOut || report.Flaky, onlyReds: sound,
	}, nil
}

func (j job) sendRecorded(request task.Tests) error {
	j.places = j.placesOf(request.Vendor)
	sent := ""
	for _, unit := range request.Units {
		recorded, err := j.record(request.Setup, unit)
		if err == nil {
			err = j.tryWithLeftovers(request.Setup, unit, recorded)
		}
		if trail := recorded.Trail; trail != nil && trail.Shared != nil {
			if shared := *trail.Shared; shared.ID == sent {
				shared.Facts, trail.Shared = nil, &shared
			}
			sent = trail.Shared.ID
		}
		if recorded.Variables = j.variables(); err == nil {
			err = j.sink.Result(recorded)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// variables is nil where the coordinator knows them.
func (j job) variables() map[string]string {
	if !j.caller.Remote {
		return nil
	}
	return input.HashVariables(j.caller.Env)
}
