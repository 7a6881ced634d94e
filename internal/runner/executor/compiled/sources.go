package compiled

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"probe/internal/base/bounded"
	"probe/internal/project"
	"probe/internal/project/ignore"
	"probe/internal/project/tree"
)

// sources is the files of a project that a script may have been compiled from.
type sources struct {
	// files has their signatures, by their absolute paths.
	files map[string]tree.Signature
}

// readSources leaves out the packages, Laravel's generated folders and what git ignores.
func readSources(p project.Project, vendor string) *sources {
	s := &sources{files: map[string]tree.Signature{}}
	generated := []string{vendor, p.HomeInside(), "storage", "bootstrap/cache"}
	var ignored ignore.Rules
	// The function returns no error, and a folder that cannot be read holds no source.
	_ = fs.WalkDir(os.DirFS(p.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case !entry.IsDir():
			if !ignored.Match(name) {
				s.files[p.Path(name)] = tree.Stat(p.Path(name))
			}
		case entry.Name() == ".git" || entry.Name() == "node_modules" || slices.Contains(generated, name):
			return fs.SkipDir
		default:
			rules, _ := bounded.Written.ReadFile(p.Path(path.Join(name, ".gitignore")))
			ignored.Add(name, strings.Split(string(rules), "\n")...)
		}
		return nil
	})
	// This file stands for the packages' own, which keep the mtimes that they have in their archives.
	installed := p.Path(path.Join(vendor, "composer/installed.json"))
	s.files[installed] = tree.Signature{Ctime: tree.Stat(installed).Ctime}
	return s
}

// mayOutdate reports whether the script is generated, and a source has changed since without getting a newer mtime.
func (s *sources) mayOutdate(script string) bool {
	_, isSource := s.files[script]
	compiled := tree.Stat(script)
	if isSource || compiled == (tree.Signature{}) {
		return false
	}
	for _, source := range s.files {
		// PHP sees mtimes in whole seconds.
		if source.Ctime > compiled.Ctime && source.Mtime/int64(time.Second) <= compiled.Mtime/int64(time.Second) {
			return true
		}
	}
	return false
}
