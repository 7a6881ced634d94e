package worker

import (
	"maps"
	"slices"
	"time"

	"probe/internal/project/tree"
)

// scripts has the signature that each script in the shared cache had when it was compiled.
type scripts map[string]tree.Signature

// note records scripts that a job cached. One that was written around the job's start or later
// may have been compiled from other bytes, so it gets a signature that nothing matches. So does one that has gone.
func (s scripts) note(paths []string, began time.Time) {
	for _, path := range paths {
		// A script of an earlier call is as old as its signature here, whenever a job first loads it.
		if _, known := s[path]; known {
			continue
		}
		signature := tree.Stat(path)
		if signature == (tree.Signature{}) || !signature.Predates(began) {
			signature = tree.Signature{Size: -1}
		}
		s[path] = signature
	}
}

// takeChanged removes and returns the scripts whose files have changed.
func (s scripts) takeChanged() []string {
	var changed []string
	paths := slices.AppendSeq(make([]string, 0, len(s)), maps.Keys(s))
	for i, signature := range tree.StatAll(paths) {
		if path := paths[i]; s[path] != signature {
			changed = append(changed, path)
			delete(s, path)
		}
	}
	return changed
}

// anyReplaced reports whether one of the paths is cached, and its file has changed since a job began.
// goneCounts says whether to assume that of a file which is no longer there.
func (s scripts) anyReplaced(paths []string, began time.Time, goneCounts func(path string) bool) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		_, cached := s[path]
		now := tree.Stat(path)
		if now == (tree.Signature{}) {
			return cached && goneCounts(path)
		}
		return cached && now.Ctime >= began.UnixNano()
	})
}
