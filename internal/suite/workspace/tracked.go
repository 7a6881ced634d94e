package workspace

import (
	"context"
	"path/filepath"
	"time"

	"probe/internal/project/git"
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
