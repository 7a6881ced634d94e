package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
)

// A fault is one change to the app.
type fault struct {
	kind, operator string
	what           string // the change, in a line
	write          files
	remove         []string
}

// digest depends on the change alone, so it is the same for every seed.
func (f fault) digest() string {
	return digest(f.write.digest(), fmt.Sprintf("%q", f.remove))
}

func (f fault) id() string { return f.kind + "-" + f.digest()[:8] }

func (f fault) String() string { return fmt.Sprintf("%s (%s) %s", f.id(), f.operator, f.what) }

// paths are the files that the fault adds, edits or removes.
func (f fault) paths() []string {
	return append(slices.Sorted(maps.Keys(f.write)), f.remove...)
}

// inverse is the change that brings the clean app back.
func (f fault) inverse(clean files) fault {
	undo := fault{write: files{}}
	for _, path := range f.paths() {
		if content, existed := clean[path]; existed {
			undo.write[path] = content
		} else {
			undo.remove = append(undo.remove, path)
		}
	}
	return undo
}

func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
