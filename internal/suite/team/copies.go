package team

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"probe/internal/base/atomicfile"
	"probe/internal/base/bounded"
	"probe/internal/project"
	"probe/internal/project/store"
	"probe/internal/record"
	"probe/jobs/teamstore"
)

const indexVersion = 1

// copies is the folder with what a checkout has of the store: the index, and the packs that it has downloaded.
type copies struct {
	index store.Document[index]
	packs string
}

func newCopies(p project.Project, damaged func(notice string)) copies {
	dir := p.CacheFile("team")
	return copies{
		index: store.Document[index]{Path: filepath.Join(dir, "index.json"), Version: indexVersion, Damaged: damaged},
		packs: filepath.Join(dir, "packs"),
	}
}

// downloaded has the names of the packs that are here.
func (c copies) downloaded() map[string]bool {
	names := map[string]bool{}
	entries, _ := os.ReadDir(c.packs)
	for _, entry := range entries {
		names[entry.Name()] = true
	}
	return names
}

func (c copies) save(name string, pack []byte) error {
	if err := os.MkdirAll(c.packs, 0o700); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(c.packs, name), pack, atomicfile.Options{Draft: rand.Text(), Mode: 0o600})
}

// open removes a pack that is not the one which was signed, so that it is downloaded again.
func (c copies) open(name string) (*record.Cache, error) {
	path := filepath.Join(c.packs, name)
	pack, err := bounded.Limit(teamstore.MaxPackBytes).ReadFile(path)
	if err != nil || teamstore.PackName(pack) != name {
		return nil, errors.Join(os.ErrNotExist, os.RemoveAll(path))
	}
	var records record.Cache
	return &records, decode(pack, maxPackBytes, &records)
}

// prune removes the packs of runs that the index no longer has.
func (c copies) prune(x *index) {
	unused := c.downloaded()
	for _, r := range x.Runs {
		delete(unused, r.Summary.Pack)
	}
	for name := range unused {
		_ = os.Remove(filepath.Join(c.packs, name))
	}
}
