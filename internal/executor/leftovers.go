package executor

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"probe/internal/input"
	"probe/internal/task"
)

// tryWithLeftovers runs a green unit once more if it left something that it may trip over next time.
//
// A record holds in spite of a test's leftovers, since most tests do not mind them: they pick a new name, or
// make a folder only if it is missing. Only a second run tells those from a test that does mind. The first
// verdict stands, as that of a plain run would, but a trail vouches for nothing if the second is red.
func (j job) tryWithLeftovers(setup task.Setup, unit task.Unit, recorded task.Recorded) error {
	trail := recorded.Trail
	if trail == nil || trail.Unsettled != "" || recorded.Red() || j.createdSnapshots[unit.ID] {
		return nil
	}
	leftover := j.noticeableLeftover(trail)
	if leftover == "" {
		return nil
	}
	j.sink = silentSink{j.sink}
	primed, err := j.primed(setup, setup.Record.Priming)
	if err != nil {
		return err
	}
	again, err := primed.watch(setup, unit)
	if err != nil {
		return err
	}
	if again.Red() || again.Trail == nil {
		trail.Unsettled = leftover
	}
	if again.Trail == nil {
		return nil
	}
	// What the second run left is the tests' doing too.
	for key, value := range again.Trail.Facts {
		if strings.HasPrefix(key, input.Wrote) && trail.Facts[key] != input.Created {
			trail.Facts[key] = value
		}
	}
	return nil
}

// noticeableLeftover names a path of the project that the fork made and left, and had found missing.
// A folder always counts, since mkdir() fails on one that is there.
func (j job) noticeableLeftover(trail *task.Trail) string {
	for _, key := range slices.Sorted(maps.Keys(trail.Facts)) {
		name, isWrite := strings.CutPrefix(key, input.Wrote)
		if !isWrite || trail.Facts[key] != input.Created || !filepath.IsLocal(name) || input.IsManifest(name) {
			continue
		}
		left, err := os.Lstat(j.project.Path(name))
		lookedFor := trail.Facts[input.Exists+name] == input.Absent || trail.Facts[input.Listing+filepath.Dir(name)] != ""
		if err == nil && (lookedFor || left.IsDir()) {
			return name
		}
	}
	return ""
}

// silentSink drops the progress of a run that gives no verdict.
type silentSink struct{ Sink }

func (silentSink) Progress(any) {}
