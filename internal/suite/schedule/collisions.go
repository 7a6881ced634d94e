package schedule

import (
	"fmt"
	"maps"
	"slices"

	"probe/internal/base/sets"
	"probe/internal/protocol/confirm"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/results"
)

// Two test files collide when both write the same path of the project, such as an upload with a fixed
// name. A plain run never has them at the same time, so neither may fail because Probe does.

// collisions is what a run knows of the paths that its units write, and the failures that may be due to them.
type collisions struct {
	plan *Plan
	// recorder is nil unless the run records.
	recorder Recorder
	// bootstrapQuery, if set, asks what the project's own bootstrap script writes. Every fork runs that script.
	bootstrapQuery  *task.BootQuery
	bootstrapWrites []string
	// glimpsed has the paths that each unrecorded unit wrote through a local disk.
	glimpsed map[string][]string
	// held has the red reports that may be due to a collision, until no other job runs.
	held map[string]results.Report
}

func newCollisions(plan *Plan, recorder Recorder, bootstrapQuery *task.BootQuery) *collisions {
	c := &collisions{plan: plan, recorder: recorder, glimpsed: map[string][]string{}, held: map[string]results.Report{}}
	if len(plan.Units) > 1 {
		c.bootstrapQuery = bootstrapQuery
	}
	return c
}

// holds keeps back the first red report of a unit that writes into the project, and reports whether it did.
func (c *collisions) holds(report results.Report, slots int) bool {
	c.glimpsed[report.Unit] = append(c.glimpsed[report.Unit], report.Writes...)
	_, wasHeld := c.held[report.Unit]
	policy := c.plan.policy
	if wasHeld || !report.Red() || policy.Retry.Bail || policy.Debug || policy.Retry.Repeat > 1 || slots < 2 {
		return false
	}
	if len(c.writesOf(report.Unit)) == 0 && c.bootstrapQuery == nil {
		return false
	}
	c.held[report.Unit] = report
	return true
}

// learnBootstrapWrites runs the bootstrap script alone under the recorder, if a held failure may be its doing.
func (c *collisions) learnBootstrapWrites(dispatcher dispatch.Dispatcher) error {
	if len(c.held) == 0 || c.bootstrapQuery == nil {
		return nil
	}
	work := dispatch.Inquiry(dispatcher, dispatch.Work{Kind: task.KindBoot, Payload: *c.bootstrapQuery}, func(boot task.Boot) error {
		if boot.Observed != nil {
			c.bootstrapWrites = boot.Observed.Written()
		}
		return nil
	})
	return dispatcher.Dispatch([]dispatch.Work{work})
}

// settle gives the report of a held unit. One that shares a path with another runs again, so nothing else may be running.
func (c *collisions) settle(id string, jobs *sender) (report results.Report, remark string, err error) {
	report = c.held[id]
	other, shared := c.rivalOf(id)
	if other == "" {
		return report, "", nil
	}
	if c.recorder != nil {
		// The observation of a red run stops short.
		c.recorder.Forget(id)
	}
	verdict, err := confirm.Collision().Settle([]confirm.Run{{Side: confirm.Suspect, Outcome: confirm.Fail}}, func(confirm.Side) (_ confirm.Outcome, err error) {
		report, err = jobs.runAlone(c.plan.Units[id])
		return confirm.FailIf(report.Red()), err
	})
	if verdict == confirm.Caused {
		remark = fmt.Sprintf("%s failed beside other files and passes when nothing else runs. It and %s both write %s.", id, other, shared)
	}
	return report, remark, err
}

// rivalOf names a unit of this run that may have run at the same time, and a path that both write.
func (c *collisions) rivalOf(id string) (other, shared string) {
	own, turn := sets.Of(c.writesOf(id)), c.plan.inTurn[id]
	for _, other := range slices.Sorted(maps.Keys(c.plan.Units)) {
		if other == id || c.plan.Units[other].PartOf == id || (turn != "" && c.plan.inTurn[other] == turn) {
			continue
		}
		writes := c.writesOf(other)
		if at := slices.IndexFunc(writes, func(written string) bool { return own[written] }); at >= 0 {
			return other, writes[at]
		}
	}
	return "", ""
}

// writesOf prefers what this run recorded to what an earlier one did.
func (c *collisions) writesOf(id string) []string {
	if c.recorder != nil {
		if paths, recorded := c.recorder.Writes()[id]; recorded {
			return paths
		}
	}
	return slices.Concat(c.plan.pastWrites(c.plan.Units[id]), c.glimpsed[id], c.bootstrapWrites)
}
