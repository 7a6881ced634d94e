// Package language reads Laravel's language files without running them, so that a test can depend on single translations.
//
// It accepts only files that spell out their lines, and that PHP is sure to read in the same way. A test depends on any other as a whole.
package language

import (
	"encoding/json"
	"strings"
	"sync"
	"unicode/utf8"
)

// Lines is the content of one file.
type Lines struct {
	root entry
	// flat means that a dot in a key does not lead into a group, as in a JSON file.
	flat bool

	masking sync.Once
	masked  *Lines
}

// entry is a line, or a group of them. text is equal whenever the content is.
type entry struct {
	text string
	// members is nil for a line. It leaves out those with a number or nothing as their key.
	members map[string]entry
}

// Parse returns nil for a file that it cannot vouch for.
func Parse(name string, content []byte) *Lines {
	if strings.HasSuffix(name, ".json") {
		return parseJSON(content)
	}
	return parseScript(string(content))
}

// Find returns a text that changes whenever what Laravel finds under the key may, and whether the file has the key.
// Laravel merges several files, so the text also tells how far the file leads toward a key that it lacks.
func (l *Lines) Find(key string) (text string, found bool) {
	exact, found := l.root.members[key]
	if found && !mayBeNumber(key) {
		return "exact " + exact.text, true
	}
	segments := strings.Split(key, ".")
	if l.flat {
		segments = []string{key}
	}
	at := l.root
	for depth, segment := range segments {
		way := strings.Repeat(">", depth)
		// A number may be a place in a list, which any neighbour can move.
		if at.members == nil || mayBeNumber(segment) {
			return way + at.text, true
		}
		at, found = at.members[segment]
		if !found {
			return way, false
		}
	}
	return "nested " + at.text, true
}

// mayBeNumber reports whether PHP may take the key for an integer.
func mayBeNumber(key string) bool { return key != "" && strings.Trim(key, "-0123456789") == "" }

func parseJSON(content []byte) *Lines {
	var lines map[string]*string
	if !utf8.Valid(content) || json.Unmarshal(content, &lines) != nil || lines == nil {
		return nil
	}
	root := entry{text: string(content), members: make(map[string]entry, len(lines))}
	for key, line := range lines {
		// Go puts this character in place of half a surrogate pair, which PHP refuses.
		if line == nil || strings.ContainsRune(key+*line, utf8.RuneError) {
			return nil
		}
		root.members[key] = entry{text: *line}
	}
	return &Lines{root: root, flat: true}
}
