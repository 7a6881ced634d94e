package matrix

import (
	"time"

	"probe/internal/suite/matrixfile"
	"probe/internal/suite/notice"
	"probe/internal/suite/outcomes"
	"probe/internal/tool"
)

// learnOutcomes adds each attempt at each shard to the history, as a run of its own.
func learnOutcomes(call *tool.Call, plan matrixfile.Plan, attempts matrixfile.Attempts, now time.Time, notices *notice.List) error {
	var runs []outcomes.Run
	for number := 1; number <= len(plan.Shards); number++ {
		for _, attempt := range attempts[number] {
			// The attempts at one shard have the plan's code, whatever else their machines differ in.
			inputs := attempts[number][0].Inputs
			runs = append(runs, outcomes.Run{
				ID: attempt.ID, At: now, Inputs: inputs, Reports: attempt.Reports, Filtered: plan.Options.Narrows(), Repeat: plan.Options.Repeat,
			})
		}
	}
	return outcomes.NewStore(call.Project, call.Config, notices.Add).Learn(func() bool { return false }, runs...)
}
