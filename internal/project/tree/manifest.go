package tree

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
)

// File is one entry of a Manifest.
type File struct {
	// Path is relative to the manifest's folder, with slashes.
	Path string
	// Hash is that of a regular file's whole content. It is empty if the file was not read, or could not be.
	Hash Hash
	// Mode is the type and the permissions. It is 0 for a file that a Snapshot only lists.
	Mode fs.FileMode
	// Target is where a link points.
	Target string
	stamp  Stamp
}

// IsPHP reports whether a file of a Snapshot is PHP source.
func (f File) IsPHP() bool { return f.Hash != "" && !strings.HasPrefix(path.Base(f.Path), ".env") }

// Manifest lists files with their full hashes and modes. Every identity of a checkout derives from one, and
// they differ only in which files they take: a Snapshot's sums, the terms that a runner on another machine
// must meet, and the fingerprint in a pipeline's receipt.
type Manifest []File

// Sum identifies the files in their order: each one's path, content and executable bit, or a link's target.
// Folders and special files do not count. Receipts store it, so the way it is made cannot change.
func (m Manifest) Sum() Hash {
	digest := NewDigest()
	for _, file := range m {
		switch {
		case file.Mode&fs.ModeSymlink != 0:
			digest.Add(file.Path, "link", file.Target)
		case file.Mode.IsRegular():
			content := string(file.Hash)
			if content == "" {
				content = fmt.Sprint("unreadable", file.stamp.Signature)
			}
			digest.Add(file.Path, fmt.Sprint(file.Mode&0o100 != 0), content)
		}
	}
	return digest.Sum()
}

// sums returns one hash of all the paths, and one of the paths and content of the files that have been read.
func (m Manifest) sums() (names, content Hash) {
	ofNames, ofContent := NewDigest(), NewDigest()
	for _, file := range m {
		ofNames.Add(file.Path)
		if file.Hash != "" {
			ofContent.Add(file.Path, string(file.Hash))
		}
	}
	return ofNames.Sum(), ofContent.Sum()
}

// Entry reads what is at an absolute path, and gives it that name in a manifest. A link is not followed.
func (s *Scanner) Entry(name, path string) (file File, exists bool) {
	return s.entry(name, path, os.Lstat)
}

// EntryThroughLinks is Entry for what a link points to.
func (s *Scanner) EntryThroughLinks(name, path string) (file File, exists bool) {
	return s.entry(name, path, os.Stat)
}

func (s *Scanner) entry(name, path string, stat func(string) (fs.FileInfo, error)) (File, bool) {
	info, err := stat(path)
	if err != nil {
		return File{}, false
	}
	file := File{Path: name, Mode: info.Mode()}
	switch {
	case file.Mode&fs.ModeSymlink != 0:
		file.Target, _ = os.Readlink(path)
	case file.Mode.IsRegular():
		file.Hash = s.Hash(path)
		if file.Hash == "" {
			file.stamp.Signature = Stat(path)
		}
	}
	return file, true
}
