// Package ignore matches paths against patterns in the syntax of .gitignore. It needs no git.
package ignore

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// literalBraces escapes what the library would take for alternatives.
var literalBraces = strings.NewReplacer("{", `\{`, "}", `\}`)

// Rules is a list of patterns, of which the last that fits decides. The zero value matches nothing.
// It is not for concurrent use.
type Rules struct {
	rules   []rule
	folders map[string]bool
}

type rule struct {
	// base is the folder that the pattern is relative to, with a slash at its end, or empty.
	base, pattern                 string
	negated, folderOnly, anywhere bool
}

// Add appends the lines of an ignore file that lies in the folder dir, which is "." for the root.
// Files must be added from the top down.
func (r *Rules) Add(dir string, lines ...string) {
	r.folders = nil
	for _, line := range lines {
		// Git skips UTF-8's byte order mark and reads no UTF-16, so a file in that must ignore nothing here either.
		line = strings.TrimRight(strings.TrimPrefix(line, "\uFEFF"), " \r\n")
		if line == "" || line[0] == '#' {
			continue
		}
		one := rule{base: strings.TrimPrefix(dir+"/", "./")}
		line, one.negated = strings.CutPrefix(line, "!")
		line, one.folderOnly = strings.CutSuffix(line, "/")
		one.anywhere = !strings.Contains(line, "/")
		one.pattern = literalBraces.Replace(strings.TrimPrefix(line, "/"))
		r.rules = append(r.rules, one)
	}
}

// Match reports whether a file, or a folder above it, is matched.
func (r *Rules) Match(file string) bool {
	return r.MatchFolder(path.Dir(file)) || r.decide(file, false)
}

// MatchFolder reports whether a folder, or one above it, is matched.
func (r *Rules) MatchFolder(folder string) bool {
	if folder == "." || folder == "/" {
		return false
	}
	matched, known := r.folders[folder]
	if !known {
		matched = r.MatchFolder(path.Dir(folder)) || r.decide(folder, true)
		if r.folders == nil {
			r.folders = map[string]bool{}
		}
		r.folders[folder] = matched
	}
	return matched
}

func (r *Rules) decide(name string, isFolder bool) bool {
	for _, one := range slices.Backward(r.rules) {
		rest, inside := strings.CutPrefix(name, one.base)
		if !inside || (one.folderOnly && !isFolder) {
			continue
		}
		if one.anywhere {
			rest = path.Base(rest)
		}
		// Unlike git, the library lets "folder/**" match the folder itself.
		if doublestar.MatchUnvalidated(one.pattern, rest) && rest+"/**" != one.pattern {
			return !one.negated
		}
	}
	return false
}
