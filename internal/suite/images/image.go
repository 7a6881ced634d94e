package images

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"probe/internal/project/tree"
)

// sumLength is that of the checksum with which an image's file starts.
const sumLength = 32

// image is a file as Prepared/Database/Store.php writes it: a checksum, a line of JSON, and the rest in PHP's own format.
type image struct {
	label
	stored, rest []byte
}

// label is that line.
type label struct {
	// Portable means that the image would serve a later call on another machine.
	Portable bool `json:"portable"`
	// Call is the one that made it.
	Call string `json:"call"`
	// Files has the hash of each of the project's files that the image rests on, and Packages the stamp of each package's.
	Files     map[string]tree.Hash `json:"files"`
	Packages  map[string]stamp     `json:"packages"`
	Variables []string             `json:"variables"`
}

// stamp is a file's ctime in seconds, and its size.
type stamp [2]int64

func stampOf(path string) stamp {
	file := tree.Stat(path)
	return stamp{file.Ctime / int64(time.Second), file.Size}
}

// parse gives the zero value for a damaged file.
func parse(stored []byte) image {
	if len(stored) < sumLength || tree.Hash(stored[:sumLength]) != tree.HashBytes(stored[sumLength:]) {
		return image{}
	}
	line, rest, _ := bytes.Cut(stored[sumLength:], []byte("\n"))
	parsed := image{stored: stored, rest: rest}
	if json.Unmarshal(line, &parsed.label) != nil {
		return image{}
	}
	return parsed
}

// hasSamePackages reports whether the image is portable, and was made or restored with the packages' files that are there now.
func (i image) hasSamePackages() bool {
	for path, was := range i.Packages {
		if stampOf(path) != was {
			return false
		}
	}
	return i.Portable
}

// inputs hashes the files that the image rests on, and reports whether they are still what it was made from.
func (i image) inputs() (files map[string]tree.Hash, same bool) {
	files = hashes(slices.Concat(slices.Collect(maps.Keys(i.Files)), slices.Collect(maps.Keys(i.Packages))))
	for path, was := range i.Files {
		if files[path] != was {
			return nil, false
		}
	}
	return files, i.hasSamePackages()
}

// restamped is the image's file for this checkout, whose packages have the same content but other ctimes.
// It fails if one of those is not before the Unix time settled.
func (i image) restamped(settled int64) (stored []byte, ok bool) {
	for path := range i.Packages {
		i.Packages[path] = stampOf(path)
		if i.Packages[path][0] >= settled {
			return nil, false
		}
	}
	line, err := json.Marshal(i.label)
	text := slices.Concat(line, []byte("\n"), i.rest)
	return append([]byte(tree.HashBytes(text)), text...), err == nil && i.Portable
}
