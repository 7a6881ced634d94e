package untested

import (
	"slices"
	"sync/atomic"

	"probe/internal/project"
	"probe/internal/project/store"
	"probe/internal/project/tree"
	"probe/internal/record/input"
)

const version = 1

// sources is the project's PHP as the last finished call with no flags found it.
type sources struct {
	Files map[string]string `json:"files"`
	// Untested are those that it found untested or broken.
	Untested []string `json:"untested,omitempty"`
}

// Edits is how the project's PHP differs from the baseline.
type Edits struct {
	// Changed are the files that are new or edited.
	Changed []string
	// WasUntested are those that were untested or broken then. They count as changed until a test uses them.
	WasUntested []string
}

// Baseline is what a call with no flags counts its changes from. The zero value is ready, and safe for concurrent use.
type Baseline struct {
	// stored spares a call in which nothing has changed from reading the file.
	stored atomic.Pointer[storedBaseline]
}

type storedBaseline struct {
	code     tree.Hash
	untested []string
}

func document(p project.Project) store.Document[sources] {
	return store.Document[sources]{Path: p.CacheFile("sources.json"), Version: version}
}

// Edits compares a snapshot with the baseline. Without one, nothing counts as changed.
func (b *Baseline) Edits(p project.Project, snapshot *tree.Snapshot) *Edits {
	if known := b.stored.Load(); known != nil && known.code == snapshot.Code {
		return &Edits{WasUntested: known.untested}
	}
	old, _ := document(p).Read()
	edits := &Edits{WasUntested: old.Untested}
	for _, file := range snapshot.Files {
		if len(old.Files) > 0 && file.IsPHP() && old.Files[file.Path] != input.Short(file.Hash) {
			edits.Changed = append(edits.Changed, file.Path)
		}
	}
	return edits
}

// Advance makes the snapshot the baseline, with these files still untested or broken.
func (b *Baseline) Advance(p project.Project, snapshot *tree.Snapshot, untested []string) error {
	untested = slices.Compact(slices.Sorted(slices.Values(untested)))
	if known := b.stored.Load(); known != nil && known.code == snapshot.Code && slices.Equal(known.untested, untested) {
		return nil
	}
	now := sources{Files: map[string]string{}, Untested: untested}
	for _, file := range snapshot.Files {
		if file.IsPHP() {
			now.Files[file.Path] = input.Short(file.Hash)
		}
	}
	b.stored.Store(&storedBaseline{snapshot.Code, untested})
	return document(p).Write(now)
}
