package workspace

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	"probe/internal/project/git"
	"probe/internal/project/tree"
)

// trackedFiles is nil where git does not keep the project, and empty if git fails, since any file may then be private.
// Once git has listed them, it is asked again only when its index changes.
func (w *Workspace) trackedFiles() map[string]bool {
	repository, found := git.RepositoryOf(w.Project.Root)
	if !found {
		return nil
	}
	files, err := w.reader.tracked.Load(filepath.Join(repository.Dir, "index"), func() (map[string]bool, error) {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		return git.ListTracked(ctx, w.Project.Root, w.Env)
	})
	if err != nil {
		return map[string]bool{}
	}
	return files
}

// committedText is nil if HEAD lacks the file, or if git fails. Git is asked again for it only when HEAD's reflog changes.
// The index would not do, since `git reset --soft` leaves it alone.
func (w *Workspace) committedText(file string) []byte {
	repository, _ := git.RepositoryOf(w.Project.Root)
	texts := new(sync.Map)
	if reflog := filepath.Join(repository.Dir, "logs", "HEAD"); tree.Stat(reflog) != (tree.Signature{}) {
		texts = w.reader.committed.Get(reflog, func() *sync.Map { return new(sync.Map) })
	}
	if text, known := texts.Load(file); known {
		return text.([]byte)
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	text, found := git.Committed(ctx, w.Project.Root, w.Env, []string{file})[file]
	if found {
		texts.Store(file, text)
	}
	return text
}
