package git

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"probe/internal/base/environ"
)

// Tracked lists the files under root that git tracks, relative to root. It is nil where git does not keep the project.
func Tracked(ctx context.Context, root string, env environ.Env) map[string]bool {
	tracked, _ := ListTracked(ctx, root, env)
	return tracked
}

// ListTracked is Tracked for a caller that must know whether git has failed.
func ListTracked(ctx context.Context, root string, env environ.Env) (map[string]bool, error) {
	listed, err := gitIn(ctx, root, env).run("ls-files", "-z", "--recurse-submodules")
	tracked := map[string]bool{}
	for _, file := range names(listed) {
		tracked[file] = true
	}
	if err != nil || !tracked["composer.json"] {
		return nil, err
	}
	return tracked, nil
}

// Branch names the branch that is checked out in root, or is empty if there is none.
func Branch(ctx context.Context, root string, env environ.Env) string {
	name, _ := gitIn(ctx, root, env).run("symbolic-ref", "--quiet", "--short", "HEAD")
	return strings.TrimSpace(name)
}

// Committed has the text in HEAD of those of the files that are there. It is empty without git.
func Committed(ctx context.Context, root string, env environ.Env, files []string) map[string][]byte {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return strings.Contains(file, "\n") })
	var asked strings.Builder
	for _, file := range files {
		asked.WriteString("HEAD:./" + file + "\n")
	}
	rest, _ := gitIn(ctx, root, env).feed(strings.NewReader(asked.String()), "cat-file", "--batch=%(objectsize)")
	texts := map[string][]byte{}
	for _, file := range files {
		var header string
		header, rest, _ = strings.Cut(rest, "\n")
		if size, missing := strconv.Atoi(header); missing == nil && size < len(rest) {
			texts[file], rest = []byte(rest[:size]), rest[size+1:]
		}
	}
	return texts
}
