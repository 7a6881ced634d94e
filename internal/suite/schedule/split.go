package schedule

import (
	"fmt"
	"time"

	"probe/internal/protocol/task"
	"probe/internal/suite/catalog"
	"probe/internal/suite/history"
	"probe/shard"
)

// splitSlowFiles replaces each file that would outlast a slot's fair share by parts.
func (p *Plan) splitSlowFiles(cat *catalog.Catalog) {
	var total time.Duration
	for _, size := range p.sizes {
		total += size.Duration
	}
	slots := time.Duration(p.policy.Slots)
	fair := total / slots

	var sizes []shard.Unit
	for _, size := range p.sizes {
		count := int(min((size.Duration+fair-time.Millisecond)/max(fair, 1), size.Duration/history.MinPart, slots))
		unit := p.Units[size.ID]
		if count < 2 || len(unit.Files) != 1 || !isSplittable(cat.Find(unit.ID), p.forecast[unit.ID]) {
			sizes = append(sizes, size)
			continue
		}
		parts, partSizes := divide(unit, size.Duration, p.forecast[unit.ID].Past.Tests, count)
		for _, part := range parts {
			p.Units[part.ID] = part
		}
		p.parts[unit.ID], sizes = parts, append(sizes, partSizes...)
	}
	p.sizes = sizes
}

// isSplittable asks for evidence that the tests pass together, and for no sign that they need each other.
func isSplittable(file *catalog.Entry, expected history.Expected) bool {
	past := expected.Past
	return !file.Whole && file.Clash == nil && len(past.Tests) > 1 && !past.Alone && !past.Red && len(past.Writes) == 0 &&
		!expected.Edited && expected.SameCode
}

// divide deals a file's timed tests to parts.
//
// All parts but the last list their tests. The last has every test that the others do not list, so
// a test that is new, or whose name changes from run to run, is still run once.
func divide(unit task.Unit, estimate time.Duration, timings map[string]float64, count int) (parts []task.Unit, sizes []shard.Unit) {
	var tests []shard.Unit
	var timed time.Duration
	for id, millis := range timings {
		test := shard.Unit{ID: id, Duration: max(history.Duration(millis), time.Microsecond)}
		tests, timed = append(tests, test), timed+test.Duration
	}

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
		parts = append(parts, task.Unit{ID: id, PartOf: unit.ID, Files: []task.File{file}, Needs: unit.Needs})
		sizes = append(sizes, shard.Unit{ID: id, Alone: true, Duration: time.Duration(float64(estimate) * float64(share.Duration) / float64(timed))})
	}
	return parts, sizes
}
