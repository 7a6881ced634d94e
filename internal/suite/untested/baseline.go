package untested

import (
	"slices"
	"strings"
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
	// Methods has, for each file, the fingerprints of its methods, joined by spaces. An earlier release stored none.
	Methods map[string]string `json:"methods,omitempty"`
	// Untested are those that it found untested or broken.
	Untested []string `json:"untested,omitempty"`
}

// Edits is how the project's PHP differs from the baseline.
type Edits struct {
	// Changed are the files that are new or edited.
	Changed []string
	// WasUntested are those that were untested or broken then. They count as changed until a test uses them.
	WasUntested []string
	// Methods has the bodies that are new or edited, or that no test ran then.
	Methods []input.Key
}

// editsAfter starts with what an earlier call found untested.
func editsAfter(untested []string) *Edits {
	edits := &Edits{}
	for _, entry := range untested {
		if key, isMethod := methodNamed(entry); isMethod {
			edits.Methods = append(edits.Methods, key)
		} else {
			edits.WasUntested = append(edits.WasUntested, entry)
		}
	}
	return edits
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
		return editsAfter(known.untested)
	}
	old, _ := document(p).Read()
	edits := editsAfter(old.Untested)
	for _, file := range snapshot.Files {
		if len(old.Files) == 0 || !file.IsPHP() || old.Files[file.Path] == input.Short(file.Hash) {
			continue
		}
		edits.Changed = append(edits.Changed, file.Path)
		for _, method := range methodsIn(p, file.Path) {
			if old.Methods != nil && !strings.Contains(old.Methods[file.Path], method.fingerprint) {
				edits.Methods = append(edits.Methods, method.key)
			}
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
	old, _ := document(p).Read()
	now := sources{Files: map[string]string{}, Methods: map[string]string{}, Untested: untested}
	for _, file := range snapshot.Files {
		if !file.IsPHP() {
			continue
		}
		now.Files[file.Path] = input.Short(file.Hash)
		fingerprints := old.Methods[file.Path]
		if old.Methods == nil || old.Files[file.Path] != now.Files[file.Path] {
			fingerprints = fingerprintsOf(methodsIn(p, file.Path))
		}
		if fingerprints != "" {
			now.Methods[file.Path] = fingerprints
		}
	}
	b.stored.Store(&storedBaseline{snapshot.Code, untested})
	return document(p).Write(now)
}
