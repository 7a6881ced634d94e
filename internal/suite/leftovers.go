package suite

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"probe/internal/project/tree"
	"probe/internal/record/input"
)

// A leftover is a file or folder that a test made and did not remove, such as an upload. While it is
// as the test left it, it is no change to the project. A test that reads one depends on it as on any file.

// isLeftover reports whether the path is as a test left it. A folder must hold only leftovers.
func (p *present) isLeftover(name string) bool {
	left, known := p.leftovers[name]
	if !known || p.value(input.File+name) != left {
		return false
	}
	if left != input.Folder {
		return true
	}
	entries, _ := p.disk.Entries(name)
	return len(p.withoutLeftovers(name, entries)) == 0
}

func (p *present) withoutLeftovers(folder string, entries []string) []string {
	return slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return p.isLeftover(path.Join(folder, entry)) })
}

// holdsButForLeftovers reports whether the key would have the recorded value if there were no leftovers.
func (p *present) holdsButForLeftovers(key, was string) bool {
	switch kind, name := input.Split(key); kind {
	case input.Exists:
		return was == input.Absent && p.isLeftover(name)
	case input.Listing:
		entries, isFolder := p.disk.Entries(name)
		return isFolder && input.HashEntries(p.withoutLeftovers(name, entries)) == was
	}
	return false
}

// listingFacts stands for a folder in which a test saw these entries. The leftovers among them are
// facts of their own, so that others may join them.
func (p *present) listingFacts(folder string, entries []string) map[string]string {
	facts := map[string]string{input.Listing + folder: input.HashEntries(p.withoutLeftovers(folder, entries))}
	for _, entry := range entries {
		if name := path.Join(folder, entry); p.isLeftover(name) {
			facts[input.Exists+name] = p.value(input.Exists + name)
		}
	}
	return facts
}

// findLeftovers returns what the tests that ran since then left, each with its content. written has
// the paths that they may have written, and whether each counts as theirs.
func (s *session) findLeftovers(written map[string]bool, since time.Time) map[string]string {
	found := map[string]string{}
	adopt := func(name string) {
		value, _ := s.disk.File(name, s.toolchain.Vendor)
		// A remote runner's test wrote on its own machine, and the file here is another.
		isFresh := !tree.Stat(s.call.Project.Path(name)).Predates(since)
		if value != input.Absent && isFresh && !isCode(name) {
			found[name] = value
		}
	}
	for name, own := range written {
		if !own {
			continue
		}
		// The recorder names a new folder, and not what went into it.
		top := s.call.Project.Path(name)
		_ = filepath.WalkDir(top, func(file string, _ fs.DirEntry, _ error) error {
			adopt(name + strings.TrimPrefix(file, top))
			return nil
		})
	}
	for _, name := range s.lookalikes(slices.Concat(slices.Collect(maps.Keys(found)), slices.Collect(maps.Keys(s.book.Leftovers)))) {
		adopt(name)
	}
	return found
}

// lookalikes lists the disposable files with the folder and the extension of a leftover. They are
// how a test's uploads are known when it runs without the recorder, as under --all.
func (s *session) lookalikes(leftovers []string) (files []string) {
	extensions, isDisposable := map[string]map[string]bool{}, s.disposable()
	for _, name := range leftovers {
		folder := path.Dir(name)
		if extensions[folder] == nil {
			extensions[folder] = map[string]bool{}
		}
		extensions[folder][path.Ext(name)] = true
	}
	for folder, known := range extensions {
		entries, _ := os.ReadDir(s.call.Project.Path(folder))
		for _, entry := range entries {
			name := path.Join(folder, entry.Name())
			if entry.Type().IsRegular() && known[path.Ext(name)] && isDisposable(name) {
				files = append(files, name)
			}
		}
	}
	return files
}

// isCode reports whether other tests may run the file or take settings from it, so that it is a change whoever wrote it.
func isCode(name string) bool {
	return path.Ext(name) == ".php" || strings.HasPrefix(path.Base(name), ".env")
}

func (s *session) exists(name string) bool {
	_, err := os.Lstat(s.call.Project.Path(name))
	return err == nil
}
