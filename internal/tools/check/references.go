package check

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"
	"unicode"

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
	// sources has the text of each file, by its folder.
	sources map[string]map[string][]byte
}

// ReferencesTo also reads the changed files as git's HEAD has them, since a name that is gone breaks those that still use it.
func ReferencesTo(ctx context.Context, call *tool.Call, files, changed []string) References {
	facts, sources := map[string]*graph.Facts{}, map[string]map[string][]byte{}
	for _, file := range files {
		if !graph.Wants(file) {
			continue
		}
		if source, err := bounded.Generated.ReadFile(call.Project.Path(file)); err == nil {
			facts[file] = graph.Scan(file, source)
			if sources[path.Dir(file)] == nil {
				sources[path.Dir(file)] = map[string][]byte{}
			}
			sources[path.Dir(file)][file] = source
		}
	}
	scanned := slices.DeleteFunc(slices.Clone(changed), func(file string) bool { return !graph.Wants(file) })
	for file, source := range git.Committed(ctx, call.Project.Root, call.Env, scanned) {
		facts[formerly+file] = graph.Scan(file, source)
	}
	return References{graph.New(graph.Project{Files: facts}), max(1, call.Config.Depth), sources}
}

// Referrers lists, sorted, the changed files and those that refer to them within selective.depth hops.
func (r References) Referrers(changed ...string) []string {
	both := slices.Clone(changed)
	for _, file := range changed {
		both = append(both, formerly+file)
	}
	return slices.DeleteFunc(r.graph.Referrers(both, r.depth), func(file string) bool { return strings.HasPrefix(file, formerly) })
}

// ReferrersByType is Referrers for a tool that reads types in doc comments. Those can name a class of their own namespace
// without an import, which the graph does not see.
func (r References) ReferrersByType(changed ...string) []string {
	found, searched := r.Referrers(changed...), map[string]bool{}
	for {
		var more []string
		for _, file := range found {
			if searched[file] {
				continue
			}
			searched[file] = true
			for sibling, source := range r.sources[path.Dir(file)] {
				if _, isFound := slices.BinarySearch(found, sibling); !isFound && documents(source, strings.TrimSuffix(path.Base(file), ".php")) {
					more = append(more, sibling)
				}
			}
		}
		if len(more) == 0 {
			return found
		}
		found = slices.Compact(slices.Sorted(slices.Values(append(found, r.Referrers(more...)...))))
	}
}

// documents reports whether a doc comment in the source has the name as a word.
func documents(source []byte, name string) bool {
	if !bytes.Contains(source, []byte(name)) {
		return false
	}
	endsWord := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for _, rest := range bytes.Split(source, []byte("/**"))[1:] {
		comment, _, _ := bytes.Cut(rest, []byte("*/"))
		if slices.Contains(strings.FieldsFunc(string(comment), endsWord), name) {
			return true
		}
	}
	return false
}
