package graph

import (
	"path"
	"strings"

	"probe/graph/internal/facts"
)

// viewName returns the dotted name of the view at path, and whether it is one
// of the application's own rather than a module's.
func viewName(file string) (name string, own bool) {
	name, own = strings.CutPrefix(file, "resources/views/")
	if i := strings.Index("/"+strings.ToLower(file), "/views/"); !own && i >= 0 && i+len("views/") <= len(file) {
		name = file[i+len("views/"):]
	} else if !own {
		name = path.Base(file)
	}
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(name, ".php"), ".blade"), "/", "."), own
}

func appendViewKeys(keys []facts.Key, file string) []facts.Key {
	name, own := viewName(file)
	spaces := []string{""}
	if !own {
		spaces = append(spaces, "::")
	}
	for _, space := range spaces {
		keys = append(keys, facts.KeyOf(facts.Word, space+name))
		keys = facts.AppendPrefixes(keys, facts.Prefix, space+name, '.')
		if tag, ok := strings.CutPrefix(name, "components."); ok {
			keys = appendTagKeys(keys, space+tag, '.')
		}
	}
	return append(keys, facts.AnyView)
}

// appendTagKeys adds the tags of a component: card/index and card/card also
// answer to <x-card>.
func appendTagKeys(keys []facts.Key, tag string, separator byte) []facts.Key {
	keys = append(keys, facts.ComponentKey(tag))
	if i := strings.LastIndexByte(tag, separator); i > 0 {
		if folder, last := tag[:i], tag[i+1:]; strings.EqualFold(last, "index") || strings.HasSuffix(folder, last) {
			keys = append(keys, facts.ComponentKey(folder))
		}
	}
	return keys
}
