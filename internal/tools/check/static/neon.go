package static

import (
	"os"
	"path"
	"slices"
	"strings"

	"probe/internal/base/bounded"
	"probe/internal/base/charset"
	"probe/internal/project"
	"probe/internal/tools/check"
)

// neon is what PHPStan's configuration says about which files it analyses. Only plain lists are read.
type neon struct {
	// path is empty if the project has none.
	path string
	// paths is empty where they are not known.
	paths, excluded []string
	unknown         bool
	read            []string
	// opaque means that it includes a file of the project that cannot be read here, such as PHP.
	opaque bool
}

// findNeon looks in PHPStan's own order.
func findNeon(p project.Project) (n neon) {
	for _, name := range []string{".phpstan.neon", "phpstan.neon", ".phpstan.neon.dist", "phpstan.neon.dist", ".phpstan.dist.neon", "phpstan.dist.neon"} {
		if _, err := os.Stat(p.Path(name)); err == nil {
			n.path = name
			n.include(p, name)
			break
		}
	}
	return n
}

func (n *neon) include(p project.Project, file string) {
	text, err := bounded.Written.ReadFile(p.Path(file))
	if err != nil || slices.Contains(n.read, file) || strings.HasPrefix(file, "vendor/") {
		return
	}
	n.read = append(n.read, file)
	type key struct {
		indent int
		name   string
	}
	var open []key
	for line := range strings.Lines(string(charset.ToUTF8(text))) {
		line, _, _ = strings.Cut(line, "#")
		entry := strings.TrimSpace(line)
		if entry == "" {
			continue
		}
		indent := strings.Index(line, entry)
		items, isItem := strings.CutPrefix(entry, "- ")
		open = slices.DeleteFunc(open, func(k key) bool { return k.indent > indent || k.indent == indent && !isItem })
		if name, rest, isKey := strings.Cut(entry, ":"); isKey && !isItem {
			open, items = append(open, key{indent, strings.TrimSuffix(name, "!")}), rest
		} else if !isItem {
			// This goes on with a list in brackets.
			items = entry
		}
		under := ""
		for _, k := range open {
			under += "/" + k.name
		}
		for item := range strings.SplitSeq(items, ",") {
			item = strings.Trim(strings.TrimSuffix(item, "(?)"), " \t[]'\"")
			if item != "" {
				n.add(p, under, path.Dir(file), item)
			}
		}
	}
}

func (n *neon) add(p project.Project, under, dir, item string) {
	if rest, fromRoot := strings.CutPrefix(item, "%currentWorkingDirectory%"); fromRoot {
		dir, item = p.Root, "."+rest
	}
	file, err := p.Relative(project.Absolute(item, p.Path(dir)), p.Root)
	known := err == nil && !strings.Contains(item, "%")
	switch {
	case under == "/includes" && known && !strings.HasSuffix(file, ".php"):
		n.include(p, file)
	case under == "/includes":
		listsNoPaths := strings.Contains(item, "vendor/") || strings.Contains(item, "baseline") || strings.HasPrefix(item, "phar://")
		n.opaque = n.opaque || !listsNoPaths
	case under == "/parameters/paths":
		n.paths, n.unknown = append(n.paths, file), n.unknown || !known
	case strings.HasPrefix(under, "/parameters/excludePaths") && known:
		n.excluded = append(n.excluded, file)
	}
}

// mayListPaths is false where PHPStan would have nothing to analyse unless files are named.
func (n neon) mayListPaths() bool { return len(n.paths) > 0 || n.opaque }

// analyses is true in doubt, since all that the report has on a selected file is shown either way.
func (n neon) analyses(file string) bool {
	if slices.ContainsFunc(n.excluded, func(pattern string) bool { return check.Covers(pattern, file) }) {
		return false
	}
	return n.unknown || len(n.paths) == 0 || check.Within(file, n.paths)
}
