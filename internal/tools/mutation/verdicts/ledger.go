// Package verdicts reads and edits probe-ledger.yaml, the committed verdicts on surviving mutants.
//
// People edit the file and git merges it. So a change touches only the lines of its own entries,
// and a file that is not wholly understood is never written.
package verdicts

import (
	"errors"
	"io/fs"
	"path/filepath"

	"probe/internal/base/atomicfile"
	"probe/internal/base/bounded"
	"probe/internal/base/fault"
	"probe/internal/base/lockfile"
)

// File is the ledger's name, in the project's root.
const File = "probe-ledger.yaml"

const (
	version     = 1
	maxFileSize = 16 * bounded.MiB
)

// Ledger is the file's entries, by their mutants' ids.
type Ledger map[string]Entry

// Find returns the entry for a mutant.
func (l Ledger) Find(id string) (Entry, bool) {
	entry, found := l[id]
	return entry, found
}

// Read returns the ledger of the project in root, which is empty if there is none.
func Read(root string) (Ledger, error) {
	d, err := open(root)
	if err != nil {
		return nil, err
	}
	return d.ledger(), nil
}

// Update adds or replaces the entries that change returns, with no other Update in between.
func Update(root string, change func(Ledger) ([]Entry, error)) error {
	lock, err := lockfile.Folder(root)
	if err != nil {
		return unusable(err)
	}
	defer lock.Release()
	d, err := open(root)
	if err != nil {
		return err
	}
	entries, err := change(d.ledger())
	if err != nil || len(entries) == 0 {
		return err
	}
	text, err := d.with(entries)
	if err != nil {
		return err
	}
	if err := atomicfile.WriteUserFile(filepath.Join(root, File), text); err != nil {
		return unusable(err)
	}
	return nil
}

func open(root string) (*document, error) {
	text, err := maxFileSize.ReadFile(filepath.Join(root, File))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.Ledger, "%s cannot be read: %v. Check that it is the right file, and its permissions.", File, err)
	}
	return parse(text)
}

func unusable(err error) error {
	return fault.New(fault.Ledger, "%s cannot be used: %v. Check its permissions and the free space.", File, err)
}
