package project

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"probe/internal/project/config"
	"probe/internal/project/git"
	"probe/internal/project/place"
	"probe/internal/project/tree"
)

// Shared is the state that a project has in common with its other git worktrees. It only ever spares work,
// so no failure to read or write it is an error.
type Shared struct {
	// Main is the project in the main worktree, whose own state may be from before there was another. It is nil
	// in that worktree itself, and if there is none.
	Main *Project

	project Project
	// folder lies in the git folder of all worktrees, and outlasts each. ownFolder goes with this worktree.
	folder, ownFolder string
}

// Shared reports whether the project shares state. It does from when its repository first has a second worktree, unless the
// settings say no, PROBE_HOME names the place for all state, or the repository is another user's. It creates nothing.
func (p Project) Shared(settings config.Config) (Shared, bool) {
	if !settings.Worktrees || !p.hasDefaultHome() {
		return Shared{}, false
	}
	repository, found := git.RepositoryOf(p.Root)
	if !found || !isOwn(repository.Common) {
		return Shared{}, false
	}
	// One repository may hold several projects.
	inside := strings.TrimPrefix(p.Root, repository.Top)
	name := filepath.Join("probe", string(tree.Sum(inside))[:16])
	shared := Shared{project: p, folder: filepath.Join(repository.Common, name), ownFolder: filepath.Join(repository.Dir, name)}
	if repository.Dir == repository.Common {
		return shared, isOwn(shared.folder) || len(repository.LinkedTops()) > 0
	}
	if top := repository.MainTop(); top != "" {
		main, err := place.At(top+inside, nil)
		if err == nil && isOwn(main.Home) {
			shared.Main = (*Project)(&main)
		}
	}
	return shared, true
}

// AnalysesDir holds what PHP has worked out from packages' scripts. That goes by their content alone, so it
// serves all the user's checkouts, unless PROBE_HOME names the place for all state.
func (p Project) AnalysesDir() string {
	if p.hasDefaultHome() {
		return filepath.Join(place.UserDir(), "analyses")
	}
	return filepath.Join(p.PreparedDir(), "analyses")
}

func isOwn(path string) bool {
	var stat syscall.Stat_t
	return syscall.Stat(path, &stat) == nil && int(stat.Uid) == os.Getuid()
}

// File names a file that all the worktrees read and write. Its folder may not exist yet.
func (s Shared) File(name string) string { return filepath.Join(s.folder, name) }

// IsWritable is false where the git folder is read-only, as in some agents' sandboxes.
func (s Shared) IsWritable() bool {
	const writable = 2
	return os.MkdirAll(s.folder, 0o700) == nil && syscall.Access(s.folder, writable) == nil
}

// Restarted is when this checkout's state was last deleted and begun anew, or zero. Whoever deletes it wants the tests to run.
// The first call leaves a mark in the worktree's git folder, and state that is younger than the mark has replaced another.
func (s Shared) Restarted() time.Time {
	mark := filepath.Join(s.ownFolder, "first-call")
	first, begun := tree.Stat(mark).Mtime, tree.Stat(filepath.Join(s.project.Home, ".gitignore")).Mtime
	if first == 0 && os.MkdirAll(s.ownFolder, 0o700) == nil {
		_ = os.WriteFile(mark, nil, 0o600)
	}
	if first == 0 || begun <= first {
		return time.Time{}
	}
	return time.Unix(0, begun)
}
