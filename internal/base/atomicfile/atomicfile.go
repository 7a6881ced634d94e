// Package atomicfile replaces a file by writing a draft beside it and renaming that, so that a reader
// sees all of the old content or all of the new, even after kill -9.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
)

// Options say how a file is written. The file's folder must exist.
type Options struct {
	// Draft is the name, in the same folder, that the content has until it is whole. No other writer
	// may be using it. With a fixed name, killed writers leave one stray file at most.
	Draft string
	// Mode is the file's permissions. The umask applies, unless ExactMode is set.
	Mode      fs.FileMode
	ExactMode bool
	// Sync waits for the disk, so that the file also survives a loss of power. A cache does without.
	Sync bool
}

// Write replaces the file at path. If it fails, the old file is untouched and no draft is left.
func Write(path string, content []byte, options Options) error {
	draft := filepath.Join(filepath.Dir(path), options.Draft)
	err := writeDraft(draft, content, options)
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}

func writeDraft(path string, content []byte, options Options) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, options.Mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err == nil && options.ExactMode {
		err = file.Chmod(options.Mode)
	}
	if err == nil && options.Sync {
		err = file.Sync()
	}
	return cmp.Or(err, file.Close())
}

// WriteUserFile replaces a file that belongs to the user, such as one that they commit. It keeps the
// file's mode, writes through a link, makes missing folders and waits for the disk.
func WriteUserFile(path string, content []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	// Watchers take a name that ends in ~ for an editor's backup, and ignore it.
	draft := "." + filepath.Base(path) + "." + rand.Text()[:10] + "~"
	return Write(path, content, Options{Draft: draft, Mode: mode, ExactMode: true, Sync: true})
}
