// Package store keeps versioned JSON documents in a folder that several coordinators may share.
//
// A document is replaced by a rename, so a reader never sees half of one, even after kill -9. The
// lock is held only within Update. A damaged document is set aside, and one from a newer Probe is
// refused and left untouched. Only its owner can read a document, since it may hold what a test printed.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"probe/internal/base/atomicfile"
	"probe/internal/base/bounded"
	"probe/internal/base/fault"
	"probe/internal/base/lockfile"
)

// Document names a stored value of type T.
type Document[T any] struct {
	Path string
	// Version is the newest format that this build knows, and the one that it writes.
	Version int
	// Damaged, if set, is told when the document is set aside.
	Damaged func(notice string)
	// ReadOnly leaves a damaged document where it is, for its owner to find.
	ReadOnly bool
}

type envelope[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// Newer is the error for a file, in any format, that a later release wrote.
func Newer(name string, version, known int, remedy string) error {
	return fault.New(fault.Version, "%s has format version %d, and this Probe knows up to %d. %s", name, version, known, remedy)
}

// Read returns the stored value, or the zero value if there is none.
func (d Document[T]) Read() (T, error) {
	var none T
	text, err := bounded.Generated.ReadFile(d.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return none, nil
	case bounded.IsRefusal(err):
		d.setAside(fmt.Sprintf("is set aside, because %v.", err))
		return none, nil
	case err != nil:
		return none, failed(fmt.Errorf("%s: %w", d.Path, err))
	}
	// A field of the wrong type does not keep the version from being read.
	var stored envelope[T]
	err = json.Unmarshal(text, &stored)
	switch {
	case stored.Version > d.Version:
		return none, Newer(d.Path, stored.Version, d.Version, "Upgrade Probe, or remove the file.")
	case err != nil || stored.Version < 1:
		d.setAside("was damaged and is set aside.")
		return none, nil
	}
	return stored.Data, nil
}

func (d Document[T]) setAside(notice string) {
	if !d.ReadOnly && os.Rename(d.Path, d.Path+".damaged") == nil && d.Damaged != nil {
		d.Damaged(filepath.Base(d.Path) + " " + notice)
	}
}

// Write replaces the document, unless it is from a newer Probe.
func (d Document[T]) Write(value T) error {
	return d.locked(func() error {
		if _, err := (Document[json.RawMessage]{Path: d.Path, Version: d.Version}).Read(); err != nil {
			return err
		}
		return d.write(value)
	})
}

// Update changes the document, with no other writer in between.
func (d Document[T]) Update(change func(*T)) error {
	return d.locked(func() error {
		release, err := claim(d.Path + ".claim")
		if err != nil {
			return failed(err)
		}
		defer release()
		value, err := d.Read()
		if err != nil {
			return err
		}
		change(&value)
		return d.write(value)
	})
}

func (d Document[T]) locked(action func() error) error {
	if err := os.MkdirAll(filepath.Dir(d.Path), 0o700); err != nil {
		return failed(err)
	}
	lock, err := lockfile.Folder(filepath.Dir(d.Path))
	if err != nil {
		return failed(err)
	}
	defer lock.Release()
	return action()
}

func (d Document[T]) write(value T) error {
	text, err := json.Marshal(envelope[T]{Version: d.Version, Data: value})
	if err != nil {
		return fmt.Errorf("encode %s: %w", d.Path, err)
	}
	// The name is fixed, so that a host's killed writers leave one stray file at most. It is the
	// host's own, because a lock may not reach from a container in a virtual machine to its host.
	host, _ := os.Hostname()
	draft := filepath.Base(d.Path) + "." + url.PathEscape(host) + ".new"
	if err := atomicfile.Write(d.Path, text, atomicfile.Options{Draft: draft, Mode: 0o600}); err != nil {
		return failed(err)
	}
	return nil
}

func failed(err error) error {
	return fault.New(fault.State, "Probe cannot use its state: %v. Free some space, or set PROBE_HOME to a folder that you can write to.", err)
}

// Remove deletes the document, unless it is from a newer Probe.
func (d Document[T]) Remove() error {
	if _, err := d.Read(); err != nil {
		return err
	}
	if err := os.Remove(d.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return failed(err)
	}
	return nil
}
