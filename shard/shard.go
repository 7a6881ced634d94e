// Package shard plans work: units and their durations in, balanced batches out.
//
// It is pure and deterministic. Every unit lands in exactly one batch.
package shard

import (
	"cmp"
	"container/heap"
	"slices"
	"time"
)

// A batch shares one fork, and each fork pays again for its start and for whatever the app and its
// packages cache in a process. Long batches spread that cost; short ones keep runs that overlap
// fair and lost work small.
const (
	minBatch = time.Second
	// The longest batch is a third of a runner's share, within these bounds.
	maxBatchOfSmallShare = 5 * time.Second
	maxBatchOfLargeShare = 15 * time.Second
)

// Unit is the smallest piece of work that a runner can be given.
type Unit struct {
	ID       string
	Duration time.Duration
	// Group, if set, names units that are likely to fill the same caches in a process, such as the
	// files of a folder. Those that a runner is dealt follow each other, so most share a batch.
	Group string
	// Alone gives the unit a batch of its own.
	Alone bool
	// Urgent puts the unit before all that are not, in a batch of such units.
	Urgent bool
}

// Batch is the units of one job.
type Batch struct {
	Units    []Unit
	Duration time.Duration
}

// Plan returns batches in the order in which to queue them for that many runners.
//
// Units are dealt longest first to the least loaded runner, and each runner's share is cut into
// batches that shrink toward the end. With true durations the queue replays that deal; with wrong
// ones the small last batches go to whichever runner is free.
func Plan(units []Unit, runners int) []Batch { return plan(units, runners, Batch.cut) }

// PlanForkEach is Plan for units that each get a fork of their own. A long batch saves nothing then, so
// the batches shrink down to single units, and the runners end together however wrong the durations are.
func PlanForkEach(units []Unit, runners int) []Batch { return plan(units, runners, Batch.cutFinely) }

func plan(units []Unit, runners int, cut func(share Batch) []Batch) []Batch {
	type timed struct {
		start time.Duration
		Batch
	}
	var all []timed
	for _, share := range Deal(units, runners) {
		var start time.Duration
		for _, batch := range cut(share) {
			all = append(all, timed{start, batch})
			start += batch.Duration
		}
	}
	slices.SortStableFunc(all, func(a, b timed) int {
		return cmp.Or(rank(a.Units[0])-rank(b.Units[0]), cmp.Compare(a.start, b.start), cmp.Compare(b.Duration, a.Duration))
	})
	batches := make([]Batch, len(all))
	for i := range all {
		batches[i] = all[i].Batch
	}
	return batches
}

// Deal gives each unit, longest first, to the runner with the least work, and returns their shares.
func Deal(units []Unit, runners int) []Batch {
	sorted := slices.Clone(units)
	slices.SortFunc(sorted, func(a, b Unit) int {
		return cmp.Or(cmp.Compare(b.Duration, a.Duration), cmp.Compare(a.ID, b.ID))
	})
	shares := make(byLoad, min(max(runners, 1), len(units)))
	for _, unit := range sorted {
		shares[0].add(unit)
		heap.Fix(&shares, 0)
	}
	return shares
}

func (b *Batch) add(unit Unit) {
	b.Units = append(b.Units, unit)
	b.Duration += unit.Duration
}

// cut splits one runner's share into batches, each about three quarters of what is left.
func (b Batch) cut() []Batch {
	var batches []Batch
	var open Batch
	left := b.Duration
	closeBatch := func(batch Batch) {
		batches = append(batches, batch)
		left -= batch.Duration
	}
	maxBatch := min(max(b.Duration/3, maxBatchOfSmallShare), maxBatchOfLargeShare)
	for _, unit := range inRunningOrder(b.Units) {
		if len(open.Units) > 0 && open.Units[0].Urgent && !unit.Urgent {
			closeBatch(open)
			open = Batch{}
		}
		if unit.Alone {
			closeBatch(Batch{Units: []Unit{unit}, Duration: unit.Duration})
			continue
		}
		open.add(unit)
		if open.Duration >= min(left*3/4, maxBatch) && open.Duration >= minBatch && left-open.Duration >= minBatch {
			closeBatch(open)
			open = Batch{}
		}
	}
	if len(open.Units) > 0 {
		closeBatch(open)
	}
	return batches
}

// cutFinely splits one runner's share into batches, each a quarter of what is left. That is measured by
// time and by count, since a fork's own cost is most of a short unit's. The urgent units keep their long
// batches, since those that fail of one cause can share a fork after all.
func (b Batch) cutFinely() []Batch {
	var urgent, rest Batch
	for _, unit := range b.Units {
		if unit.Urgent {
			urgent.add(unit)
		} else {
			rest.add(unit)
		}
	}
	batches, units, left := urgent.cut(), rest.Units, rest.Duration
	for len(units) > 0 {
		var open Batch
		for _, unit := range units[:max(1, len(units)/4)] {
			if len(open.Units) > 0 && (open.Duration >= min(left/4, maxBatchOfSmallShare) || unit.Alone || open.Units[0].Alone) {
				break
			}
			open.add(unit)
		}
		batches, units, left = append(batches, open), units[len(open.Units):], left-open.Duration
	}
	return batches
}

// inRunningOrder takes units that are sorted longest first. It puts the urgent ones before the rest,
// and moves each unit of a group up to the group's longest, so the end is still made of short units.
func inRunningOrder(units []Unit) []Unit {
	places, groupPlaces := make(map[string]int, len(units)), map[string]int{}
	for i, unit := range units {
		places[unit.ID] = i
		if unit.Group == "" || unit.Alone || unit.Urgent {
			continue
		}
		if _, seen := groupPlaces[unit.Group]; !seen {
			groupPlaces[unit.Group] = i
		}
		places[unit.ID] = groupPlaces[unit.Group]
	}
	return slices.SortedStableFunc(slices.Values(units), func(a, b Unit) int {
		return cmp.Or(rank(a)-rank(b), places[a.ID]-places[b.ID])
	})
}

func rank(unit Unit) int {
	if unit.Urgent {
		return 0
	}
	return 1
}

// byLoad is a heap of runners' shares that never changes in size.
type byLoad []Batch

func (h byLoad) Len() int      { return len(h) }
func (h byLoad) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h byLoad) Push(any)      {}
func (h byLoad) Pop() any      { return nil }
func (h byLoad) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(h[i].Duration, h[j].Duration), cmp.Compare(len(h[i].Units), len(h[j].Units))) < 0
}
