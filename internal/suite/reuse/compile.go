package reuse

import (
	"maps"
	"slices"

	"probe/internal/project/tree"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/suite/workspace"
)

// keptCompile is the last answer to a compile job. It does not change, since calls share it.
type keptCompile struct {
	key   tree.Hash
	clean map[string]string
}

// compileJobs has PHP compile each edited file across which a record could be reused, unless an earlier call did so for the same code.
// bootsHold means that no boot has to be repeated, which alone shows that PHP is still the same.
func (r *Records) compileJobs(src Sources, bootsHold bool) []dispatch.Work {
	kept := src.KeptBoots
	if !bootsHold {
		kept.compiled.Store(nil)
	}
	edited := map[string]bool{}
	for fact := range r.Cache.AllFacts() {
		if r.Values.MustCompile(fact.Key, fact.Value) {
			edited[fact.Key.Name] = true
		}
	}
	if len(edited) == 0 {
		return nil
	}
	files := slices.Sorted(maps.Keys(edited))
	key := tree.Sum(append([]string{string(r.ws.Snapshot.Code), string(r.ws.Packages)}, files...)...)
	if last := kept.compiled.Load(); last != nil && last.key == key {
		r.Values.AdoptCompiled(last.clean)
		return nil
	}
	job := task.Compile{Setup: r.ws.Setup(workspace.Job{Filtering: workspace.NoFilters}), Files: files}
	return []dispatch.Work{dispatch.Inquiry(src.Dispatcher, dispatch.Work{Kind: task.KindCompile, Payload: job}, func(answer task.Compiled) error {
		r.Values.AdoptCompiled(answer.Clean)
		kept.compiled.Store(&keptCompile{key, answer.Clean})
		return nil
	})}
}
