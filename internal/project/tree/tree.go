// Package tree takes snapshots of a project's files.
//
// Content decides: a hash is reused only while the file's size, inode, mtime and ctime hold and
// predate the hashing. Nothing here depends on a watcher.
package tree

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
)

// Hash identifies content. It is empty for a file that is missing or cannot be read.
type Hash string

// Sum hashes a list of strings, keeping them apart.
func Sum(parts ...string) Hash {
	digest := NewDigest()
	digest.Add(parts...)
	return digest.Sum()
}

// Digest hashes a list of strings as it grows.
type Digest struct{ hasher *xxh3.Hasher }

// NewDigest starts an empty list.
func NewDigest() Digest { return Digest{xxh3.New()} }

// Add appends strings.
func (d Digest) Add(parts ...string) {
	var size [8]byte
	for _, part := range parts {
		binary.LittleEndian.PutUint64(size[:], uint64(len(part)))
		_, _ = d.hasher.Write(size[:])
		_, _ = d.hasher.WriteString(part)
	}
}

// Sum is the hash of the list so far.
func (d Digest) Sum() Hash { return encode(d.hasher.Sum128()) }

func encode(sum xxh3.Uint128) Hash {
	bytes := sum.Bytes()
	return Hash(hex.EncodeToString(bytes[:]))
}

// HashBytes hashes a file's content.
func HashBytes(content []byte) Hash { return encode(xxh3.Hash128(content)) }

// Snapshot is the project's files at one moment, without installed packages and generated files.
// It does not change.
type Snapshot struct {
	// Files are sorted by path. Only PHP source and dotenv files have been read, and have a Hash.
	Files Manifest
	// Unwalked are the folders that were left out, and links to folders.
	Unwalked []string
	// Links are the symbolic links, whether to a file, to a folder or to nothing.
	Links []string
	// Names changes when a file is added, removed or renamed.
	Names Hash
	// Code changes when a file with a Hash does.
	Code Hash
}

// Lookup finds a file by its path.
func (s *Snapshot) Lookup(path string) (File, bool) {
	at, found := slices.BinarySearchFunc(s.Files, path, func(f File, path string) int { return strings.Compare(f.Path, path) })
	if !found {
		return File{}, false
	}
	return s.Files[at], true
}

// Hash returns a file's hash, or "" if the snapshot has none.
func (s *Snapshot) Hash(path string) Hash {
	file, _ := s.Lookup(path)
	return file.Hash
}

// saveTime is how long an editor may take between writing a file and moving it into place.
const saveTime = 100 * time.Millisecond

// LastBackdating is the time of the latest change to PHP source that left an older mtime, as `cp -p`, `mv` and `rsync` do.
// A cache that compares mtimes may have missed that change. It is zero if there is none.
func (s *Snapshot) LastBackdating() (ctime int64) {
	for _, file := range s.Files {
		if file.IsPHP() && file.stamp.Signature.Mtime < file.stamp.Signature.Ctime-int64(saveTime) {
			ctime = max(ctime, file.stamp.Signature.Ctime)
		}
	}
	return ctime
}
