package suite

import (
	"fmt"
	"time"

	"probe/internal/protocol/task"
	"probe/results"
	"probe/shard"
)

// shortestPart keeps a part worth its own fork.
const shortestPart = 60 * time.Millisecond

// split replaces each file that would outlast a runner's fair share by parts.
//
// All parts but the last list their tests. The last has every test that the others do not list, so
// a test that is new, or whose name changes from run to run, is still run once.
func (e *execution) split(sized []shard.Unit) []shard.Unit {
	if e.policy.Repeat > 1 {
		return e.apart(sized)
	}
	if !e.call.Config.Split || e.run.Runners() < 2 || e.setup.Narrows() || e.Exact != nil || e.Bail || e.recording != nil || e.measures() {
		return sized
	}
	var total time.Duration
	for _, unit := range sized {
		total += unit.Duration
	}
	fair := total / time.Duration(e.run.Runners())

	var planned []shard.Unit
	for _, size := range sized {
		count := int(min((size.Duration+fair-time.Millisecond)/max(fair, 1), size.Duration/shortestPart, time.Duration(e.run.Runners())))
		if count < 2 || !e.splittable(e.units[size.ID]) {
			planned = append(planned, size)
			continue
		}
		planned = append(planned, e.divide(size, count)...)
	}
	return planned
}

// splittable asks for evidence that the tests pass together, and for no sign that they need each other.
func (e *execution) splittable(unit task.Unit) bool {
	path := unit.Files[0].Path
	past := e.history.Files[path]
	return len(unit.Files) == 1 && !e.catalog.find(path).Whole && len(past.Tests) > 1 && !past.Alone && !past.Red &&
		!e.edited(path) && past.Code == e.setup.Code && !e.clashes(unit) && len(past.Writes) == 0
}

func (e *execution) divide(size shard.Unit, count int) []shard.Unit {
	unit := e.units[size.ID]
	var tests []shard.Unit
	var timed time.Duration
	for id, millis := range e.history.Files[unit.Files[0].Path].Tests {
		tests = append(tests, shard.Unit{ID: id, Duration: max(duration(millis), time.Microsecond)})
		timed += tests[len(tests)-1].Duration
	}

	split := &gathering{reports: map[string]results.Report{}}
	var parts []shard.Unit
	var listed []string
	shares := shard.Deal(tests, count)
	for i, share := range shares {
		file := unit.Files[0]
		if i == len(shares)-1 {
			file.Never = listed
		} else {
			for _, test := range share.Units {
				file.Only, listed = append(file.Only, test.ID), append(listed, test.ID)
			}
		}
		id := fmt.Sprintf("%s (part %d)", unit.ID, i+1)
		e.units[id] = task.Unit{ID: id, PartOf: unit.ID, Files: []task.File{file}, Needs: unit.Needs}
		split.parts = append(split.parts, e.units[id])
		parts = append(parts, shard.Unit{ID: id, Alone: true, Duration: time.Duration(float64(size.Duration) * float64(share.Duration) / float64(timed))})
	}
	e.parts[unit.ID] = split
	return parts
}
