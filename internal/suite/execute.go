package suite

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/results"
	"probe/shard"
)

// forksWithoutOpcache is how many forks a runner can do before a cache that starts empty pays.
const forksWithoutOpcache = 2

var errBail = errors.New("a test file failed, and --bail was given")

// execution is the running of a choice.
type execution struct {
	*session
	units  map[string]task.Unit
	ledger *results.Ledger
	meter  *meter
	mode   string
	// parts has the files that are split, by unit.
	parts      map[string]*gathering
	tally      tally
	trials     trials
	collisions collisions
	// begun has the test that each unit started last, on its last attempt.
	begun map[string]*results.Test
	// recording is nil unless the run records.
	recording *recording
	// createdSnapshots has the units that created one.
	createdSnapshots map[string]bool
	// covered is the percentage, once it is known.
	covered *float64
}

func (s *session) execute(chosen choice) (results.Result, error) {
	s.beginJournal(chosen)
	e, interruption := s.perform(chosen)
	return e.conclude(chosen, interruption)
}

// perform runs the choice, and stores nothing. Its error is what ended the run early.
func (s *session) perform(chosen choice) (*execution, error) {
	e := &execution{session: s, units: map[string]task.Unit{}, mode: s.setup.Mode, parts: map[string]*gathering{}, begun: map[string]*results.Test{}}
	e.beginRecording(chosen)
	planned := map[string][]string{}
	var sized []shard.Unit
	estimates := s.estimates()
	for _, unit := range s.units(chosen) {
		size := shard.Unit{ID: unit.ID, Group: filepath.Dir(unit.ID)}
		for _, path := range unit.Paths() {
			size.Duration += estimates[path]
			size.Urgent = size.Urgent || s.isUrgent(path)
			size.Alone = size.Alone || s.history.Files[path].Alone
		}
		if size.Alone {
			e.noticeAlone(unit)
		}
		size.Alone = size.Alone || s.failedLast(unit)
		e.units[unit.ID], planned[unit.ID], sized = unit, unit.Paths(), append(sized, size)
	}
	sized = e.split(sized)
	e.ledger, e.meter = results.NewLedger(planned), s.newMeter(e.units, sized)

	e.tally.plan, e.tally.queued = time.Since(s.began), s.run.Queued()
	err := e.dispatch(sized)
	e.tally.elapsed, e.tally.queued = time.Since(s.began)-e.tally.plan, s.run.Queued()-e.tally.queued
	if err == nil {
		e.noticeRefusals()
	} else {
		s.run.End()
		e.endTries()
		e.releaseHeld()
	}
	e.noticeSnapshots()
	if errors.Is(err, errBail) {
		err = nil
	}
	return e, err
}

func (e *execution) dispatch(sized []shard.Unit) error {
	for _, unit := range sized {
		if err := e.failClashes(e.units[unit.ID]); err != nil {
			return err
		}
	}
	sized = slices.DeleteFunc(slices.Clone(sized), func(unit shard.Unit) bool { return e.ledger.Answered(unit.ID) })
	var work []dispatch.Work
	batches := e.batches(sized)
	forks := len(batches)
	if e.setup.Record != nil {
		forks = len(sized)
	}
	if forks > forksWithoutOpcache*e.run.Runners() {
		e.setup.Opcache = e.call.Config.Opcache
	}
	for _, batch := range batches {
		var units []task.Unit
		for _, planned := range batch.Units {
			for _, member := range e.membersOf(planned) {
				units = append(units, e.units[member.ID])
			}
		}
		work = append(work, e.work(units, 1, e.accept))
	}
	if err := e.run.Dispatch(work); err != nil {
		return err
	}
	if err := e.settleParts(); err != nil {
		return err
	}
	if err := e.settleCollisions(); err != nil {
		return err
	}
	return e.explainOrder()
}

// failClashes fails a file that could pass in a fork of its own, but that ends any plain run.
func (e *execution) failClashes(unit task.Unit) error {
	for _, path := range unit.Paths() {
		if clash := e.catalog.find(path).Clash; clash != nil {
			return e.accept(results.Report{Unit: unit.ID, Problems: []results.Problem{{File: path, Fault: *clash}}})
		}
	}
	return nil
}

func (e *execution) work(units []task.Unit, attempt int, take func(results.Report) error) dispatch.Work {
	job, afterRed := e.journal.Job(pathsOf(units)), false
	return dispatch.Work{
		Started: job.Started, Ended: job.Ended,
		Kind: task.KindTests, Payload: task.Tests{Setup: e.testSetup(), Units: units, Announce: attempt == dispatch.MaxAttempts}, Attempt: attempt, About: about(units),
		Solo: attempt == dispatch.MaxAttempts,
		Result: func(payload json.RawMessage) error {
			var report task.Recorded
			if err := json.Unmarshal(payload, &report); err != nil {
				return fmt.Errorf("read a runner's report: %w", err)
			}
			// A unit that has answered is not lost with the runner, though it may be due another try.
			units = slices.DeleteFunc(slices.Clone(units), func(unit task.Unit) bool { return unit.ID == report.Unit })
			job.Answered(report.Report)
			e.keepTrail(report)
			e.keepSnapshot(report)
			if afterRed && e.needsOwnExitCode(report.Report) {
				e.run.Add(e.work([]task.Unit{e.units[report.Unit]}, 1, take))
				return nil
			}
			afterRed = afterRed || report.Red()
			return take(report.Report)
		},
		Progress: e.progress,
		Lost:     func() ([]dispatch.Work, error) { return e.lost(units, attempt, take) },
		Rest: func() []dispatch.Work {
			if len(units) == 0 {
				return nil
			}
			return []dispatch.Work{e.work(units, attempt, take)}
		},
	}
}

func pathsOf(units []task.Unit) (paths []string) {
	for _, unit := range units {
		paths = append(paths, unit.Paths()...)
	}
	return paths
}

func about(units []task.Unit) string {
	if len(units) == 1 {
		return units[0].ID
	}
	return fmt.Sprintf("%s and %d more", units[0].ID, len(units)-1)
}

func (e *execution) accept(report results.Report) error {
	e.meter.answered(report)
	if file := e.units[report.Unit].PartOf; file != "" {
		if !e.parts[file].add(report) {
			return nil
		}
		report = e.parts[file].joined()
	}
	if e.holdsForCollision(report) {
		return nil
	}
	report, final := e.tried(report)
	if !final || !e.ledger.Accept(report) {
		return nil
	}
	if report.Isolate {
		e.noticeAlone(e.units[report.Unit])
	}
	if e.Bail && report.Red() {
		return errBail
	}
	return nil
}

// noticeAlone is repeated on every run, since a plain run of the whole suite may well be red.
func (e *execution) noticeAlone(unit task.Unit) {
	e.notice(strings.Join(unit.Paths(), ", ") + " passes alone and has failed after other files or when split, so it gets its own fork.")
}

func (e *execution) progress(payload json.RawMessage) {
	var news task.Progress
	if json.Unmarshal(payload, &news) != nil {
		return
	}
	switch {
	case news.Mode != "":
		e.mode = news.Mode
		e.notice(news.Notice)
	case news.Begun != nil:
		e.begun[news.Unit] = news.Begun
	case news.Cost != nil:
		e.tally.add(*news.Cost)
	default:
		e.meter.advanced(news)
	}
}

// batches plans the jobs. A debugger gets all units in one.
func (e *execution) batches(sized []shard.Unit) []shard.Batch {
	if e.Debug && len(sized) > 0 {
		return []shard.Batch{{Units: sized}}
	}
	return shard.Plan(e.joinColliding(sized), e.run.Runners())
}
