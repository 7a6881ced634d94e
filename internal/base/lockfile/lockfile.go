// Package lockfile holds locks that the kernel releases when their process dies.
package lockfile

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// ErrHeld means that another process has the lock.
var ErrHeld = errors.New("the lock is held")

// Lock is a held lock.
type Lock struct{ file *os.File }

// Wait takes the lock, waiting for it if need be.
func Wait(path string) (*Lock, error) { return take(path, unix.LOCK_EX) }

// Try takes the lock, or returns ErrHeld.
func Try(path string) (*Lock, error) { return take(path, unix.LOCK_EX|unix.LOCK_NB) }

func take(path string, how int) (*Lock, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Flock(int(file.Fd()), how)
	}
	if err == nil {
		return &Lock{file}, nil
	}
	_ = file.Close()
	if errors.Is(err, unix.EWOULDBLOCK) {
		return nil, ErrHeld
	}
	return nil, fmt.Errorf("lock %s: %w", path, err)
}

// Folder locks a folder itself, waiting if need be. Where the file system has no locks, it goes on without one.
func Folder(path string) (*Lock, error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	for errors.Is(unix.Flock(int(folder.Fd()), unix.LOCK_EX), unix.EINTR) {
	}
	return &Lock{folder}, nil
}

// Release gives the lock up. The file stays, since removing it would let two processes hold two locks.
func (l *Lock) Release() { _ = l.file.Close() }

// IsHeld reports whether a process holds the lock. It creates nothing.
func IsHeld(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	return errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
}
