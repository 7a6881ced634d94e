// Package fingerprint identifies a checkout by its content: the bytes and mode of every file that is not ignored, as it is on disk.
//
// So adding and committing change nothing, and undoing an edit brings the earlier fingerprint back.
package fingerprint

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/project/git"
	"probe/internal/project/ignore"
	"probe/internal/project/tree"
)

// State is a checkout at one moment.
type State struct {
	Tree tree.Hash
	// Commit is empty without git.
	Commit string
	// Unread means that the project has a .git which git would not read, so that it was taken as a plain folder.
	Unread bool
}

// Taker remembers hashes between calls. It is safe for concurrent use.
type Taker struct {
	project project.Project
	scanner *tree.Scanner
}

// NewTaker returns one that remembers nothing yet.
func NewTaker(p project.Project) *Taker { return &Taker{p, tree.NewScanner(p.Root)} }

// Take covers the whole repository that the project lies in, or without git the project by its .gitignore files.
func (t *Taker) Take(ctx context.Context, env environ.Env) (state State, err error) {
	digest := tree.NewDigest()
	if worktree, inGit := git.WorktreeOf(ctx, t.project.Root, env); inGit {
		state.Commit, err = worktree.Head(), t.addWorktree(ctx, digest, worktree, "", env)
	} else {
		_, absent := os.Lstat(t.project.Path(".git"))
		state.Unread, err = absent == nil, t.addFolder(digest, env)
	}
	// A git that was cancelled looks like none.
	if ctx.Err() != nil {
		return State{}, context.Cause(ctx)
	}
	state.Tree = digest.Sum()
	return state, err
}

// IsCommitted reports whether git has all of the checkout.
func (t *Taker) IsCommitted(ctx context.Context, env environ.Env) bool {
	worktree, inGit := git.WorktreeOf(ctx, t.project.Root, env)
	return inGit && worktree.IsClean()
}

func (t *Taker) addWorktree(ctx context.Context, digest tree.Digest, worktree git.Worktree, prefix string, env environ.Env) error {
	files, err := worktree.Files()
	if err != nil {
		return fault.New("git", "git cannot list the files of %s: %v. Repair the repository.", worktree.Top, err)
	}
	for _, file := range files {
		path := filepath.Join(worktree.Top, file)
		if !t.add(digest, prefix+file, path).IsDir() {
			continue
		}
		// A submodule that is not checked out belongs to the repository around it.
		if inner, inGit := git.WorktreeOf(ctx, path, env); inGit && inner.Top == path {
			if err := t.addWorktree(ctx, digest, inner, prefix+file+"/", env); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *Taker) addFolder(digest tree.Digest, env environ.Env) error {
	snapshot, err := t.scanner.Scan(t.project.Generated(env))
	if err != nil {
		return err
	}
	ignored := ignore.Load(t.project.Root, snapshot)
	// Files lacks the links to folders and to nothing.
	files := slices.Clone(snapshot.Links)
	for _, file := range snapshot.Files {
		files = append(files, file.Path)
	}
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		if !ignored.Match(file) && file != ".phpunit.result.cache" {
			t.add(digest, file, t.project.Path(file))
		}
	}
	return nil
}

// add leaves out a file that is missing, so that committing its removal changes nothing.
func (t *Taker) add(digest tree.Digest, name, path string) fs.FileMode {
	info, err := os.Lstat(path)
	switch {
	case err != nil || project.Under(path, t.project.Home):
		return 0
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(path)
		digest.Add(name, "link", target)
	case info.Mode().IsRegular():
		content := string(t.scanner.Hash(path))
		if content == "" {
			content = fmt.Sprint("unreadable", tree.Stat(path))
		}
		digest.Add(name, fmt.Sprint(info.Mode()&0o100 != 0), content)
	}
	return info.Mode()
}
