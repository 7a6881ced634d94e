package cost

import (
	"cmp"
	"slices"
	"time"

	"probe/internal/protocol/task"
	"probe/internal/suite/schedule"
)

const maxSlowFiles = 10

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

// ProfileOf accounts for a run on that many slots, in a call that began then.
func ProfileOf(outcome schedule.Outcome, slots int, began time.Time) *Profile {
	spent, forks := outcome.Spent, outcome.Spent.Forks
	p := &Profile{
		PlanMS: spent.Began.Sub(began).Milliseconds(), QueueMS: spent.Queued.Milliseconds(), ForkMS: max(0, forks.Wall-forks.Files).Milliseconds(),
		BootMS: forks.Boot.Milliseconds(), MigrationMS: forks.Migration.Milliseconds(), TestsMS: max(0, forks.Files-forks.Boot-forks.Migration).Milliseconds(),
		IdleMS:  max(0, spent.Elapsed*time.Duration(slots)-forks.Wall-spent.Queued).Milliseconds(),
		Slowest: []SlowFile{}, Prepared: map[string]task.Piece{},
	}
	for _, name := range ReportedPieces() {
		p.Prepared[name] = forks.Pieces[name]
	}
	for _, report := range outcome.Summary.Reports {
		for file, millis := range report.Millis {
			p.Slowest = append(p.Slowest, SlowFile{file, int64(millis)})
		}
	}
	slices.SortFunc(p.Slowest, func(a, b SlowFile) int { return cmp.Or(cmp.Compare(b.MS, a.MS), cmp.Compare(a.File, b.File)) })
	p.Slowest = p.Slowest[:min(len(p.Slowest), maxSlowFiles)]
	return p
}
