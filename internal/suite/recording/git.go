package recording

import (
	"context"
	"slices"
	"strings"
	"time"

	"probe/internal/project/tree"
	"probe/internal/record/command"
	"probe/internal/record/input"
	"probe/internal/suite/workspace"
)

// gitHistory notices a commit or a checkout during a run. Probe asks git at another moment than a test
// did, and might then get another answer.
type gitHistory struct {
	ctx context.Context
	ws  *workspace.Workspace
	// files has, for each folder in which a test asked git, the files that hold that repository's history.
	files map[string][]string
}

func newGitHistory(ctx context.Context, ws *workspace.Workspace) gitHistory {
	return gitHistory{ctx: ctx, ws: ws, files: map[string][]string{}}
}

// movedSince reports whether one of the keys asks git about a repository that has changed since then.
func (g gitHistory) movedSince(keys []input.Key, then time.Time) bool {
	for _, key := range keys {
		folder, line, _ := strings.Cut(key.Name, "\t")
		if key.Kind != input.Command || !input.ParseCommand(line, g.ws.Project.Root).AsksGit() {
			continue
		}
		if _, known := g.files[folder]; !known {
			g.files[folder] = command.HistoryFiles(g.ctx, g.ws.Project.Path(folder), g.ws.Env)
		}
		if slices.ContainsFunc(g.files[folder], func(file string) bool { return !tree.Stat(file).Predates(then) }) {
			return true
		}
	}
	return false
}
