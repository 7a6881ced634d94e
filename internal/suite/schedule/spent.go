package schedule

import (
	"cmp"
	"time"

	"probe/internal/protocol/task"
)

// Spent is where a run's time went.
type Spent struct {
	// Began is when the first job was queued, and Elapsed how long it was from then to the end.
	Began   time.Time
	Elapsed time.Duration
	// Queued is how long the jobs waited for a runner, in all.
	Queued time.Duration
	// Forks is the sum of the forks' costs.
	Forks task.Cost
}

func (s *Spent) add(fork task.Cost) {
	sum := &s.Forks
	sum.Wall, sum.Files, sum.Boot, sum.Migration = sum.Wall+fork.Wall, sum.Files+fork.Files, sum.Boot+fork.Boot, sum.Migration+fork.Migration
	if sum.Pieces == nil {
		sum.Pieces = map[string]task.Piece{}
	}
	for name, piece := range fork.Pieces {
		old := sum.Pieces[name]
		sum.Pieces[name] = task.Piece{
			Used: old.Used + piece.Used, Built: old.Built + piece.Built, Refused: old.RefusedWith(piece),
			Skipped: cmp.Or(old.Skipped, piece.Skipped), GivenWayMS: old.GivenWayMS + piece.GivenWayMS,
		}
	}
}
