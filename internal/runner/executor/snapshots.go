package executor

import (
	"slices"

	"probe/internal/protocol/task"
	"probe/results"
)

// snapshotSink marks the report of each unit that created a snapshot in any of the job's forks.
// The fork that gives the verdict may be a later one, which found the snapshot there.
type snapshotSink struct {
	Sink
	created map[string]bool
}

func (j job) notingSnapshots() job {
	j.createdSnapshots = map[string]bool{}
	j.sink = snapshotSink{j.sink, j.createdSnapshots}
	return j
}

func (j job) noteSnapshots(t *transcript, units []task.Unit) {
	for _, unit := range units {
		if slices.ContainsFunc(unit.Paths(), func(path string) bool { return slices.Contains(t.clues.snapshots, path) }) {
			j.createdSnapshots[unit.ID] = true
		}
	}
}

func (s snapshotSink) Result(value any) error {
	if report, bare := value.(results.Report); bare {
		value = task.Recorded{Report: report}
	}
	if recorded, ok := value.(task.Recorded); ok {
		recorded.CreatedSnapshot = s.created[recorded.Unit]
		value = recorded
	}
	return s.Sink.Result(value)
}
