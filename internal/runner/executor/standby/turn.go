package standby

import (
	"context"

	"probe/internal/protocol/task"
	"probe/internal/runner/executor/event"
	"probe/internal/runner/executor/fork"
)

// Turn is one unit's use of the standby.
type Turn struct {
	keeper *Keeper
	base   fork.Launcher
	setup  task.Setup
	unit   task.Unit
	// kind is a list without classes, for jobs like this one.
	kind                    list
	used, doubted, timedOut bool
}

// Turn is for the job's first unit. It is nil unless this is the slot's first job of a call, and one that a standby can run.
func (k *Keeper) Turn(launcher fork.Launcher, job task.Tests) *Turn {
	isFirst := k.call != job.Call
	k.call = job.Call
	isOrdinary := job.Mode == task.Fork && job.Opcache && job.Source == nil && !job.Announce && !job.Together
	if !job.Standby || !isFirst || !isOrdinary || len(job.Units) == 0 || k.minding[job.Units[0].Files[0].Path] {
		return nil
	}
	packages := packagesOf(launcher, job.Setup)
	return &Turn{keeper: k, base: launcher, setup: job.Setup, unit: job.Units[0], kind: list{Key: keyOf(packages, job.Setup), Packages: packages}}
}

// Launcher runs a process on the standby if one is waiting. If its first did, each later one gets a new
// standby, so that a failure can be tried again in the same way.
func (t *Turn) Launcher() fork.Launcher {
	return t.base.OnStandby(fork.Standby{Key: t.kind.Key, Before: t.before, After: t.after})
}

// Used reports whether a standby has run the unit.
func (t *Turn) Used() bool { return t.used }

// Doubted reports whether a standby may have let a test pass that fails in an ordinary fork.
func (t *Turn) Doubted() bool { return t.doubted }

// TimedOut reports whether a process has.
func (t *Turn) TimedOut() bool { return t.timedOut }

// Blame keeps the unit from this slot's standbys, since it took a control to show that it passes.
func (t *Turn) Blame() {
	if t.keeper.minding == nil {
		t.keeper.minding = map[string]bool{}
	}
	t.keeper.minding[t.unit.Files[0].Path] = true
}

func (t *Turn) before(ctx context.Context) error {
	if !t.used {
		return nil
	}
	return t.keeper.Park(ctx, t.base, t.setup)
}

func (t *Turn) after(transcript *fork.Transcript) {
	census, taken := fork.Last[event.Census](transcript)
	t.timedOut = t.timedOut || transcript.Exit.TimedOut
	if transcript.Exit.OnStandby {
		t.used = true
		t.doubted = t.doubted || !taken || census.MayOverride || t.keeper.couldTell(census.Scripts)
	}
	if taken && !census.MayOverride {
		loaded := t.kind
		loaded.Classes = census.Classes
		t.keeper.list.add(t.base.Host, loaded)
	}
}
