package watch

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/project/git"
	"probe/internal/project/tree"
)

// maxHashedBytes keeps the first scan quick. A larger file counts as changed whenever it is written.
const maxHashedBytes = 1 << 20

type file struct {
	stamp tree.Stamp
	hash  tree.Hash
}

// snapshot has the watched files, by their paths from the root.
type snapshot map[string]file

// since lists the files that came, went or differ, and with touches also those saved as they were.
func (s snapshot) since(old snapshot, touches bool) []string {
	var changed []string
	for path, now := range s {
		before, existed := old[path]
		written := before.stamp.Signature.Mtime != now.stamp.Signature.Mtime || before.stamp.Signature.Size != now.stamp.Signature.Size
		if !existed || before.hash != now.hash || (written && (touches || now.hash == "")) {
			changed = append(changed, path)
		}
	}
	for path := range old {
		if _, exists := s[path]; !exists {
			changed = append(changed, path)
		}
	}
	slices.Sort(changed)
	return changed
}

type scanner struct {
	Project
	// entering is told of each folder before it is listed, so that no file can slip in unheard.
	entering func(dir string)
	last     snapshot
	took     time.Duration
	// nested has the project's other worktrees that lie inside it.
	nested []string
}

func (s *scanner) absolute(rel string) string { return project.Absolute(rel, s.Root) }

func (s *scanner) scan() (snapshot, error) {
	began, found := time.Now(), make(snapshot, len(s.last))
	s.nested = git.NestedWorktrees(s.Root)
	if err := s.read(".", began, found); err != nil {
		return nil, fault.New(fault.NoProject, "The project cannot be watched: %v. Start again from its folder.", err)
	}
	// Of the packages, only Composer's own files are watched: it rewrites them whenever it installs or dumps.
	s.entering(s.Vendor)
	if rel, err := filepath.Rel(s.Root, filepath.Join(s.Vendor, "composer")); err == nil {
		s.entering(s.absolute(rel))
		for _, name := range []string{"installed.json", "autoload_static.php", "autoload_real.php"} {
			s.add(path.Join(rel, name), began, found)
		}
	}
	// The first scan reads every file, and says nothing of how long the next will take.
	if s.last != nil {
		s.took = time.Since(began)
	}
	s.last = found
	return found, nil
}

func (s *scanner) read(dir string, began time.Time, found snapshot) error {
	s.entering(s.absolute(dir))
	entries, err := os.ReadDir(s.absolute(dir))
	isPackage := slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == "composer.json" })
	for _, entry := range entries {
		rel := path.Join(dir, entry.Name())
		switch absolute := s.absolute(rel); {
		case absolute == s.Vendor || slices.Contains(s.Skip, absolute) || slices.Contains(s.nested, rel):
		case !entry.IsDir():
			if !isNoise(rel) {
				s.add(rel, began, found)
			}
		case !isGenerated(rel) && (!isPackage || entry.Name() != "vendor"):
			// A folder that has just gone, or cannot be read, holds nothing for the tests either.
			_ = s.read(rel, began, found)
		}
	}
	return err
}

func (s *scanner) add(rel string, began time.Time, found snapshot) {
	absolute := s.absolute(rel)
	signature := tree.Stat(absolute)
	if old := s.last[rel]; old.stamp.Holds(signature) {
		found[rel] = old
		return
	}
	if info, err := os.Stat(absolute); err != nil || !info.Mode().IsRegular() {
		return
	}
	now := file{stamp: tree.NewStamp(began, signature)}
	if signature.Size <= maxHashedBytes {
		now.hash = tree.HashFile(absolute)
	}
	found[rel] = now
}

// isGenerated reports whether a folder is a tool's or the running app's.
func isGenerated(dir string) bool {
	return slices.Contains([]string{".git", ".probe", ".phpunit.cache", "node_modules"}, path.Base(dir)) ||
		slices.Contains([]string{"storage", "bootstrap/cache", "public/build", "var/cache", "var/log"}, dir) ||
		(strings.HasPrefix(dir, ".") && !strings.Contains(dir, "/"))
}

// isNoise reports whether a file is an editor's, a tool's or the running app's.
func isNoise(file string) bool {
	name := path.Base(file)
	patterns := []string{"*~", ".*.sw?", ".#*", "#*#", "*___jb_*___", ".DS_Store", ".*.cache", "nohup.out"}
	// Among the tests, a log or a database may well be a fixture.
	if !slices.Contains(strings.Split(strings.ToLower(file), "/"), "tests") {
		patterns = append(patterns, "*.log", "*.sqlite", "*.sqlite-*", "*.sqlite3", "*.sqlite3-*")
	}
	return file == "public/hot" || slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

// isSource reports whether a file is of a kind that people write and tests seldom do.
func isSource(file string) bool {
	name := path.Base(file)
	return slices.Contains([]string{".php", ".phpt", ".inc", ".phtml", ".twig"}, path.Ext(name)) ||
		slices.Contains([]string{"composer.json", "composer.lock", "installed.json", "probe.yaml", "probe-quarantine.yaml"}, name) ||
		strings.HasPrefix(name, ".env") || (strings.HasPrefix(name, "phpunit") && strings.Contains(name, ".xml"))
}
