// Package fingerprint identifies a checkout by its content: the bytes and mode of every file that is not ignored, as it is on disk.
//
// So adding and committing change nothing, and undoing an edit brings the earlier fingerprint back.
package fingerprint

import (
	"context"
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
	// Tree is the sum of its tree.Manifest.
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
	var manifest tree.Manifest
	if worktree, inGit := git.WorktreeOf(ctx, t.project.Root, env); inGit {
		state.Commit = worktree.Head()
		manifest, err = t.readWorktree(ctx, worktree, "", env)
	} else {
		_, absent := os.Lstat(t.project.Path(".git"))
		state.Unread = absent == nil
		manifest, err = t.readFolder(env)
	}
	// A git that was cancelled looks like none.
	if ctx.Err() != nil {
		return State{}, context.Cause(ctx)
	}
	state.Tree = manifest.Sum()
	return state, err
}

// IsCommitted reports whether git has all of the checkout.
func (t *Taker) IsCommitted(ctx context.Context, env environ.Env) bool {
	worktree, inGit := git.WorktreeOf(ctx, t.project.Root, env)
	return inGit && worktree.IsClean()
}

// readWorktree has the files that git does not ignore, and those of submodules.
func (t *Taker) readWorktree(ctx context.Context, worktree git.Worktree, prefix string, env environ.Env) (tree.Manifest, error) {
	names, err := worktree.Files()
	if err != nil {
		return nil, fault.New(fault.Git, "git cannot list the files of %s: %v. Repair the repository.", worktree.Top, err)
	}
	manifest := make(tree.Manifest, 0, len(names))
	for _, name := range names {
		path := filepath.Join(worktree.Top, name)
		file, counts := t.entry(prefix+name, path)
		if !counts {
			continue
		}
		if !file.Mode.IsDir() {
			manifest = append(manifest, file)
			continue
		}
		// A submodule that is not checked out belongs to the repository around it.
		if inner, inGit := git.WorktreeOf(ctx, path, env); inGit && inner.Top == path {
			submodule, err := t.readWorktree(ctx, inner, file.Path+"/", env)
			if err != nil {
				return nil, err
			}
			manifest = append(manifest, submodule...)
		}
	}
	return manifest, nil
}

// readFolder has the files that the project's .gitignore files do not name.
func (t *Taker) readFolder(env environ.Env) (tree.Manifest, error) {
	snapshot, err := t.scanner.Scan(t.project.Generated(env))
	if err != nil {
		return nil, err
	}
	ignored := ignore.Load(t.project.Root, snapshot)
	// Files lacks the links to folders and to nothing.
	names := slices.Clone(snapshot.Links)
	for _, file := range snapshot.Files {
		names = append(names, file.Path)
	}
	slices.Sort(names)
	var manifest tree.Manifest
	for _, name := range slices.Compact(names) {
		if ignored.Match(name) || name == ".phpunit.result.cache" {
			continue
		}
		if file, counts := t.entry(name, t.project.Path(name)); counts {
			manifest = append(manifest, file)
		}
	}
	return manifest, nil
}

// entry leaves out Probe's own state, and a file that is missing, so that committing its removal changes nothing.
func (t *Taker) entry(name, path string) (file tree.File, counts bool) {
	if project.Under(path, t.project.Home) {
		return tree.File{}, false
	}
	return t.scanner.Entry(name, path)
}
