package snippet

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"

	"probe/internal/base/fault"
	"probe/internal/project"
)

// expandPreload lists the PHP files that the patterns name. A folder stands for all that are under it.
func expandPreload(p project.Project, patterns []string) ([]string, error) {
	var scripts []string
	for _, pattern := range patterns {
		before := len(scripts)
		base, rest := p.Root, filepath.Clean(pattern)
		if filepath.IsAbs(rest) {
			base, rest = "/", rest[1:]
		}
		if info, err := os.Stat(filepath.Join(base, rest)); err == nil && info.IsDir() {
			rest = filepath.Join(rest, "**/*.php")
		}
		_ = doublestar.GlobWalk(os.DirFS(base), rest, func(path string, _ fs.DirEntry) error {
			scripts = append(scripts, filepath.Join(base, path))
			return nil
		}, doublestar.WithFilesOnly())
		if len(scripts) == before {
			return nil, fault.New(fault.Config, "preload names %s, which matches no file. Fix it or remove it.", pattern)
		}
	}
	return scripts, nil
}
