package harness

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// installTime is the least that lies between a CI job's checkout and its tests. Opcache passes over a file that is newer.
const installTime = 2 * time.Second

// NextCIJob leaves a copy of an app as the next CI job finds it: each file has a new mtime, and of Probe's state only the cache is left.
func NextCIJob(root, home string) error {
	state, err := os.ReadDir(home)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range state {
		if entry.Name() == "cache" {
			continue
		}
		if err := os.RemoveAll(filepath.Join(home, entry.Name())); err != nil {
			return err
		}
	}
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		return os.Chtimes(path, time.Time{}, time.Now())
	})
	time.Sleep(installTime)
	return err
}
