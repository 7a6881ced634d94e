package check

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/project/git"
	"probe/internal/project/tree"
	"probe/internal/tool"
)

// Files lists the project's own files, sorted. It needs no installed packages.
func Files(call *tool.Call) ([]string, error) {
	snapshot, err := tree.NewScanner(call.Project.Root).Scan(call.Project.Generated(call.Env))
	if err != nil {
		return nil, err
	}
	files := make([]string, len(snapshot.Files))
	for i, file := range snapshot.Files {
		files[i] = file.Path
	}
	return files, nil
}

// Given reads --paths. Each must exist, so that a slip of the finger cannot narrow a report to nothing.
func Given(call *tool.Call, list tool.List) ([]string, error) {
	paths, err := call.Paths(list)
	for _, path := range paths {
		if _, missing := os.Stat(call.Project.Path(path)); err == nil && missing != nil {
			return nil, fault.New(fault.Usage, "--paths: %s does not exist. Give files or folders of the project.", path)
		}
	}
	return paths, err
}

// Uncommitted lists what differs from git's HEAD.
func Uncommitted(ctx context.Context, call *tool.Call) ([]string, error) {
	paths, err := git.Since(ctx, call.Project.Root, "HEAD", call.Env)
	if unanswerable := git.Unanswerable(""); errors.As(err, &unanswerable) {
		return nil, fault.New(fault.Git, "Probe cannot tell what changed, because %s. Name the files in --paths.", unanswerable)
	}
	return paths, err
}

// Within reports whether the file is one of the paths, or lies in one.
func Within(file string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return project.Under(file, path) })
}

// Covers reports whether a pattern, which may also be a plain path, names the file or a folder that holds it.
func Covers(pattern, file string) bool {
	return project.Under(file, pattern) || doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file)
}
