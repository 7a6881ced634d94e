package matrixfile

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"probe/internal/base/fault"
	"probe/results"
)

// Attempts gathers the attempts at each shard of a plan, by number, each once and the oldest first.
type Attempts map[int][]Attempt

// Add takes a shard's file. The order of the calls does not matter.
func (a Attempts) Add(shard Shard) {
	all := slices.Concat(a[shard.Number], shard.Attempts)
	slices.SortFunc(all, func(x, y Attempt) int { return cmp.Or(cmp.Compare(x.Began, y.Began), strings.Compare(x.ID, y.ID)) })
	a[shard.Number] = slices.CompactFunc(all, func(x, y Attempt) bool { return x.ID == y.ID })
}

// Check is an error unless each of the plan's shards has an attempt that ran to its end.
func (a Attempts) Check(plan Plan) error {
	var missing []string
	for number := 1; number <= len(plan.Shards); number++ {
		attempts := a[number]
		if len(attempts) == 0 {
			missing = append(missing, strconv.Itoa(number))
		} else if !slices.ContainsFunc(attempts, func(attempt Attempt) bool { return attempt.Interrupted == "" }) {
			return fault.New(fault.ShardUnfinished, "Shard %d of %d did not finish (%s). Run it again, with --shard=%[1]d.",
				number, len(plan.Shards), attempts[len(attempts)-1].Interrupted)
		}
	}
	if len(missing) > 0 {
		return fault.New(fault.ShardMissing, "There is no result for shard %s of %d. Give merge its file, or run it with `probe-runner --plan` and --shard=%s.",
			strings.Join(missing, ", "), len(plan.Shards), missing[0])
	}
	return nil
}

// Reports gives one report for each unit that any attempt answered: the latest, with what the others show to be flaky.
// Under --fail-on-flaky or --repeat, an earlier failure stands.
func (a Attempts) Reports(options Options) map[string]results.Report {
	reports := map[string]results.Report{}
	for _, attempts := range a {
		for _, attempt := range slices.Backward(attempts) {
			for _, report := range attempt.Reports {
				if latest, known := reports[report.Unit]; known {
					report = withEarlier(latest, report, options.FailOnFlaky || options.Repeat > 1)
				}
				reports[report.Unit] = report
			}
		}
	}
	return reports
}
