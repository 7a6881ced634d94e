package check

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"probe/graph"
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
		if source, err := os.ReadFile(call.Project.Path(file)); err == nil {
			facts[file] = graph.Scan(file, source)
		}
	}
	for file, source := range committed(ctx, call, changed) {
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

// committed has the text in HEAD of those PHP files that are there. It is empty without git.
func committed(ctx context.Context, call *tool.Call, files []string) map[string][]byte {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !graph.Wants(file) || strings.Contains(file, "\n") })
	var names strings.Builder
	for _, file := range files {
		names.WriteString("HEAD:./" + file + "\n")
	}
	git := exec.CommandContext(ctx, call.Env.LookPath("git", call.Project.Root), "cat-file", "--batch=%(objectsize)")
	git.Dir, git.Env, git.Stdin = call.Project.Root, call.Env, strings.NewReader(names.String())
	rest, _ := git.Output()
	sources := map[string][]byte{}
	for _, file := range files {
		var header []byte
		var size int
		header, rest, _ = bytes.Cut(rest, []byte("\n"))
		if _, missing := fmt.Sscan(string(header), &size); missing == nil && size < len(rest) {
			sources[file], rest = rest[:size:size], rest[size+1:]
		}
	}
	return sources
}
