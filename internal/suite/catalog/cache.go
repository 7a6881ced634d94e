package catalog

import (
	"os"
	"sync"

	"probe/internal/project"
	"probe/internal/project/store"
	"probe/internal/project/tree"
)

const version = 1

// Cache holds the last catalog in memory, in front of the stored one. The zero value is ready, and safe for concurrent use.
type Cache struct {
	mu   sync.Mutex
	last *Catalog
}

func document(p project.Project) store.Document[Catalog] {
	return store.Document[Catalog]{Path: p.ViewFile("catalog.json"), Version: version}
}

// Forget removes the stored catalog, so that the test framework is asked for all of its tests again.
func Forget(p project.Project) error {
	_ = os.Remove(p.WarmFile(carriedName))
	return document(p).Remove()
}

// Drop empties the memory.
func (c *Cache) Drop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last = nil
}

// get returns the catalog with that key, or an empty one.
func (c *Cache) get(p project.Project, key tree.Hash) (*Catalog, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.last == nil {
		stored, err := document(p).Read()
		if err != nil {
			return nil, err
		}
		c.last = stored.indexed()
	}
	if c.last.Key != key {
		return New(nil, nil, ""), nil
	}
	return c.last, nil
}

func (c *Cache) put(p project.Project, fresh *Catalog) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last = fresh
	return document(p).Write(*fresh)
}
