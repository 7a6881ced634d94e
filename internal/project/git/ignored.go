package git

import (
	"context"
	"strings"

	"probe/internal/base/environ"
)

// Ignored has the untracked files and folders that git ignores, by any of its rules. Of a folder that is ignored
// as a whole, it has only the folder.
func Ignored(ctx context.Context, root string, env environ.Env) map[string]bool {
	listed, _ := gitIn(ctx, root, env).run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	ignored := map[string]bool{}
	for _, name := range names(listed) {
		ignored[strings.TrimSuffix(name, "/")] = true
	}
	return ignored
}

// FirstCommit is the oldest commit along first parents, which all clones of a repository share. It is empty
// without git, and in a shallow clone.
func FirstCommit(ctx context.Context, root string, env environ.Env) string {
	g := gitIn(ctx, root, env)
	if shallow, _ := g.run("rev-parse", "--is-shallow-repository"); strings.TrimSpace(shallow) != "false" {
		return ""
	}
	commit, _ := g.run("rev-list", "--first-parent", "--max-parents=0", "HEAD")
	return strings.TrimSpace(commit)
}
