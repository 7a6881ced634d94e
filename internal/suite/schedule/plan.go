package schedule

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"probe/internal/base/sets"
	"probe/internal/protocol/retry"
	"probe/internal/protocol/task"
	"probe/internal/suite/catalog"
	"probe/internal/suite/history"
	"probe/internal/suite/quarantine"
	"probe/results"
	"probe/shard"
)

// maxForksWithoutOpcache is how many forks a slot can do before a cache that starts empty pays.
const maxForksWithoutOpcache = 2

// Policy says how units may be run.
type Policy struct {
	// Slots is how many jobs can run at once.
	Slots int
	Retry retry.Policy
	// Quarantine says which failures do not fail the run.
	Quarantine quarantine.List
	// Split lets a slow file run in parts.
	Split bool
	// ForkEach means that a runner gives each unit a fork of its own, as it does to record.
	ForkEach bool
	// Debug runs all units in one job, once.
	Debug bool
}

// Plan is the jobs that a run starts with. It does not change.
type Plan struct {
	// Units has every unit by its id, the parts of split files too.
	Units map[string]task.Unit
	// Batches has the units of each job, in the order in which to queue them.
	Batches [][]task.Unit
	// ManyForks means that the plan has enough forks for an empty opcache to pay.
	ManyForks bool
	Notices   []string

	policy   Policy
	forecast history.Forecast
	// sizes has each unit or part that is to answer, with its estimate, and tests how many tests each is thought to have.
	sizes []shard.Unit
	tests map[string]int
	// clashes has a report for each unit that could pass in a fork of its own, but that ends any plain run. It is not run.
	clashes []results.Report
	// parts has those of each split unit.
	parts map[string][]task.Unit
	// inTurn has, for each unit that runs in turn with others because they write the same path, the first of those.
	inTurn map[string]string
}

// NewPlan sizes the units by the forecast, splits those that would hold up the run, and deals them to jobs.
func NewPlan(units []task.Unit, cat *catalog.Catalog, forecast history.Forecast, policy Policy) *Plan {
	p := &Plan{
		Units: make(map[string]task.Unit, len(units)), policy: policy, forecast: forecast,
		tests: map[string]int{}, parts: map[string][]task.Unit{}, inTurn: map[string]string{},
	}
	for _, unit := range units {
		unit.WasRed = slices.ContainsFunc(unit.Paths(), func(file string) bool { return forecast[file].Past.Red })
		p.Units[unit.ID], p.sizes = unit, append(p.sizes, p.sizeOf(unit))
		if slices.ContainsFunc(unit.Paths(), func(file string) bool { return forecast[file].Past.Alone }) {
			p.Notices = append(p.Notices, aloneNotice(unit))
		}
		if report, clashes := clashIn(unit, cat); clashes {
			p.clashes = append(p.clashes, report)
		}
	}
	if policy.Split && policy.Slots > 1 && policy.Retry.Repeat <= 1 {
		p.splitSlowFiles(cat)
	}
	for _, size := range p.sizes {
		p.tests[size.ID] = countTests(p.Units[size.ID], cat)
	}

	runnable := slices.DeleteFunc(slices.Clone(p.sizes), func(size shard.Unit) bool { return p.hasClash(size.ID) })
	p.Batches = p.deal(runnable)
	forks := len(p.Batches)
	if policy.ForkEach {
		forks = len(runnable)
	}
	forks = max(forks, p.countWasRed())
	p.ManyForks = forks > maxForksWithoutOpcache*policy.Slots || policy.Retry.Repeat > maxForksWithoutOpcache
	return p
}

func (p *Plan) sizeOf(unit task.Unit) shard.Unit {
	// With a fork for each unit, all its repeats are alike.
	size := shard.Unit{ID: unit.ID, Group: filepath.Dir(unit.ID), Alone: p.policy.Retry.Repeat > 1}
	for _, file := range unit.Paths() {
		expected := p.forecast[file]
		size.Duration += expected.Estimate
		size.Urgent = size.Urgent || expected.Urgent
		size.Alone = size.Alone || expected.Past.Alone
	}
	return size
}

// deal makes the batches. A debugger gets all units in one.
func (p *Plan) deal(sizes []shard.Unit) (batches [][]task.Unit) {
	dealt, members := []shard.Batch{{Units: sizes}}, map[string][]string{}
	if !p.policy.Debug || len(sizes) == 0 {
		sizes, members = joinColliding(sizes, func(id string) []string { return p.pastWrites(p.Units[id]) }, p.policy.Slots)
		plan := shard.Plan
		if p.policy.ForkEach {
			plan = shard.PlanForkEach
		}
		dealt = plan(sizes, p.policy.Slots)
	}
	for _, batch := range dealt {
		var units []task.Unit
		for _, size := range batch.Units {
			if members[size.ID] == nil {
				units = append(units, p.Units[size.ID])
			}
			for _, id := range members[size.ID] {
				units, p.inTurn[id] = append(units, p.Units[id]), size.ID
			}
		}
		batches = append(batches, units)
	}
	return batches
}

// pastWrites lists the paths that the unit wrote when it was last recorded.
func (p *Plan) pastWrites(unit task.Unit) (paths []string) {
	for _, file := range unit.Paths() {
		paths = append(paths, p.forecast[file].Past.Writes...)
	}
	return paths
}

// wholeUnits has the files of each unit that is to get a report.
func (p *Plan) wholeUnits() map[string][]string {
	whole := make(map[string][]string, len(p.Units))
	for id, unit := range p.Units {
		if unit.PartOf == "" {
			whole[id] = unit.Paths()
		}
	}
	return whole
}

func (p *Plan) countWasRed() (count int) {
	for _, unit := range p.Units {
		if unit.WasRed {
			count++
		}
	}
	return count
}

func (p *Plan) hasClash(id string) bool {
	return slices.ContainsFunc(p.clashes, func(report results.Report) bool { return report.Unit == id })
}

func clashIn(unit task.Unit, cat *catalog.Catalog) (results.Report, bool) {
	for _, file := range unit.Paths() {
		if clash := cat.Find(file).Clash; clash != nil {
			return results.Report{Unit: unit.ID, Problems: []results.Problem{{File: file, Fault: *clash}}}, true
		}
	}
	return results.Report{}, false
}

func countTests(unit task.Unit, cat *catalog.Catalog) (count int) {
	for _, file := range unit.Files {
		if file.Only != nil {
			count += len(file.Only)
		} else {
			count += max(0, cat.Find(file.Path).Tests-len(file.Never))
		}
	}
	return count
}

// aloneNotice is repeated on every run, since a plain run of the whole suite may well be red.
func aloneNotice(unit task.Unit) string {
	return strings.Join(unit.Paths(), ", ") + " passes alone and has failed after other files or when split, so it gets its own fork."
}

// joinColliding makes one unit to deal out of each group that is known to write a common path, and
// returns the members of each under its id. A group that would hold up the run is left apart.
func joinColliding(sizes []shard.Unit, writesOf func(id string) []string, slots int) (joined []shard.Unit, members map[string][]string) {
	var total time.Duration
	edges, firstWriter, byID := map[string][]string{}, map[string]string{}, map[string]shard.Unit{}
	for _, size := range sizes {
		total, byID[size.ID] = total+size.Duration, size
		for _, written := range writesOf(size.ID) {
			if first, known := firstWriter[written]; !known {
				firstWriter[written] = size.ID
			} else if first != size.ID {
				edges[first], edges[size.ID] = append(edges[first], size.ID), append(edges[size.ID], first)
			}
		}
	}
	members, placed := map[string][]string{}, map[string]bool{}
	for _, size := range sizes {
		if placed[size.ID] {
			continue
		}
		group := map[string]bool{size.ID: true}
		sets.Grow(group, edges)
		maps.Copy(placed, group)
		ids, whole := slices.Sorted(maps.Keys(group)), shard.Unit{ID: size.ID, Group: size.Group}
		for _, id := range ids {
			whole.Duration, whole.Urgent, whole.Alone = whole.Duration+byID[id].Duration, whole.Urgent || byID[id].Urgent, whole.Alone || byID[id].Alone
		}
		if len(ids) > 1 && !whole.Alone && whole.Duration <= max(total/time.Duration(slots), time.Second) {
			joined, members[whole.ID] = append(joined, whole), ids
			continue
		}
		for _, id := range ids {
			joined = append(joined, byID[id])
		}
	}
	return joined, members
}
