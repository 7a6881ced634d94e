package workspaces

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"probe/internal/project/tree"
	"probe/internal/protocol/filetree"
)

var errMismatch = errors.New("does not match its hash")

// update turns the files of one workspace into another tree. It changes only what differs.
//
// It may stop at any point, since the next update begins with a scan.
type update struct {
	// root confines each write to the project's folder.
	root *os.Root
	// trash is the folder for what has been replaced, which may still have a wanted content.
	trash     string
	discarded map[tree.Hash]string
	moved     int
	// missing lists the files to write.
	missing []item
}

func byPath(a, b item) int { return strings.Compare(a.path, b.path) }

// prepare removes what the folder should not have, makes its folders and links, and lists the files that it lacks.
func (u *update) prepare(dir string, have, want *filetree.Folder) error {
	// This comes first, since two names may differ only in case, and be one name to the file system.
	for _, old := range have.All() {
		wanted, isWanted := want.Child(old.Name)
		if isWanted && (wanted.Same(old) || (wanted.Mode.IsDir() && old.Mode.IsDir())) {
			continue
		}
		if err := u.discard(filetree.Join(dir, old.Name), old); err != nil {
			return err
		}
	}
	for _, wanted := range want.All() {
		old, _ := have.Child(wanted.Name)
		if wanted.Same(old) {
			continue
		}
		if err := u.add(filetree.Join(dir, wanted.Name), old, wanted); err != nil {
			return explainClash(err)
		}
	}
	return nil
}

func (u *update) add(name string, old, wanted filetree.Entry) error {
	switch {
	case wanted.IsLink():
		return u.root.Symlink(wanted.Target, name)
	case !wanted.Mode.IsDir():
		u.missing = append(u.missing, item{name, wanted})
		return nil
	case !old.Mode.IsDir():
		if err := u.root.Mkdir(name, wanted.Mode.Perm()); err != nil {
			return err
		}
	}
	if old.Mode != wanted.Mode {
		if err := u.root.Chmod(name, wanted.Mode.Perm()); err != nil {
			return err
		}
	}
	return u.prepare(name, old.Folder, wanted.Folder)
}

// discard moves an entry to the trash. The scan that found it followed no link, so its path has none.
func (u *update) discard(name string, old filetree.Entry) error {
	u.moved++
	from, to := filepath.Join(u.root.Name(), name), filepath.Join(u.trash, strconv.Itoa(u.moved))
	if old.Mode.Type() == fs.ModeIrregular {
		return removeAll(from)
	}
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return old.Walk(to, func(file string, e filetree.Entry) error {
		if e.Mode.IsRegular() {
			u.discarded[e.Hash] = file
		}
		return nil
	})
}

// copyAtHand writes the missing files that this machine has, and returns the others. It looks among what was
// discarded, and at the same path in each of the sources.
func (u *update) copyAtHand(ctx context.Context, missing []item, sources []string) (lacking []item, err error) {
	var mu sync.Mutex
	err = each(ctx, missing, func(one item) error {
		if one.entry.Size == 0 {
			return u.write(one, strings.NewReader(""))
		}
		candidates := []string{u.discarded[one.entry.Hash]}
		for _, source := range sources {
			candidates = append(candidates, filepath.Join(source, one.path))
		}
		for _, candidate := range candidates {
			if copied, err := u.copyIfSame(one, candidate); copied || err != nil {
				return err
			}
		}
		mu.Lock()
		defer mu.Unlock()
		lacking = append(lacking, one)
		return nil
	})
	slices.SortFunc(lacking, byPath)
	return lacking, err
}

func (u *update) copyIfSame(one item, from string) (copied bool, err error) {
	if info, err := os.Stat(from); err != nil || !info.Mode().IsRegular() || info.Size() != one.entry.Size {
		return false, nil //nolint:nilerr // The next candidate may do.
	}
	file, err := os.Open(from)
	if err != nil {
		return false, nil //nolint:nilerr // The next candidate may do.
	}
	defer func() { _ = file.Close() }()
	err = u.write(one, file)
	if errors.Is(err, errMismatch) {
		return false, nil
	}
	return err == nil, err
}

// copyOwn takes a runner's own file as it is now, since its user may be writing it.
func (u *update) copyOwn(one item, folder string) error {
	file, err := os.Open(filepath.Join(folder, one.path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if err := u.create(one, file); err != nil {
		return err
	}
	// It may be a cache that a package compiled from the checkout's sources, which must not pass for newer than the run's.
	return u.root.Chtimes(one.path, time.Time{}, time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC))
}

// write leaves no file that does not match its hash.
func (u *update) write(one item, content io.Reader) error {
	if err := u.create(one, content); err != nil {
		return err
	}
	if tree.HashFile(filepath.Join(u.root.Name(), one.path)) == one.entry.Hash {
		return nil
	}
	if err := u.root.Remove(one.path); err != nil {
		return err
	}
	return fmt.Errorf("%s %w", one.path, errMismatch)
}

func (u *update) create(one item, content io.Reader) error {
	file, err := u.root.OpenFile(one.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return explainClash(err)
	}
	_, err = io.Copy(file, io.LimitReader(content, filetree.MaxFileBytes))
	return errors.Join(err, file.Chmod(one.entry.Mode.Perm()), file.Close())
}

func explainClash(err error) error {
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("its file system takes two of the project's names for one, as when they differ only in case (%w)", err)
	}
	return err
}

// removeAll also removes folders that a test has made read-only.
func removeAll(name string) error {
	if os.RemoveAll(name) == nil {
		return nil
	}
	_ = filepath.WalkDir(name, func(dir string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(dir, 0o700)
		}
		return nil
	})
	return os.RemoveAll(name)
}
