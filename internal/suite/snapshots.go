package suite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"probe/internal/protocol/task"
)

const mostNamedSnapshots = 5

// keepSnapshot notes a unit that created a snapshot. That compared nothing, so its pass is no evidence.
func (e *execution) keepSnapshot(recorded task.Recorded) {
	if !recorded.CreatedSnapshot {
		return
	}
	if e.createdSnapshots == nil {
		e.createdSnapshots = map[string]bool{}
	}
	e.createdSnapshots[cmp.Or(e.units[recorded.Unit].PartOf, recorded.Unit)] = true
}

func (e *execution) noticeSnapshots() {
	files := slices.Sorted(maps.Keys(e.createdSnapshots))
	if len(files) == 0 {
		return
	}
	named := strings.Join(files[:min(len(files), mostNamedSnapshots)], ", ")
	if len(files) > mostNamedSnapshots {
		named += fmt.Sprintf(" and %d more", len(files)-mostNamedSnapshots)
	}
	e.notice(named + " created a snapshot, so this result is not reused. Review the snapshot, and commit it.")
}
