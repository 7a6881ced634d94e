package workspace

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"probe/internal/project/git"
)

var errNotListed = errors.New("git has not listed the project's files")

// trackedFiles is nil where git cannot tell. Once git has listed them, it is asked again only when its index changes.
func (w *Workspace) trackedFiles() map[string]bool {
	repository, found := git.RepositoryOf(w.Project.Root)
	if !found {
		return nil
	}
	files, _ := w.reader.tracked.Load(filepath.Join(repository.Dir, "index"), func() (map[string]bool, error) {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		if files := git.Tracked(ctx, w.Project.Root, w.Env); files != nil {
			return files, nil
		}
		return nil, errNotListed
	})
	return files
}
