package watch

import (
	"path"
	"slices"
)

// patience is how many rounds in a row a file's changes may cancel, and how many they may cause in all.
type patience struct{ cancels, rounds int }

// blame tells a person's edits from the tests' own writes. The system does not say who wrote a file,
// but a change between rounds is never the tests', and their writes come back in every round. So a
// change during a round earns another, until the same file has earned too many in a row.
type blame struct {
	// old has the files that were there at the start, and saved those that a person has saved since.
	old, saved map[string]bool
	// folders has those that hold any such file.
	folders map[string]bool
	// strikes counts, for each suspect, the rounds in which it changed since the watch was last at rest.
	strikes map[string]int
	// outputs has the suspects that are taken for the tests' own.
	outputs map[string]bool
}

func newBlame(start snapshot) *blame {
	b := &blame{old: map[string]bool{}, saved: map[string]bool{}, folders: map[string]bool{".": true}, strikes: map[string]int{}, outputs: map[string]bool{}}
	for file := range start {
		b.old[file] = true
		b.addFolders(file)
	}
	return b
}

func (b *blame) addFolders(file string) {
	for dir := path.Dir(file); !b.folders[dir]; dir = path.Dir(dir) {
		b.folders[dir] = true
	}
}

// suspect is what a file's changes count against. Files that appear during rounds go by their
// folder, since tests may name them anew each time.
func (b *blame) suspect(file string) (string, patience) {
	switch {
	case b.saved[file]:
		return file, patience{cancels: 10, rounds: 12}
	case b.old[file] && isSource(file):
		return file, patience{cancels: 3, rounds: 5}
	case b.old[file]:
		return file, patience{rounds: 1}
	}
	dir := path.Dir(file)
	for !b.folders[dir] {
		dir = path.Dir(dir)
	}
	if isSource(file) {
		return dir + "/*.php", patience{rounds: 2}
	}
	return dir + "/*", patience{rounds: 1}
}

// outdating picks the changes for which a running round is cancelled.
func (b *blame) outdating(changed []string) []string {
	return slices.DeleteFunc(changed, func(file string) bool {
		suspect, allowed := b.suspect(file)
		return b.outputs[suspect] || b.strikes[suspect] >= allowed.cancels
	})
}

// roundEnded sorts the changes during a round into those that earn another and those that do not.
func (b *blame) roundEnded(changed []string) (again, ignored []string) {
	struck := map[string]bool{}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(changed))) {
		suspect, allowed := b.suspect(file)
		if !struck[suspect] {
			struck[suspect] = true
			b.strikes[suspect]++
		}
		if b.outputs[suspect] || b.strikes[suspect] > allowed.rounds {
			b.outputs[suspect], ignored = true, append(ignored, file)
		} else {
			again = append(again, file)
		}
	}
	if len(again) == 0 {
		clear(b.strikes)
	}
	return again, ignored
}

// savedBetweenRounds notes a person's edits. Deleting or resetting a test's output does not make it theirs.
func (b *blame) savedBetweenRounds(changed []string, now snapshot) {
	for _, file := range changed {
		suspect, _ := b.suspect(file)
		if _, exists := now[file]; exists && (isSource(file) || !b.outputs[suspect]) {
			b.saved[file] = true
			b.addFolders(file)
			delete(b.outputs, file)
		}
	}
}
