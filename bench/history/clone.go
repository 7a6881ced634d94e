package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"probe/bench/internal/harness"
)

// A history is consecutive commits of an app.
type history struct {
	root string
	// start is the commit before them, at which Probe records.
	start   commit
	commits []commit
}

type commit struct{ id, subject string }

// readHistory takes the last commits along first parents, which are the states that the branch has been in.
func readHistory(ctx context.Context, root string, count int) (history, error) {
	// The copy of a linked worktree would check out in the original's repository.
	if info, err := os.Lstat(filepath.Join(root, ".git")); err != nil || !info.IsDir() {
		return history{}, fmt.Errorf("%s is not the root of a clone with a .git folder of its own", root)
	}
	log, err := git(ctx, root, "log", "--first-parent", "--reverse", fmt.Sprintf("--max-count=%d", count+1), "--format=%H %s")
	if err != nil {
		return history{}, err
	}
	var commits []commit
	for line := range strings.Lines(log) {
		id, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		commits = append(commits, commit{id, subject})
	}
	if len(commits) <= count {
		return history{}, fmt.Errorf("%s has %d commits, and -commits=%d needs one more than that to start from", root, len(commits), count)
	}
	return history{root, commits[0], commits[1:]}, nil
}

// git stays in the folder and runs no hook, whatever the clone's own configuration says.
func git(ctx context.Context, root string, args ...string) (string, error) {
	output, err := harness.Git(ctx, root, slices.Concat([]string{"--git-dir=.git", "--work-tree=.", "-c", "core.hooksPath=" + os.DevNull}, args)...)
	return string(output), err
}

// A clone is a copy of the app that moves through its history.
type clone struct {
	original, root string
	// install is the shell command that installs packages, or empty.
	install string
}

// checkOut reports whether the commit changes the locked packages, and has to do with the old ones.
func (c clone) checkOut(ctx context.Context, to commit) (oldPackages bool, err error) {
	changed, err := git(ctx, c.root, "diff", "--name-only", "HEAD", to.id, "--", "composer.lock")
	if err != nil {
		return false, err
	}
	if _, err := git(ctx, c.root, "checkout", "--quiet", "--force", "--detach", to.id); err != nil {
		return false, err
	}
	if err := c.restoreIgnored(ctx); err != nil {
		return false, err
	}
	if err := harness.Detach(c.original, c.root); err != nil || changed == "" {
		return false, err
	}
	installed, err := c.installPackages(ctx)
	return !installed, err
}

// installPackages leaves vendor as it was if the command fails.
func (c clone) installPackages(ctx context.Context) (installed bool, err error) {
	if c.install == "" {
		return false, nil
	}
	vendor, old := filepath.Join(c.root, "vendor"), c.root+"-vendor"
	if _, err := harness.Run(ctx, c.root, harness.Environ(), "cp", "-RPp", vendor, old); err != nil {
		return false, err
	}
	if _, err := harness.Run(ctx, c.root, harness.Environ(), "sh", "-c", c.install); err == nil {
		return true, os.RemoveAll(old)
	}
	return false, errors.Join(ctx.Err(), os.RemoveAll(vendor), os.Rename(old, vendor))
}
