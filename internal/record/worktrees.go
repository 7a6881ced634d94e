package record

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"probe/internal/project"
	"probe/internal/project/store"
	"probe/internal/project/tree"
	"probe/internal/record/input"
)

// maxNewestShared takes the place of maxNewest in the file that all worktrees write to.
const maxNewestShared = 12

// Worktrees gives a call the records of its project's other git worktrees. They are in one file in the git folder.
// What the main worktree recorded while it was the only one is still in its own cache, so that is read too.
type Worktrees struct {
	Shared project.Shared
	// Snapshot is nil in a call that only stores what others ran.
	Snapshot *tree.Snapshot
	// Decoded may outlive the call, and serve the next.
	Decoded *tree.Cache[*Cache]
	Notice  func(string)
}

// Sources lists them for Join.
func (w Worktrees) Sources() []Source {
	common := &commonFile{Worktrees: w, restarted: sync.OnceValue(w.Shared.Restarted)}
	damaged := func(notice string) { w.Notice("The worktrees' shared " + notice) }
	common.file = FileStore{store.Document[Cache]{Path: w.Shared.File(fileName), Version: fileVersion, Damaged: damaged}, w.Decoded}
	if w.Shared.Main == nil {
		return []Source{common}
	}
	main := store.Document[Cache]{Path: w.Shared.Main.CacheFile(fileName), Version: fileVersion, ReadOnly: true}
	return []Source{common, mainCache{common, FileStore{main, w.Decoded}}}
}

// commonFile is the file in the git folder.
type commonFile struct {
	Worktrees
	file      FileStore
	restarted func() time.Time
	// unread means that the file could not be read, so that its revocations are unknown.
	unread bool
}

// Fetch implements Source.
func (s *commonFile) Fetch(own *Cache) *Cache {
	stored, err := s.file.Get()
	if err != nil {
		s.unread = true
		s.Notice(fmt.Sprintf("Other worktrees' records are not used. %v", err))
		return nil
	}
	theirs := s.usablePasses(stored)
	for file := range stored.files {
		theirs.noteRevoked(file, stored.RevokedAt(file))
		if _, exists := s.Snapshot.Lookup(file); exists || own.Has(file) {
			theirs.failures[file] = stored.failures[file]
		}
	}
	return theirs
}

// usablePasses leaves out the test files that this checkout lacks, and what was recorded before its state was deleted.
func (s *commonFile) usablePasses(stored *Cache) *Cache {
	theirs := &Cache{table: stored.table, files: map[string][]Record{}, failures: map[string][]Record{}}
	since := s.restarted().UnixMilli()
	for file, records := range stored.files {
		if _, exists := s.Snapshot.Lookup(file); !exists {
			continue
		}
		passes := slices.DeleteFunc(slices.Clone(records), func(r Record) bool { return !r.Green || r.At < since })
		if len(passes) > 0 {
			theirs.files[file] = passes
		}
	}
	return theirs
}

// Publish implements Source.
func (s *commonFile) Publish(update Update, stored *Cache, whole bool) {
	if s.unread || !s.Shared.IsWritable() {
		return
	}
	err := s.file.document.Update(func(common *Cache) {
		if whole {
			common.sharePasses(update.Drafts)
		}
		common.shareFailures(update.Drafts, stored, s.Snapshot, time.Now())
		if update.Keep != nil {
			common.trim(*update.Keep)
		}
	})
	if err != nil {
		s.Notice(fmt.Sprintf("Other worktrees will not learn of this run. %v", err))
	}
}

func (c *Cache) sharePasses(drafts []*Cache) {
	for _, draft := range drafts {
		for file, r := range draft.newestFor(c, true) {
			c.add(file, r, maxNewestShared)
		}
	}
	c.Wasted = nil
}

// shareFailures takes the time at which each file turned red from the checkout's own cache. That and the snapshot may be nil.
func (c *Cache) shareFailures(drafts []*Cache, own *Cache, snapshot *tree.Snapshot, now time.Time) {
	for _, draft := range drafts {
		for file, r := range draft.newestFor(c, false) {
			r.At = now.UnixMilli()
			since := r.At
			if own != nil && own.Revoked(file) && own.redSince(file) > 0 {
				r.At, since = own.RevokedAt(file), own.redSince(file)
			}
			// A run without the recorder is known only by the code that it had.
			if r.Inputs.IsEmpty() && snapshot != nil {
				r.Inputs = c.Facts(map[input.Key]string{input.Code.Key(): input.Short(snapshot.Code)})
			}
			c.addFailure(file, r, since)
		}
	}
}

// mainCache is the main worktree's own. Only its passes count, since it publishes its failures as the others do.
type mainCache struct {
	common *commonFile
	file   FileStore
}

// Fetch implements Source.
func (s mainCache) Fetch(*Cache) *Cache {
	stored, err := s.file.Get()
	if err != nil || s.common.unread {
		return nil
	}
	return s.common.usablePasses(stored)
}

// Publish implements Source. A checkout never writes to another's state.
func (mainCache) Publish(Update, *Cache, bool) {}
