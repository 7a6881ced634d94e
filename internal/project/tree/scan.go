package tree

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"probe/internal/project/git"
)

// Scanner takes snapshots of one project, remembering hashes between them. It is safe for concurrent use.
type Scanner struct {
	root string
	// outside has the hashes of files that no snapshot holds.
	outside Cache[Hash]

	mu   sync.Mutex
	last *Snapshot
}

// NewScanner returns a scanner for the project in root.
func NewScanner(root string) *Scanner { return &Scanner{root: root, last: &Snapshot{}} }

// Scan walks the project now, leaving out the given folders, version control, node_modules and its other worktrees.
func (s *Scanner) Scan(skip []string) (*Snapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	root, err := open(unix.AT_FDCWD, s.root, unix.O_DIRECTORY)
	if err != nil {
		return nil, fmt.Errorf("read the project in %s: %w", s.root, err)
	}
	skip = slices.Concat(skip, git.NestedWorktrees(s.root))
	w := &walk{root: s.root, skip: skip, last: s.last, began: time.Now(), spare: make(chan struct{}, runtime.GOMAXPROCS(0))}
	top := &folder{}
	w.read(root, "", top)
	w.group.Wait()

	snapshot := &Snapshot{Files: make(Manifest, 0, len(s.last.Files))}
	top.flatten(snapshot)
	snapshot.Names, snapshot.Code = snapshot.Files.sums()
	s.last = snapshot
	return snapshot, nil
}

type walk struct {
	root  string
	skip  []string
	last  *Snapshot
	began time.Time
	spare chan struct{}
	group sync.WaitGroup
}

// folder holds its entries in the order of their paths.
type folder struct {
	entries  []entry
	unwalked []string
	links    []string
}

type entry struct {
	file File
	sub  *folder
}

func (f *folder) flatten(into *Snapshot) {
	into.Unwalked = append(into.Unwalked, f.unwalked...)
	into.Links = append(into.Links, f.links...)
	for _, e := range f.entries {
		if e.sub != nil {
			e.sub.flatten(into)
		} else {
			into.Files = append(into.Files, e.file)
		}
	}
}

// read fills in one folder, and closes it. prefix is empty or ends in a slash.
func (w *walk) read(fd descriptor, prefix string, into *folder) {
	dir := os.NewFile(uintptr(fd), w.root+"/"+prefix)
	defer func() { _ = dir.Close() }()
	listing, _ := dir.ReadDir(-1)

	into.entries = make([]entry, 0, len(listing))
	for _, item := range listing {
		name := item.Name()
		rel := prefix + name
		switch {
		case name == ".git" || name == "node_modules" || slices.Contains(w.skip, rel):
			into.unwalked = append(into.unwalked, rel)
		case item.IsDir():
			w.descend(fd, name, rel, into)
		case item.Type().IsRegular() && !isCode(name):
			into.entries = append(into.entries, entry{file: File{Path: rel}})
		default:
			w.add(fd, name, rel, item.Type(), into)
		}
	}
	slices.SortFunc(into.entries, func(a, b entry) int { return strings.Compare(a.file.Path, b.file.Path) })
}

func (w *walk) descend(parent descriptor, name, rel string, into *folder) {
	fd, err := open(parent, name, unix.O_DIRECTORY)
	if err != nil {
		into.unwalked = append(into.unwalked, rel)
		return
	}
	prefix, sub := rel+"/", &folder{}
	into.entries = append(into.entries, entry{file: File{Path: prefix}, sub: sub})
	select {
	case w.spare <- struct{}{}:
		w.group.Go(func() {
			w.read(fd, prefix, sub)
			<-w.spare
		})
	default:
		w.read(fd, prefix, sub)
	}
}

func (w *walk) add(dir descriptor, name, rel string, kind fs.FileMode, into *folder) {
	if kind&fs.ModeSymlink != 0 {
		into.links = append(into.links, rel)
	}
	var stat unix.Stat_t
	if unix.Fstatat(int(dir), name, &stat, 0) != nil {
		return
	}
	if stat.Mode&unix.S_IFMT == unix.S_IFDIR && kind&fs.ModeSymlink != 0 {
		into.unwalked = append(into.unwalked, rel)
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return
	}
	file, signature := File{Path: rel, Mode: fs.FileMode(stat.Mode).Perm()}, SignatureOf(&stat)
	if old, _ := w.last.Lookup(rel); old.stamp.Holds(signature) {
		file = old
	} else if isCode(name) {
		file.Hash, file.stamp = hashAt(dir, name), NewStamp(w.began, signature)
	}
	into.entries = append(into.entries, entry{file: file})
}

func isCode(name string) bool {
	switch path.Ext(name) {
	case ".php", ".phpt", ".inc", ".phtml":
		return true
	}
	return strings.HasPrefix(name, ".env")
}

// Hash hashes a file outside the snapshots, given by its absolute path, under the same rule for reuse.
func (s *Scanner) Hash(path string) Hash {
	return s.outside.Get(path, func() Hash { return HashFile(path) })
}
