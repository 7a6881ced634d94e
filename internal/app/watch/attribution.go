package watch

import (
	"path"
	"slices"
)

// allowance is how many rounds in a row a file's changes may cancel, and how many they may cause in all.
type allowance struct{ cancels, rounds int }

// attribution tells a person's edits from the tests' own writes. The system does not say who wrote a file,
// but a change between rounds is never the tests', and their writes come back in every round. So a
// change during a round earns another, until the same file has earned too many in a row.
type attribution struct {
	// old has the files that were there at the start, and saved those that a person has saved since.
	old, saved map[string]bool
	// folders has those that hold any such file.
	folders map[string]bool
	// strikes counts, for each blameKey, the rounds in which it changed since the watch was last at rest.
	strikes map[string]int
	// outputs has the keys that are taken for the tests' own.
	outputs map[string]bool
}

func newAttribution(start snapshot) *attribution {
	a := &attribution{old: map[string]bool{}, saved: map[string]bool{}, folders: map[string]bool{".": true}, strikes: map[string]int{}, outputs: map[string]bool{}}
	for file := range start {
		a.old[file] = true
		a.addFolders(file)
	}
	return a
}

func (a *attribution) addFolders(file string) {
	for dir := path.Dir(file); !a.folders[dir]; dir = path.Dir(dir) {
		a.folders[dir] = true
	}
}

// blameKey is what a file's changes count against. Files that appear during rounds go by their
// folder, since tests may name them anew each time.
func (a *attribution) blameKey(file string) (string, allowance) {
	switch {
	case a.saved[file]:
		return file, allowance{cancels: 10, rounds: 12}
	case a.old[file] && isSource(file):
		return file, allowance{cancels: 3, rounds: 5}
	case a.old[file]:
		return file, allowance{rounds: 1}
	}
	dir := path.Dir(file)
	for !a.folders[dir] {
		dir = path.Dir(dir)
	}
	if isSource(file) {
		return dir + "/*.php", allowance{rounds: 2}
	}
	return dir + "/*", allowance{rounds: 1}
}

// outdating picks the changes for which a running round is cancelled.
func (a *attribution) outdating(changed []string) []string {
	return slices.DeleteFunc(changed, func(file string) bool {
		key, allowed := a.blameKey(file)
		return a.outputs[key] || a.strikes[key] >= allowed.cancels
	})
}

// roundEnded sorts the changes during a round into those that earn another and those that do not.
func (a *attribution) roundEnded(changed []string) (again, ignored []string) {
	struck := map[string]bool{}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(changed))) {
		key, allowed := a.blameKey(file)
		if !struck[key] {
			struck[key] = true
			a.strikes[key]++
		}
		if a.outputs[key] || a.strikes[key] > allowed.rounds {
			a.outputs[key], ignored = true, append(ignored, file)
		} else {
			again = append(again, file)
		}
	}
	if len(again) == 0 {
		clear(a.strikes)
	}
	return again, ignored
}

// savedBetweenRounds notes a person's edits. Deleting or resetting a test's output does not make it theirs.
func (a *attribution) savedBetweenRounds(changed []string, now snapshot) {
	for _, file := range changed {
		key, _ := a.blameKey(file)
		if _, exists := now[file]; exists && (isSource(file) || !a.outputs[key]) {
			a.saved[file] = true
			a.addFolders(file)
			delete(a.outputs, file)
		}
	}
}
