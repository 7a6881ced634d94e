package git

import (
	"os"
	"path/filepath"
	"strings"

	"probe/internal/base/bounded"
	"probe/internal/project/place"
)

// Repository is where git keeps a folder. It is read from git's own files, since every call needs it, and starting git takes too long.
// All its paths are absolute and free of symbolic links.
type Repository struct {
	// Top is the root of the folder's worktree.
	Top string
	// Dir is that worktree's own git folder, and Common the one that all worktrees have. They are the same for the main worktree.
	Dir, Common string
}

// RepositoryOf finds the repository of a folder whose path is free of links. A copy of a linked worktree has none, since git does not know it.
func RepositoryOf(dir string) (Repository, bool) {
	for top := dir; ; top = filepath.Dir(top) {
		entry := filepath.Join(top, ".git")
		if info, err := os.Stat(entry); err == nil {
			return repositoryAt(top, entry, info.IsDir())
		}
		if top == filepath.Dir(top) {
			return Repository{}, false
		}
	}
}

func repositoryAt(top, entry string, isFolder bool) (Repository, bool) {
	dir := pathIn(entry, "gitdir: ")
	if isFolder {
		dir = place.WithoutLinks(entry)
	}
	if _, err := os.Stat(filepath.Join(dir, "HEAD")); dir == "" || err != nil {
		return Repository{}, false
	}
	common := pathIn(filepath.Join(dir, "commondir"), "")
	if common == "" {
		return Repository{Top: top, Dir: dir, Common: dir}, true
	}
	return Repository{Top: top, Dir: dir, Common: common}, topOfLinked(dir) == top
}

// pathIn reads one of git's files that hold a path, which may be relative to the file. It is empty if there is none.
func pathIn(file, prefix string) string {
	text, _ := bounded.Written.ReadFile(file)
	path, found := strings.CutPrefix(strings.TrimRight(string(text), "\r\n"), prefix)
	if !found || path == "" {
		return ""
	}
	return place.WithoutLinks(place.Absolute(path, filepath.Dir(file)))
}

func topOfLinked(dir string) string { return filepath.Dir(pathIn(filepath.Join(dir, "gitdir"), "")) }

// MainTop is the root of the main worktree. It is empty for a bare repository, and for one whose git folder lies elsewhere.
func (r Repository) MainTop() string {
	if filepath.Base(r.Common) != ".git" {
		return ""
	}
	return filepath.Dir(r.Common)
}

// LinkedTops lists the roots of the worktrees that `git worktree add` made. One may be gone from the disk.
func (r Repository) LinkedTops() (tops []string) {
	folder := filepath.Join(r.Common, "worktrees")
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if top := topOfLinked(filepath.Join(folder, entry.Name())); filepath.IsAbs(top) {
			tops = append(tops, top)
		}
	}
	return tops
}

// NestedWorktrees lists the other checkouts of the project in root that lie inside it, as agents make them. The paths are relative to root.
func NestedWorktrees(root string) (nested []string) {
	repository, found := RepositoryOf(root)
	if !found {
		return nil
	}
	for _, top := range repository.LinkedTops() {
		inside, isInside := strings.CutPrefix(top, root+"/")
		if !isInside {
			continue
		}
		// A branch with other content, such as a built site, is part of the project.
		if _, err := os.Stat(filepath.Join(top, strings.TrimPrefix(root, repository.Top), "composer.json")); err == nil {
			nested = append(nested, inside)
		}
	}
	return nested
}
