// Package standby keeps a process ready for a slot's next small job of tests, which most often follows an edit.
//
// The standby is a fork of the warm parent that has declared the packages' classes which such jobs have used, and has
// run no statement. It then runs one job from its very start. So an edit to the project never outdates it, and a change to
// one of those classes always does. A failure on it is confirmed without it, and so is a pass that it may have caused.
package standby

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"probe/internal/project/tree"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor/ahead"
	"probe/internal/runner/executor/event"
	"probe/internal/runner/executor/fork"
	"probe/internal/runner/executor/spelling"
)

const (
	// kind is the job's name on the PHP side.
	kind = "standby"
	// maxTries bounds the processes of one Park. Each that fails rules out some classes, so the next Park gets further.
	maxTries = 12
)

// request has the PHP side declare the classes and wait.
type request struct {
	fork.Header
	Classes map[string]event.PackageClass `json:"classes"`
	// Vetted names those whose files need not be examined again.
	Vetted []string `json:"vetted"`
}

// answer names the classes that a process could not have.
type answer struct {
	// Unfit were left out, for what is in their files or for a class that they need.
	Unfit []string `json:"unfit"`
	// Faulty raised something as they loaded, for which the process has ended.
	Faulty []string `json:"faulty"`
}

// Keeper looks after one slot's standby. The zero value is ready for use.
type Keeper struct {
	list list
	// parked is the version of the list that the last standby was made from, and declared has that standby's classes.
	parked   tree.Hash
	declared spelling.Classes
	// inputs has the signatures of that list's files then.
	inputs map[string]tree.Signature
	// vetted has the classes whose files, as in inputs, were found fit. faulty has those that PHP complained of.
	vetted, faulty map[string]bool

	// call is the last one that had a turn.
	call string
	// minding has the test files that are known to mind the standby.
	minding map[string]bool
	// sharedCodeTells means that the last turn loaded a script, other than its test files, that puts a pass on the standby in doubt.
	sharedCodeTells bool
	sources         tree.Cache[source]
	guard           ahead.Guard
}

// Park has a standby wait with the classes that any slot has listed, unless one does. Having none is no error.
func (k *Keeper) Park(ctx context.Context, launcher fork.Launcher, setup task.Setup) error {
	runtime, err := launcher.Worker.Start(ctx, launcher.Spec(setup))
	if err != nil || !runtime.Opcache {
		return err
	}
	k.list.read(launcher.Host)
	inputs, settled := k.list.signatures(time.Now())
	isSame := k.parked == k.list.version && maps.Equal(inputs, k.inputs)
	if isSame && launcher.Worker.HasStandby(k.list.Key) {
		return nil
	}
	launcher.Worker.DropStandby()
	if !settled || len(k.list.Classes) == 0 || k.list.Packages != packagesOf(launcher, setup) {
		return nil
	}
	if !isSame {
		k.startOver(inputs)
	}
	safe := k.guard.Safe(ctx, k.list.Classes, ahead.Sources{
		Packages: slices.Collect(maps.Keys(k.list.Scripts)), Data: k.guard.AllData(launcher.Project, setup), Env: launcher.Caller.Env,
	})
	if len(safe) == 0 {
		return ctx.Err()
	}
	for range maxTries {
		again, err := k.try(ctx, launcher, setup, safe)
		if err != nil || !again {
			return err
		}
	}
	return nil
}

// startOver keeps what is known of the classes whose files are as they were.
func (k *Keeper) startOver(inputs map[string]tree.Signature) {
	stillTrue := func(old map[string]bool) map[string]bool {
		kept := map[string]bool{}
		for name := range old {
			if class, listed := k.list.Classes[name]; listed && inputs[class.File] == k.inputs[class.File] {
				kept[name] = true
			}
		}
		return kept
	}
	k.vetted, k.faulty = stillTrue(k.vetted), stillTrue(k.faulty)
	k.parked, k.inputs = k.list.version, inputs
}

// try starts one process, and reports whether another would get further.
func (k *Keeper) try(ctx context.Context, launcher fork.Launcher, setup task.Setup, safe map[string]event.PackageClass) (again bool, err error) {
	classes := maps.Clone(safe)
	maps.DeleteFunc(classes, func(name string, _ event.PackageClass) bool { return k.faulty[name] })
	setup.Record = nil
	var said *answer
	stays, err := launcher.StandBy(ctx, fork.Process{
		Spec: launcher.Spec(setup), Vendor: setup.Vendor, Timeout: setup.Timeout,
		Request: request{Header: launcher.Header(kind, setup), Classes: classes, Vetted: slices.Collect(maps.Keys(k.vetted))},
		Receive: func(e event.Event) bool {
			if e, ok := e.(event.Answer); ok {
				_ = json.Unmarshal(e.Value, &said)
			}
			return false
		},
	}, k.list.Key, k.inputs)
	if err != nil || said == nil {
		launcher.Worker.DropStandby()
		return false, ctx.Err()
	}

	for _, name := range said.Unfit {
		delete(classes, name)
	}
	for name := range classes {
		k.vetted[name] = true
	}
	for _, name := range said.Faulty {
		k.faulty[name] = true
	}
	k.declared = spelling.Declared(maps.Keys(classes))
	return !stays && len(said.Faulty) > 0, nil
}
