package subprocess

import (
	"errors"
	"os"
	"path/filepath"
)

// Scratch is a temporary folder for a program. It goes with this process, even under kill -9.
type Scratch struct {
	// Path is absolute.
	Path    string
	sweeper sentinel
}

// NewScratch makes a folder whose name starts with the prefix. It must be removed.
func NewScratch(prefix string) (*Scratch, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	path, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return nil, err
	}
	// The program is killed in the same moment, and may write once more during the first sweep.
	sweeper, err := startSentinel(`rm -rf "$1"; sleep 1; rm -rf "$1"`, path)
	if err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	return &Scratch{path, sweeper}, nil
}

// Remove removes the folder and all in it.
func (s *Scratch) Remove() {
	_ = os.RemoveAll(s.Path)
	s.sweeper.dismiss()
}
