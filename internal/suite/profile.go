package suite

import (
	"cmp"
	"slices"
	"time"

	"probe/internal/project/config"
	"probe/internal/protocol/task"
	"probe/results"
)

const mostSlowFiles = 10

// Profile is where a run's time went. PlanMS passes before the first job is queued. The other
// times are summed over the runners, and add up to the rest of the run times their number.
type Profile struct {
	PlanMS      int64                 `json:"plan_ms"`
	QueueMS     int64                 `json:"queue_ms"`
	ForkMS      int64                 `json:"fork_ms"`
	BootMS      int64                 `json:"boot_ms"`
	MigrationMS int64                 `json:"migration_ms"`
	TestsMS     int64                 `json:"tests_ms"`
	IdleMS      int64                 `json:"idle_ms"`
	Slowest     []SlowFile            `json:"slowest"`
	Prepared    map[string]task.Piece `json:"prepared"`
}

// SlowFile is one row of a profile.
type SlowFile struct {
	File string `json:"file"`
	MS   int64  `json:"ms"`
}

// tally adds up the costs of a run's forks.
type tally struct {
	task.Cost
	plan, queued, elapsed time.Duration
}

func (t *tally) add(cost task.Cost) {
	t.Wall, t.Files, t.Boot, t.Migration = t.Wall+cost.Wall, t.Files+cost.Files, t.Boot+cost.Boot, t.Migration+cost.Migration
	if t.Pieces == nil {
		t.Pieces = map[string]task.Piece{}
	}
	for name, piece := range cost.Pieces {
		sum := t.Pieces[name]
		t.Pieces[name] = task.Piece{Used: sum.Used + piece.Used, Built: sum.Built + piece.Built, Refused: sum.RefusedWith(piece), GivenWayMS: sum.GivenWayMS + piece.GivenWayMS}
	}
}

func (t *tally) profile(runners int, reports []results.Report) *Profile {
	p := &Profile{
		PlanMS: t.plan.Milliseconds(), QueueMS: t.queued.Milliseconds(), ForkMS: max(0, t.Wall-t.Files).Milliseconds(),
		BootMS: t.Boot.Milliseconds(), MigrationMS: t.Migration.Milliseconds(), TestsMS: max(0, t.Files-t.Boot-t.Migration).Milliseconds(),
		IdleMS:  max(0, t.elapsed*time.Duration(runners)-t.Wall-t.queued).Milliseconds(),
		Slowest: []SlowFile{}, Prepared: map[string]task.Piece{},
	}
	for _, name := range ReportedPieces() {
		p.Prepared[name] = t.Pieces[name]
	}
	for _, report := range reports {
		for file, millis := range report.Millis {
			p.Slowest = append(p.Slowest, SlowFile{file, int64(millis)})
		}
	}
	slices.SortFunc(p.Slowest, func(a, b SlowFile) int { return cmp.Or(cmp.Compare(b.MS, a.MS), cmp.Compare(a.File, b.File)) })
	p.Slowest = p.Slowest[:min(len(p.Slowest), mostSlowFiles)]
	return p
}

// ReportedPieces names the pieces of prepared state that can give way.
func ReportedPieces() []string {
	return []string{config.PreparedDatabase, config.PreparedConfig, config.PreparedRoutes, config.PreparedEvents}
}
