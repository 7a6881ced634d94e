package record

import (
	"time"

	"probe/internal/project"
	"probe/internal/project/store"
	"probe/internal/project/tree"
)

const (
	fileName    = "records.json"
	fileVersion = 1
)

// FileStore is the Store in Probe's cache folder: one file, which CI may carry from job to job.
type FileStore struct {
	document store.Document[Cache]
	// decoded keeps the file's content while it does not change.
	decoded *tree.Cache[*Cache]
}

// NewFileStore returns the project's store. decoded may outlive it, and serve the next. damaged is
// called with a notice if the file has to be set aside.
func NewFileStore(p project.Project, decoded *tree.Cache[*Cache], damaged func(notice string)) FileStore {
	document := store.Document[Cache]{Path: p.CacheFile(fileName), Version: fileVersion, Damaged: damaged}
	return FileStore{document: document, decoded: decoded}
}

// Get implements Store.
func (s FileStore) Get() (*Cache, error) {
	return s.decoded.Load(s.document.Path, func() (*Cache, error) {
		cache, err := s.document.Read()
		return &cache, err
	})
}

// Put implements Store.
func (s FileStore) Put(update Update) (*Cache, error) {
	var after *Cache
	err := s.document.Update(func(cache *Cache) {
		cache.put(update, time.Now())
		after = cache
	})
	if err != nil {
		return nil, err
	}
	return after, nil
}

// Revoke implements Store.
func (s FileStore) Revoke(update Update) error {
	return s.document.Update(func(cache *Cache) { cache.revoke(update, time.Now()) })
}
