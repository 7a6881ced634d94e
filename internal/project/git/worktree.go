package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"probe/internal/base/environ"
)

// Worktree is a repository's working tree.
type Worktree struct {
	// Top is its absolute path.
	Top string
	git git
}

// WorktreeOf finds the one that dir lies in. There is none without git, or where git ignores dir.
func WorktreeOf(ctx context.Context, dir string, env environ.Env) (Worktree, bool) {
	// A hook has these set for the folder that it starts in, and for an index that may be temporary.
	env = env.Keep(func(name string) bool {
		return !slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}, name)
	})
	g := gitIn(ctx, dir, env)
	top, err := g.run("rev-parse", "--show-toplevel")
	top = strings.TrimSuffix(top, "\n")
	if err != nil || top != dir && g.ignoresProject() {
		return Worktree{}, false
	}
	g.root = top
	return Worktree{top, g}, true
}

// Files lists, sorted, the paths that are tracked or could be. One may be missing from the disk, or be a repository of its own.
func (w Worktree) Files() ([]string, error) {
	listed, err := w.git.run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
	var files []string
	for _, file := range names(listed) {
		files = append(files, strings.TrimSuffix(file, "/"))
	}
	slices.Sort(files)
	return slices.Compact(files), err
}

// Head is empty before the first commit.
func (w Worktree) Head() string {
	commit, _ := w.git.run("rev-parse", "--verify", "--quiet", "HEAD")
	return strings.TrimSpace(commit)
}

// IsClean reports whether all that is not ignored is committed.
func (w Worktree) IsClean() bool {
	changes, err := w.git.run("status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none")
	return err == nil && changes == "" && !w.hidesAnEdit()
}

// hidesAnEdit looks at the files that git status passes over: those marked assume-unchanged or skip-worktree.
func (w Worktree) hidesAnEdit() bool {
	listed, err := w.git.run("ls-files", "-z", "-v", "--stage")
	for _, entry := range names(listed) {
		head, file, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(head)
		tag, blob := fields[0], fields[2]
		if tag == "H" {
			continue
		}
		// A sparse checkout leaves such files out.
		if info, err := os.Lstat(filepath.Join(w.Top, file)); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if now, err := w.git.run("hash-object", "--", file); err != nil || strings.TrimSpace(now) != blob {
			return true
		}
	}
	return err != nil
}
