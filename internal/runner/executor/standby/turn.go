package standby

import (
	"context"
	"slices"

	"probe/internal/base/sets"
	"probe/internal/project/tree"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor/ahead"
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
	// hadUnsafeClass means that a package or data may have misspelt one of the standby's classes, which the next will not have.
	hadUnsafeClass bool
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
	standby := fork.Standby{Key: t.kind.Key, Before: t.before, After: t.after}
	// The unit would most likely run twice. Its ordinary fork still ends with a census.
	if t.keeper.sharedCodeTells && !t.used {
		standby.Key = ""
	}
	return t.base.OnStandby(standby)
}

// Used reports whether a standby has run the unit.
func (t *Turn) Used() bool { return t.used }

// Doubted reports whether a standby may have let a test pass that fails in an ordinary fork.
func (t *Turn) Doubted() bool { return t.doubted || t.hadUnsafeClass }

// TimedOut reports whether a process has.
func (t *Turn) TimedOut() bool { return t.timedOut }

// Blame keeps the unit from this slot's standbys, since it took a control to show that it passes.
// A doubt that the next standby cannot raise is not held against it.
func (t *Turn) Blame() {
	if t.hadUnsafeClass && !t.doubted {
		return
	}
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
	// A file that has come and gone has still changed its folder.
	temporary := tree.Stat(census.Temporary)
	usedTemporary := temporary == (tree.Signature{}) || !temporary.Predates(transcript.Began)
	sharedCodeTells := t.keeper.couldTell(slices.DeleteFunc(slices.Clone(census.Scripts), t.isUnitsOwn), usedTemporary)
	if transcript.Exit.OnStandby {
		t.used = true
		own := slices.DeleteFunc(slices.Clone(census.Scripts), func(script string) bool { return !t.isUnitsOwn(script) })
		t.doubted = t.doubted || !taken || census.MayOverride || sharedCodeTells || t.keeper.couldTell(own, usedTemporary)
		guard := &t.keeper.guard
		sources := ahead.Sources{Packages: census.PackageScripts, Data: guard.DataOf(transcript, t.base.Project, t.setup), Env: t.base.Caller.Env}
		t.hadUnsafeClass = guard.Doubts(t.keeper.declared, sources) || t.hadUnsafeClass
	}
	if taken {
		t.keeper.sharedCodeTells = sharedCodeTells
	}
	if taken && !census.MayOverride {
		loaded := t.kind
		loaded.Classes, loaded.Scripts = census.Classes, sets.Of(census.PackageScripts)
		for _, class := range census.Classes {
			delete(loaded.Scripts, class.File)
		}
		t.keeper.list.add(t.base.Host, loaded)
	}
}

func (t *Turn) isUnitsOwn(script string) bool {
	return slices.ContainsFunc(t.unit.Paths(), func(file string) bool { return t.base.Project.Path(file) == script })
}
