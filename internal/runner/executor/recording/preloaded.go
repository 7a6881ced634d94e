package recording

import (
	"encoding/json"
	"strings"

	"probe/internal/project/tree"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor/fork"
)

// preloaded is what the forks of a fork server inherit from it.
type preloaded struct {
	// shared is the server's own inputs, which are those of each of its forks too.
	shared *task.Shared
	// spellings has each class that the server has loaded, under its name in lower case.
	spellings map[string]string
	// seesLines means that a script which the server loaded, such as a file of helpers, may learn the line on which other code stands.
	seesLines bool
}

// acceptServer refuses a fork server whose inputs are not surely known, since its forks must vouch for them.
func (r recorder) acceptServer(server *fork.Transcript, classes []string) *fork.Inputs {
	seen := r.executor.reader.Read(server, r.places, r.setup.Vendor)
	if seen.Inputs == nil || seen.Inputs.ChangedDuringRun != "" || seen.Inputs.Booted || seen.Doubted {
		return nil
	}
	facts, err := json.Marshal(seen.Inputs.Facts)
	if err != nil {
		return nil
	}
	spellings := make(map[string]string, len(classes))
	for _, class := range classes {
		spellings[strings.ToLower(class)] = class
	}
	r.executor.preloaded = preloaded{shared: &task.Shared{ID: string(tree.HashBytes(facts)), Facts: facts, ExtraKeys: seen.Inputs.ExtraKeys}, spellings: spellings, seesLines: seen.SeesLines}
	return &fork.Inputs{Scripts: seen.Scripts}
}

// hidesMisspelling reports whether PHP finds one of the names only because its class is preloaded. An autoloader minds its case.
func (p preloaded) hidesMisspelling(namesBySource [][]string) bool {
	for _, names := range namesBySource {
		for _, name := range names {
			if right, loaded := p.spellings[strings.ToLower(name)]; loaded && right != name {
				return true
			}
		}
	}
	return false
}
