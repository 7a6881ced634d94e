package recording

import (
	"path"

	"probe/internal/record/input"
	"probe/internal/suite/workspace"
)

// baseline is the project as a recording run found it.
type baseline struct {
	// files has, for each wide key, the files behind it.
	files map[input.Key][]string
	// content has the value of each of them that is not disposable: the team's own files.
	content map[string]string
	// leftovers has the paths that were as tests had left them.
	leftovers map[string]bool
	// had has every file of the project that was there, and its folders.
	had map[string]bool
}

func takeBaseline(ws *workspace.Workspace, values *input.Values, leftovers map[string]string) baseline {
	all := values.FilesBehind(input.Tree.Key())
	b := baseline{
		files:   map[input.Key][]string{input.Tree.Key(): all, input.Names.Key(): all, input.Assets.Key(): values.FilesBehind(input.Assets.Key())},
		content: map[string]string{}, leftovers: map[string]bool{}, had: map[string]bool{},
	}
	for entry := range ws.Config.Commands {
		b.files[input.CommandReads.Of(entry)] = values.FilesBehind(input.CommandReads.Of(entry))
	}
	for _, file := range all {
		for name := file; !b.had[name]; name = path.Dir(name) {
			b.had[name] = true
		}
		if !ws.IsDisposable(file) {
			b.content[file] = values.Value(input.File.Of(file))
		}
	}
	for name := range leftovers {
		b.leftovers[name] = values.IsLeftover(name)
	}
	return b
}

// isTeams reports whether the file is the team's. It stays theirs even if one test removes it and another makes it anew.
func (b baseline) isTeams(name string) bool {
	_, has := b.content[name]
	return has
}
