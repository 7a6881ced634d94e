package recording

import (
	"encoding/json"
	"slices"

	"probe/internal/project/tree"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor/fork"
	"probe/internal/runner/executor/spelling"
)

// preloaded is what the forks of a fork server inherit from it.
type preloaded struct {
	// shared is the server's own inputs, which are those of each of its forks too.
	shared *task.Shared
	// classes are those that the server has loaded ahead.
	classes spelling.Classes
	// seesLines means that a script which the server loaded, such as a file of helpers, may learn the line on which other code stands.
	seesLines bool
}

// acceptServer refuses a fork server whose inputs are not surely known, since its forks must vouch for them.
func (r recorder) acceptServer(server *fork.Transcript, declared spelling.Classes) *fork.Inputs {
	seen := r.executor.reader.Read(server, r.places, r.setup.Vendor)
	if seen.Inputs == nil || seen.Inputs.ChangedDuringRun != "" || seen.Inputs.Booted || seen.Doubted {
		return nil
	}
	facts, err := json.Marshal(seen.Inputs.Facts)
	if err != nil {
		return nil
	}
	// The server's own scripts, such as a file of helpers, run in its forks too.
	if slices.ContainsFunc(seen.ClassNames, declared.MayBeMisspeltBy) {
		return nil
	}
	r.executor.preloaded = preloaded{shared: &task.Shared{ID: string(tree.HashBytes(facts)), Facts: facts, ExtraKeys: seen.Inputs.ExtraKeys}, classes: declared, seesLines: seen.SeesLines}
	return &fork.Inputs{Scripts: seen.Scripts}
}
