package check

import (
	"context"
	"slices"
	"strings"

	"probe/graph"
	"probe/internal/base/bounded"
	"probe/internal/project/git"
	"probe/internal/tool"
)

// formerly starts the name under which a file's committed text is in the graph. No path of a project has it.
const formerly = "\x00"

// References says which files refer to those of a change.
type References struct {
	graph *graph.Graph
	depth int
}

// ReferencesTo also reads the changed files as git's HEAD has them, since a name that is gone breaks those that still use it.
func ReferencesTo(ctx context.Context, call *tool.Call, files, changed []string) References {
	facts := map[string]*graph.Facts{}
	for _, file := range files {
		if !graph.Wants(file) {
			continue
		}
		if source, err := bounded.Generated.ReadFile(call.Project.Path(file)); err == nil {
			facts[file] = graph.Scan(file, source)
		}
	}
	scanned := slices.DeleteFunc(slices.Clone(changed), func(file string) bool { return !graph.Wants(file) })
	for file, source := range git.Committed(ctx, call.Project.Root, call.Env, scanned) {
		facts[formerly+file] = graph.Scan(file, source)
	}
	return References{graph.New(graph.Project{Files: facts}), max(1, call.Config.Depth)}
}

// Referrers lists, sorted, the changed files and those that refer to them within selective.depth hops.
func (r References) Referrers(changed ...string) []string {
	both := slices.Clone(changed)
	for _, file := range changed {
		both = append(both, formerly+file)
	}
	return slices.DeleteFunc(r.graph.Referrers(both, r.depth), func(file string) bool { return strings.HasPrefix(file, formerly) })
}
