package filetree

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"probe/internal/project/tree"
)

const (
	// A file that was written within busyFor may be written again before a runner asks for it, as a log is.
	busyFor = 10 * time.Minute
	// maxKeptFile and maxKept bound the content that is kept of such files.
	maxKeptFile = 4 << 20
	maxKept     = 32 << 20

	// RootPermissions are those of every tree's root.
	RootPermissions fs.FileMode = 0o755
	ownerAll        fs.FileMode = 0o700
	ownerRead       fs.FileMode = 0o400
)

// Filter chooses what a scan takes. Its methods are called concurrently, with paths from the root.
type Filter interface {
	// Enter is told a folder's names, in order, before it is asked about any.
	Enter(dir string, names []string)
	Takes(name string, isFolder bool) bool
	// Link decides on a link. It gives the target to list, or else says whether to take what the link leads to in its place.
	Link(name string) (target string, follow bool)
	// TakesEmpty decides on a folder in which nothing was taken.
	TakesEmpty(dir string) bool
	// IsWorkedOn reports whether a path is one that people edit, unlike a package's. Such a folder is listed anew in
	// each scan, whatever its times say, and such a file is held in memory if it has just been written.
	IsWorkedOn(name string) bool
	// Unreadable is told what had to be left out.
	Unreadable(name string)
}

// Scanner reads one folder again and again. It reuses a file's hash, and a folder's names, while their tree.Stamp holds. It is safe for concurrent use.
type Scanner struct {
	root string

	mu   sync.Mutex
	last Entry
}

// NewScanner returns a scanner for the folder at an absolute path.
func NewScanner(root string) *Scanner { return &Scanner{root: root} }

// Scan reads the folder as it is now. Without a filter it takes everything as it is: a link with any target, and
// what is special or cannot be read with the type fs.ModeIrregular.
func (s *Scanner) Scan(filter Filter) (Entry, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := &walk{root: s.root, filter: filter, began: time.Now(), spare: make(chan struct{}, runtime.GOMAXPROCS(0)-1)}
	root, err := w.folder(unix.AT_FDCWD, s.root, ".", Entry{Mode: fs.ModeDir | RootPermissions}, s.last)
	if err != nil {
		return Entry{}, fmt.Errorf("read %s: %w", s.root, err)
	}
	s.last = root
	return root, nil
}

type walk struct {
	root   string
	filter Filter
	began  time.Time
	// spare has a place for each further goroutine.
	spare chan struct{}
	// entries and kept count what has been taken so far, and the bytes that are held of it.
	entries, kept atomic.Int64
}

// folder completes the entry of the folder that is called base in parent. old is that of the last scan.
func (w *walk) folder(parent int, base, name string, e, old Entry) (Entry, error) {
	fd, err := unix.Openat(parent, base, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	for errors.Is(err, unix.EINTR) {
		fd, err = unix.Openat(parent, base, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	}
	if err != nil {
		return Entry{}, err
	}
	defer func() { _ = unix.Close(fd) }()
	e.names = old.names
	if !old.stamp.Holds(e.stamp.Signature) || e.names == nil || w.isWorkedOn(name) {
		e.names, err = readNames(fd, old.names)
	}
	if err != nil {
		return Entry{}, err
	}
	names := *e.names
	if w.filter != nil {
		w.filter.Enter(name, names)
	}

	entries := make([]Entry, len(names))
	var below sync.WaitGroup
	for i, base := range names {
		was, _ := old.Folder.Child(base)
		child := Join(name, base)
		entries[i] = w.entry(fd, base, child, was)
		if !entries[i].Mode.IsDir() {
			continue
		}
		select {
		case w.spare <- struct{}{}:
			below.Go(func() {
				entries[i] = w.subfolder(fd, child, entries[i], was)
				<-w.spare
			})
		default:
			entries[i] = w.subfolder(fd, child, entries[i], was)
		}
	}
	below.Wait()

	entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.Name == "" })
	if old.Folder == nil || !slices.Equal(entries, old.Folder.Entries) {
		old = NewFolder(e.Name, e.Mode.Perm(), entries)
	}
	e.Size, e.Hash, e.Folder = old.Size, old.Hash, old.Folder
	return e, nil
}

func (w *walk) isWorkedOn(name string) bool { return w.filter != nil && w.filter.IsWorkedOn(name) }

// readNames lists an open folder, in order. It returns old if that has the same names.
func readNames(dir int, old *[]string) (*[]string, error) {
	var names []string
	var buffer [8 << 10]byte
	for {
		n, err := unix.ReadDirent(dir, buffer[:])
		if errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil {
			return nil, err
		} else if n == 0 {
			break
		}
		_, _, names = unix.ParseDirent(buffer[:n], -1, names)
	}
	slices.Sort(names)
	if old != nil && slices.Equal(names, *old) {
		return old, nil
	}
	return &names, nil
}

// subfolder, like entry, returns the zero value for what is left out.
func (w *walk) subfolder(parent int, name string, e, old Entry) Entry {
	// Check refuses such a tree, so there is no need to read on.
	if strings.Count(name, "/") >= MaxDepth || w.entries.Load() > 2*MaxEntries {
		return e
	}
	read, err := w.folder(parent, e.Name, name, e, old)
	switch {
	case err != nil:
		return w.unreadable(e.Name, name)
	case w.filter != nil && len(read.Folder.Entries) == 0 && !w.filter.TakesEmpty(name):
		return Entry{}
	}
	return read
}

// entry reads what is called base in the folder dir, but not the content of a folder.
func (w *walk) entry(dir int, base, name string, old Entry) Entry {
	var stat unix.Stat_t
	if err := statAt(dir, base, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return w.unreadable(base, name)
	}
	if stat.Mode&unix.S_IFMT == unix.S_IFLNK {
		target, follow := w.link(name)
		if target != "" {
			return Entry{Name: base, Mode: fs.ModeSymlink, Target: target}
		}
		if !follow || statAt(dir, base, &stat, 0) != nil {
			return Entry{}
		}
	} else if w.filter != nil && !w.filter.Takes(name, stat.Mode&unix.S_IFMT == unix.S_IFDIR) {
		return Entry{}
	}
	w.entries.Add(1)

	permissions := fs.FileMode(stat.Mode).Perm()
	switch kind := stat.Mode & unix.S_IFMT; {
	case kind == unix.S_IFREG:
		return w.file(Entry{Name: base, Mode: permissions, Size: stat.Size}, name, tree.SignatureOf(&stat), old)
	case kind == unix.S_IFDIR && (w.filter != nil || permissions&ownerAll == ownerAll):
		// Whoever makes this tree must be able to fill its folders.
		return Entry{Name: base, Mode: fs.ModeDir | permissions | ownerAll, stamp: tree.NewStamp(w.began, tree.SignatureOf(&stat))}
	case w.filter != nil:
		return Entry{}
	}
	return Entry{Name: base, Mode: fs.ModeIrregular}
}

func statAt(dir int, base string, stat *unix.Stat_t, flags int) error {
	for {
		if err := unix.Fstatat(dir, base, stat, flags); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func (w *walk) link(name string) (target string, follow bool) {
	if w.filter != nil {
		return w.filter.Link(name)
	}
	target, _ = os.Readlink(w.root + "/" + name)
	return target, false
}

func (w *walk) file(e Entry, name string, signature tree.Signature, old Entry) Entry {
	if old.Mode.IsRegular() && old.stamp.Holds(signature) {
		w.kept.Add(int64(len(old.kept)))
		return old
	}
	e.stamp = tree.NewStamp(w.began, signature)
	isBusy := w.isWorkedOn(name) && !signature.Predates(w.began.Add(-busyFor)) && e.Size <= maxKeptFile
	var content bytes.Buffer
	switch {
	case e.Size > MaxFileBytes:
		// Check refuses it.
		return e
	case isBusy && w.kept.Add(e.Size) <= maxKept && tree.ReadFile(w.root+"/"+name, &content) == nil:
		e.Hash, e.Size, e.kept = tree.HashBytes(content.Bytes()), int64(content.Len()), content.String()
	default:
		e.Hash = tree.HashFile(w.root + "/" + name)
	}
	if e.Hash == "" {
		return w.unreadable(e.Name, name)
	}
	if w.filter != nil {
		e.Mode |= ownerRead
	}
	return e
}

func (w *walk) unreadable(base, name string) Entry {
	if w.filter == nil {
		return Entry{Name: base, Mode: fs.ModeIrregular}
	}
	w.filter.Unreadable(name)
	return Entry{}
}
