// Package catalog is the stage that finds the test files, and which of them depend on which.
//
// A catalog must be right about those two things. It need not be right about the tests in a file: a file
// runs whole, and its fork says what it held.
package catalog

import (
	"probe/internal/project/tree"
	"probe/internal/protocol/task"
)

// Catalog is what discovery found, with the evidence on which each part holds. It does not change.
type Catalog struct {
	// Key covers all that every entry rests on: PHP, packages and the test framework's configuration.
	Key tree.Hash `json:"key"`
	// Names is the snapshot's, when the files were listed.
	Names   tree.Hash `json:"names"`
	Folders []string  `json:"folders"`
	// Boot are the project's files that load before any test file. BootHash covers them, since they can put tests in groups.
	Boot     []string  `json:"boot"`
	BootHash tree.Hash `json:"boot_hash"`
	// Files are in the test framework's order.
	Files []Entry `json:"files"`

	index func() *index
}

// Entry is one test file.
type Entry struct {
	task.TestFile
	// Hash covers the file and its sources. It is empty when the entry must not be reused.
	Hash tree.Hash `json:"hash,omitempty"`
}

// New makes a catalog of files that were found elsewhere, as those of a plan were.
func New(files []task.TestFile, boot []string, bootHash tree.Hash) *Catalog {
	c := &Catalog{Boot: boot, BootHash: bootHash}
	for _, file := range files {
		c.Files = append(c.Files, Entry{TestFile: file})
	}
	return c.indexed()
}

// Find returns nil for a path that is no test file.
func (c *Catalog) Find(file string) *Entry { return c.index().entries[file] }

// Has reports whether the path is a test file.
func (c *Catalog) Has(file string) bool { return c.Find(file) != nil }

// Paths lists the test files, in order.
func (c *Catalog) Paths() []string {
	paths := make([]string, len(c.Files))
	for i, file := range c.Files {
		paths[i] = file.Path
	}
	return paths
}

// Address is how a job names the file.
func (e *Entry) Address() task.File { return task.File{Path: e.Path, Listings: e.Listings} }

// Loads reports whether a plain run can load the file.
func (e *Entry) Loads() bool { return !e.Broken && e.Clash == nil }
