package suite

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"probe/internal/project"
	"probe/internal/project/store"
	"probe/internal/project/tree"
	"probe/internal/protocol/task"
)

const catalogVersion = 1

// catalog is what discovery found, with the evidence on which each part holds. It does not change.
type catalog struct {
	// Key covers all that every entry rests on: PHP, packages and the runner's configuration.
	Key tree.Hash `json:"key"`
	// Names is the tree's, when the files were listed.
	Names   tree.Hash `json:"names"`
	Folders []string  `json:"folders"`
	Boot    []string  `json:"boot"`
	// BootHash covers the Boot files, which can put tests in groups.
	BootHash tree.Hash `json:"boot_hash"`
	Files    []entry   `json:"files"`

	index func() map[string]*entry
}

type entry struct {
	task.TestFile
	// Hash covers the file and its sources. It is empty when the entry must not be reused.
	Hash tree.Hash `json:"hash,omitempty"`
}

func (c *catalog) seal() *catalog {
	c.index = sync.OnceValue(func() map[string]*entry {
		index := make(map[string]*entry, len(c.Files))
		for i := range c.Files {
			index[c.Files[i].Path] = &c.Files[i]
		}
		return index
	})
	return c
}

func (c *catalog) find(path string) *entry { return c.index()[path] }

func (c *catalog) paths() []string {
	paths := make([]string, len(c.Files))
	for i, file := range c.Files {
		paths[i] = file.Path
	}
	return paths
}

// address is how a job names the file.
func (e *entry) address() task.File { return task.File{Path: e.Path, Listings: e.Listings} }

// hashOf covers files of the snapshot, and is empty if one of them is not in it.
func hashOf(snapshot *tree.Snapshot, paths ...string) tree.Hash {
	digest := tree.NewDigest()
	for _, path := range paths {
		hash := snapshot.Hash(path)
		if hash == "" {
			return ""
		}
		digest.Add(path, string(hash))
	}
	return digest.Sum()
}

func (e *entry) currentHash(snapshot *tree.Snapshot) tree.Hash {
	return hashOf(snapshot, append([]string{e.Path}, e.Sources...)...)
}

// listed reports whether the snapshot proves that the runner would list the same files again.
// It cannot where the runner searches a folder that the snapshot does not cover.
func (c *catalog) listed(snapshot *tree.Snapshot) bool {
	if c.Names != snapshot.Names {
		return false
	}
	for _, folder := range c.Folders {
		if at := strings.IndexAny(folder, "*?["); at >= 0 {
			folder = path.Dir(folder[:at] + "x")
		}
		folder = path.Clean(folder)
		if !filepath.IsLocal(folder) || slices.ContainsFunc(snapshot.Unwalked, func(unwalked string) bool {
			return project.Under(unwalked, folder) || project.Under(folder, unwalked)
		}) {
			return false
		}
	}
	return true
}

// catalogCache holds the last catalog in memory, in front of the stored one.
type catalogCache struct {
	mu   sync.Mutex
	last *catalog
}

func catalogDocument(p project.Project) store.Document[catalog] {
	return store.Document[catalog]{Path: p.ViewFile("catalog.json"), Version: catalogVersion}
}

// ForgetDiscovery makes the next call ask the runner for all of its tests again.
func ForgetDiscovery(p project.Project) error { return catalogDocument(p).Remove() }

// get returns the catalog with that key, or an empty one.
func (c *catalogCache) get(p project.Project, key tree.Hash) (*catalog, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.last == nil {
		stored, err := catalogDocument(p).Read()
		if err != nil {
			return nil, err
		}
		c.last = stored.seal()
	}
	if c.last.Key != key {
		return new(catalog).seal(), nil
	}
	return c.last, nil
}

func (c *catalogCache) put(p project.Project, fresh *catalog) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last = fresh
	return catalogDocument(p).Write(*fresh)
}
