// Package filetree describes a folder's whole content by hashes, so that two machines can find what differs.
//
// A folder's listing has the hash of each of its entries, and is itself known by its hash. So an edit changes only
// the listings above it, and one hash stands for the whole tree. A Folder does not change once it is shared.
package filetree

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"probe/internal/project/tree"
)

// The limits of one tree.
const (
	MaxEntries   = 500_000
	MaxBytes     = 8 << 30
	MaxFileBytes = 1 << 30
	MaxDepth     = 100
	// MaxListingBytes bounds the listing of one folder.
	MaxListingBytes = 64 << 20
)

// Entry is a file, a folder or a symbolic link.
type Entry struct {
	Name string
	// Mode is the type and the permissions.
	Mode fs.FileMode
	// Size and Hash are those of a file's content, or of a folder's listing.
	Size int64
	Hash tree.Hash
	// Target is where a link points.
	Target string
	// Folder is a folder's content. It is nil in a listing that has only just been decoded.
	Folder *Folder

	// The rest is a Scanner's. kept is a file's content, if it is held, and names has all of a folder's, taken or not.
	stamp tree.Stamp
	kept  string
	names *[]string
}

// Folder has entries in the order of their names. A nil one is empty.
type Folder struct{ Entries []Entry }

// NewFolder returns the entry for a folder. Its entries must be sorted.
func NewFolder(name string, permissions fs.FileMode, entries []Entry) Entry {
	folder := &Folder{Entries: entries}
	listing := folder.Listing()
	return Entry{Name: name, Mode: fs.ModeDir | permissions, Size: int64(len(listing)), Hash: tree.HashBytes(listing), Folder: folder}
}

// IsLink reports whether the entry is a symbolic link.
func (e Entry) IsLink() bool { return e.Mode.Type() == fs.ModeSymlink }

// Same reports whether the two have the same type, permissions and content.
func (e Entry) Same(other Entry) bool {
	return e.Mode == other.Mode && e.Hash == other.Hash && e.Target == other.Target
}

// All lists the entries.
func (f *Folder) All() []Entry {
	if f == nil {
		return nil
	}
	return f.Entries
}

// Child finds an entry by its name.
func (f *Folder) Child(name string) (Entry, bool) {
	at, found := slices.BinarySearchFunc(f.All(), name, func(e Entry, name string) int { return strings.Compare(e.Name, name) })
	if !found {
		return Entry{}, false
	}
	return f.Entries[at], true
}

// Find returns what is at a path below a folder, through no link. The path "." is the folder itself.
func (e Entry) Find(name string) (_ Entry, found bool) {
	if name == "." {
		return e, true
	}
	for part := range strings.SplitSeq(name, "/") {
		e, found = e.Folder.Child(part)
		if !found {
			break
		}
	}
	return e, found
}

// Join is the path of an entry in the folder dir, which is "." for the root.
func Join(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "/" + name
}

// Walk visits an entry, which has that path, and all below it. It ends at the first error.
func (e Entry) Walk(name string, visit func(name string, entry Entry) error) error {
	if err := visit(name, e); err != nil {
		return err
	}
	for _, child := range e.Folder.All() {
		if err := child.Walk(Join(name, child.Name), visit); err != nil {
			return err
		}
	}
	return nil
}

// fieldsPerEntry is how many fields of a listing an entry takes: its name, mode, size, and hash or target.
const fieldsPerEntry = 4

// Listing encodes the entries. Each field ends with a zero, the one byte that no name can hold.
func (f *Folder) Listing() (listing []byte) {
	for _, e := range f.All() {
		listing = append(append(listing, e.Name...), 0)
		listing = append(strconv.AppendUint(listing, uint64(e.Mode), 8), 0)
		listing = append(strconv.AppendInt(listing, e.Size, 10), 0)
		listing = append(append(append(listing, e.Hash...), e.Target...), 0)
	}
	return listing
}

var errListing = errors.New("a folder's listing cannot be read")

// Decode reads a listing. It accepts only single names, each once, so that none leads out of its folder.
func Decode(listing []byte) (*Folder, error) {
	fields := strings.Split(string(listing), "\x00")
	if len(fields)%fieldsPerEntry != 1 || fields[len(fields)-1] != "" {
		return nil, errListing
	}
	folder, last := &Folder{}, ""
	for one := range slices.Chunk(fields[:len(fields)-1], fieldsPerEntry) {
		mode, modeErr := strconv.ParseUint(one[1], 8, 32)
		size, sizeErr := strconv.ParseInt(one[2], 10, 64)
		if modeErr != nil || sizeErr != nil || size < 0 {
			return nil, errListing
		}
		e := Entry{Name: one[0], Mode: fs.FileMode(mode), Size: size, Hash: tree.Hash(one[3])}
		if e.Name <= last || e.Name == "." || e.Name == ".." || strings.Contains(e.Name, "/") {
			return nil, fmt.Errorf("a folder's listing has the name %q, which is not allowed there", e.Name)
		}
		if e.IsLink() {
			e.Hash, e.Target = "", one[3]
		}
		folder.Entries, last = append(folder.Entries, e), e.Name
	}
	return folder, nil
}

// StaysInside reports whether a link at that path leads to a place in the tree. A clean target has ".." only at its
// start, where it passes real folders. So in a tree whose links all stay inside, no chain of them leads out.
func StaysInside(name, target string) bool {
	return target == path.Clean(target) && !path.IsAbs(target) && filepath.IsLocal(path.Join(path.Dir(name), target))
}

// Check returns an error if the tree is beyond the limits, or holds what cannot be made safely.
func Check(root Entry) error {
	var entries, bytes int64
	return root.Walk(".", func(name string, e Entry) error {
		entries++
		bytes += min(e.Size, MaxBytes)
		switch kind := e.Mode &^ fs.ModePerm; {
		case kind != 0 && kind != fs.ModeDir && kind != fs.ModeSymlink:
			return fmt.Errorf("%s is no file, folder or link", name)
		case e.IsLink() && !StaysInside(name, e.Target):
			return fmt.Errorf("the link %s leads out of the project, to %s", name, e.Target)
		case e.Size > MaxFileBytes:
			return fmt.Errorf("%s has %d MiB, and the limit for a file is %d MiB", name, e.Size>>20, MaxFileBytes>>20)
		case strings.Count(name, "/") >= MaxDepth:
			return fmt.Errorf("%s lies more than %d folders deep", name, MaxDepth)
		case entries > MaxEntries:
			return fmt.Errorf("there are more than %d files and folders, counting up to %s", MaxEntries, name)
		case bytes > MaxBytes:
			return fmt.Errorf("the files have more than %d GiB, counting up to %s", MaxBytes>>30, name)
		}
		return nil
	})
}

// Overlay returns the folder top, with all that it lacks of the folder bottom.
func Overlay(top, bottom Entry) Entry {
	if len(bottom.Folder.All()) == 0 || !top.Mode.IsDir() {
		return top
	}
	var entries []Entry
	for _, e := range top.Folder.All() {
		below, _ := bottom.Folder.Child(e.Name)
		entries = append(entries, Overlay(e, below))
	}
	for _, e := range bottom.Folder.All() {
		if _, covered := top.Folder.Child(e.Name); !covered {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return NewFolder(top.Name, top.Mode.Perm(), entries)
}
