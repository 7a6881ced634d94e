package project

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"

	"probe/internal/base/fault"
	"probe/internal/project/place"
)

// Key names the project on this machine, in letters and digits.
func (p Project) Key() string { return place.Place(p).Key() }

// CacheFile names a file of state that serves any checkout, and that CI may carry from job to job.
func (p Project) CacheFile(name string) string { return filepath.Join(p.Home, "cache", name) }

// WarmFile names a file in the part of the cache that only saves the next call's start some work.
func (p Project) WarmFile(name string) string { return p.CacheFile("warm/" + name) }

// SharedImages matches the names of the images in PreparedDir that serve every runner.
const SharedImages = "database-v*"

// PreparedDir holds the database images, for all runners and daemons.
func (p Project) PreparedDir() string { return filepath.Join(p.Home, "prepared") }

// ViewFile names a file of state that holds only for this view of the project. A container and its
// host share Home, each under a root and with a PHP of its own.
func (p Project) ViewFile(name string) string { return filepath.Join(p.Home, "roots", p.Key(), name) }

// Token is a slot's UNIQUE_TEST_TOKEN, and the number in its databases' names. It differs between
// machines, users, checkouts and slots.
func (p Project) Token(slot int) string {
	host, _ := os.Hostname()
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d\x00%s", host, os.Getuid(), p.Key()))
	return fmt.Sprintf("%d%03d", 1_000_000+binary.BigEndian.Uint32(sum[:])%9_000_000, slot)
}

// RuntimeDir is the private folder for the project's socket, locks and slots. These belong to one
// machine, so it lies outside the project. This does not create it.
func (p Project) RuntimeDir() string { return filepath.Join(place.UserDir(), p.Key()) }

// EnsureRuntimeDir creates RuntimeDir.
func (p Project) EnsureRuntimeDir() (string, error) {
	dir := p.RuntimeDir()
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return "", fault.New(fault.State, "Probe cannot create its private folder: %v. Make /tmp or TMPDIR writable.", err)
	}
	if err := p.CheckRuntimeDir(); err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o700)
}

// CheckRuntimeDir refuses a folder that another user could have prepared: whoever owns the socket
// gets the caller's environment.
func (p Project) CheckRuntimeDir() error {
	parent := place.UserDir()
	info, err := os.Lstat(parent)
	if os.IsNotExist(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if !place.IsPrivate(info) {
		return fault.New(fault.State, "%s must be a folder that is yours alone (mode 700). Remove it, and Probe will make it anew.", parent)
	}
	return nil
}
