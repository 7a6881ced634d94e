package suite

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/record/input"
	"probe/results"
	"probe/shard"
)

// Two test files collide when both write the same path of the project, such as an upload with a fixed
// name. A plain run never has them at the same time, so neither may fail because Probe does.

// mostWrites bounds the paths that the history keeps for a test file.
const mostWrites = 200

var bootstrapAttribute = regexp.MustCompile(`\sbootstrap\s*=\s*["']([^"']+)`)

// collisions is what a run knows of the paths that its units write.
type collisions struct {
	// writes has them for each unit that this run recorded.
	writes map[string][]string
	// glimpsed has those that an unrecorded unit wrote through a local disk.
	glimpsed map[string][]string
	// bootstrap has those that the project's bootstrap script writes, if a run that does not record has had to ask.
	bootstrap []string
	// joined has the units that run one after another, under the id of the first.
	joined map[string][]shard.Unit
	// held has the red reports that may be due to a collision, until no other job runs.
	held map[string]results.Report
}

// writesOf prefers what this run saw to what an earlier one did.
func (e *execution) writesOf(unit task.Unit) (paths []string) {
	if paths, recorded := e.collisions.writes[unit.ID]; recorded {
		return paths
	}
	for _, file := range unit.Paths() {
		paths = append(paths, e.history.Files[file].Writes...)
	}
	return slices.Concat(paths, e.collisions.glimpsed[unit.ID], e.collisions.bootstrap)
}

// joinColliding makes one unit of the plan out of each group that is known to collide. A group that
// would hold up the run is left apart, and its failures are then checked by settleCollisions.
func (e *execution) joinColliding(sized []shard.Unit) []shard.Unit {
	var total time.Duration
	edges, firstWriter, byID := map[string][]string{}, map[string]string{}, map[string]shard.Unit{}
	for _, size := range sized {
		total, byID[size.ID] = total+size.Duration, size
		for _, path := range e.writesOf(e.units[size.ID]) {
			if first, known := firstWriter[path]; !known {
				firstWriter[path] = size.ID
			} else if first != size.ID {
				edges[first], edges[size.ID] = append(edges[first], size.ID), append(edges[size.ID], first)
			}
		}
	}
	e.collisions.joined = map[string][]shard.Unit{}
	var planned []shard.Unit
	placed := map[string]bool{}
	for _, size := range sized {
		if placed[size.ID] {
			continue
		}
		group := map[string]bool{size.ID: true}
		grow(group, edges)
		maps.Copy(placed, group)
		whole := shard.Unit{ID: size.ID, Group: size.Group}
		var members []shard.Unit
		for _, id := range slices.Sorted(maps.Keys(group)) {
			members = append(members, byID[id])
			whole.Duration, whole.Urgent, whole.Alone = whole.Duration+byID[id].Duration, whole.Urgent || byID[id].Urgent, whole.Alone || byID[id].Alone
		}
		if len(members) == 1 || whole.Alone || whole.Duration > max(total/time.Duration(e.run.Runners()), time.Second) {
			planned = append(planned, members...)
			continue
		}
		planned, e.collisions.joined[whole.ID] = append(planned, whole), members
	}
	return planned
}

// membersOf gives the units that a unit of the plan stands for.
func (e *execution) membersOf(planned shard.Unit) []shard.Unit {
	if members, isJoined := e.collisions.joined[planned.ID]; isJoined {
		return members
	}
	return []shard.Unit{planned}
}

// holdsForCollision keeps back the first red report of a unit that writes into the project.
func (e *execution) holdsForCollision(report results.Report) bool {
	if e.collisions.glimpsed == nil {
		e.collisions.glimpsed = map[string][]string{}
	}
	e.collisions.glimpsed[report.Unit] = append(e.collisions.glimpsed[report.Unit], report.Writes...)
	_, wasHeld := e.collisions.held[report.Unit]
	if wasHeld || !report.Red() || e.Bail || e.Debug || e.policy.Repeat > 1 || e.run.Runners() < 2 {
		return false
	}
	if len(e.writesOf(e.units[report.Unit])) == 0 && !e.bootstrapIsUnwatched() {
		return false
	}
	if e.collisions.held == nil {
		e.collisions.held = map[string]results.Report{}
	}
	e.collisions.held[report.Unit] = report
	return true
}

// settleCollisions runs each held unit that shares a path with another again, now that nothing else runs.
func (e *execution) settleCollisions() error {
	if len(e.collisions.held) > 0 && e.bootstrapIsUnwatched() {
		if err := e.learnBootstrapWrites(); err != nil {
			return err
		}
	}
	for _, id := range slices.Sorted(maps.Keys(e.collisions.held)) {
		if e.ledger.Answered(id) {
			continue
		}
		report := e.collisions.held[id]
		if other, path := e.collidesWith(id); other != "" {
			if e.recording != nil {
				// The trail of a red run stops short.
				delete(e.recording.units, id)
			}
			var err error
			report, err = e.runWhole(id)
			// Twice more, so that a test which fails every other time is not taken for a collision.
			for i := 0; i < 2 && err == nil && !report.Red(); i++ {
				report, err = e.runWhole(id)
			}
			if err != nil {
				return err
			}
			if !report.Red() {
				e.notice(fmt.Sprintf("%s failed beside other files and passes when nothing else runs. It and %s both write %s.", id, other, path))
			}
		}
		if err := e.accept(report); err != nil {
			return err
		}
		// The report may have asked for a retry.
		if err := e.run.Dispatch(nil); err != nil {
			return err
		}
	}
	return nil
}

// bootstrapIsUnwatched reports whether several forks run a bootstrap script of the project's own, with no recorder to see what it writes.
func (e *execution) bootstrapIsUnwatched() bool {
	script := bootstrapAttribute.FindSubmatch(e.config.Text)
	return e.recording == nil && len(e.units) > 1 && script != nil && !bytes.HasSuffix(script[1], []byte(e.toolchain.Vendor+"/autoload.php"))
}

// learnBootstrapWrites runs the bootstrap script alone under the recorder.
func (e *execution) learnBootstrapWrites() error {
	query := task.BootQuery{Setup: e.setup}
	query.Record, query.Filters, query.Coverage = &task.Record{}, task.Filters{}, false
	return e.run.Dispatch([]dispatch.Work{dispatch.Inquiry(e.run, dispatch.Work{Kind: task.KindBoot, Payload: query}, func(boot task.Boot) error {
		if boot.Trail == nil {
			return nil
		}
		for _, key := range slices.Sorted(maps.Keys(boot.Trail.Facts)) {
			if name, isWrite := strings.CutPrefix(key, input.Wrote); isWrite && filepath.IsLocal(name) {
				e.collisions.bootstrap = append(e.collisions.bootstrap, name)
			}
		}
		return nil
	})})
}

// collidesWith names a unit of this run that may have run at the same time and writes one of the same paths.
func (e *execution) collidesWith(id string) (other, path string) {
	own, together := setOf(e.writesOf(e.units[id])), map[string]bool{id: true}
	for _, members := range e.collisions.joined {
		if slices.ContainsFunc(members, func(member shard.Unit) bool { return member.ID == id }) {
			for _, member := range members {
				together[member.ID] = true
			}
		}
	}
	for _, other := range slices.Sorted(maps.Keys(e.units)) {
		if together[other] || e.units[other].PartOf == id {
			continue
		}
		writes := e.writesOf(e.units[other])
		if at := slices.IndexFunc(writes, func(path string) bool { return own[path] }); at >= 0 {
			return other, writes[at]
		}
	}
	return "", ""
}

// releaseHeld keeps the failures of a run that ends early.
func (e *execution) releaseHeld() {
	for _, report := range e.collisions.held {
		e.ledger.Accept(report)
	}
}
