// Package place says where a project, its state and its daemon's socket are.
//
// Package project builds on it, and words the errors. This one imports next to nothing, so that the probe binary can use it.
package place

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"probe/internal/base/environ"
)

// DefaultHome is the folder of Probe's state, within the project.
const DefaultHome = ".probe"

// Place is a project's root and the folder of its state. Both are absolute and free of symbolic links.
type Place struct{ Root, Home string }

// FindRoot returns dir if that is given, and else the nearest project above cwd. It returns "" if there is no composer.json.
func FindRoot(dir, cwd string) string {
	for root := Absolute(dir, cwd); ; root = filepath.Dir(root) {
		if info, err := os.Stat(filepath.Join(root, "composer.json")); err == nil && info.Mode().IsRegular() {
			return root
		}
		if dir != "" || root == filepath.Dir(root) {
			return ""
		}
	}
}

// At returns the place of the project in root, for a caller with that environment.
func At(root string, env environ.Env) (Place, error) {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return Place{}, err
	}
	home := env.Get("PROBE_HOME")
	if home == "" {
		home = DefaultHome
	}
	return Place{Root: root, Home: WithoutLinks(Absolute(home, root))}, nil
}

// Key names the project on this machine, in letters and digits.
func (p Place) Key() string {
	sum := sha256.Sum256([]byte(p.Root + "\x00" + p.Home))
	return hex.EncodeToString(sum[:8])
}

// Socket is where the project's daemon listens.
func (p Place) Socket(env environ.Env) string {
	if given := env.Get("PROBE_SOCKET"); given != "" {
		return Absolute(given, p.Root)
	}
	return filepath.Join(UserDir(), p.Key(), "probe.sock")
}

// UserDir holds a folder for each of the user's projects, named by its key. It is short, to fit a socket's name,
// and does not follow TMPDIR, so that every shell finds the same daemon. Its path is free of links, since PHP
// reports the files in it by their real paths, and /tmp is a link on macOS.
func UserDir() string {
	const writable = 2
	base := "/tmp"
	if syscall.Access(base, writable) != nil {
		base = os.TempDir()
	}
	return filepath.Join(WithoutLinks(base), "probe-"+strconv.Itoa(os.Getuid()))
}

// IsPrivate reports whether this is a folder that is the user's alone.
func IsPrivate(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && info.IsDir() && int(stat.Uid) == os.Getuid() && info.Mode().Perm()&0o077 == 0
}

// Absolute resolves a path against a folder.
func Absolute(path, dir string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// WithoutLinks resolves the symbolic links in as much of a path as exists.
func WithoutLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(WithoutLinks(parent), filepath.Base(path))
	}
	return path
}
