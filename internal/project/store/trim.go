package store

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"probe/internal/project/tree"
)

// KeepNewest removes all but that many of the files in a folder whose names match a pattern. They are caches, so a failure is no error.
func KeepNewest(folder, pattern string, keep int) {
	// The folder's own name may look like a pattern.
	paths, _ := fs.Glob(os.DirFS(folder), pattern)
	for i, name := range paths {
		paths[i] = filepath.Join(folder, name)
	}
	if len(paths) <= keep {
		return
	}
	written := make(map[string]int64, len(paths))
	for _, path := range paths {
		written[path] = tree.Stat(path).Mtime
	}
	slices.SortFunc(paths, func(a, b string) int { return cmp.Compare(written[b], written[a]) })
	for _, path := range paths[keep:] {
		_ = os.Remove(path)
	}
}
