package input

import (
	"bytes"
	"context"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"probe/internal/project"
	"probe/internal/project/tree"
)

// The values of a path that is no readable file. Present is that of Exists for a file.
const (
	Absent  = "absent"
	Folder  = "dir"
	Special = "special"
	Present = "file"
)

// Created is the value of Wrote for a path that the test made.
const Created = "created"

// IsManifest reports whether the path is one of the PHP files that Laravel derives from others, and makes again when they are gone.
func IsManifest(name string) bool { return strings.HasPrefix(name, "bootstrap/cache/") }

// hashLength keeps 64 bits, which tell two states of one input apart.
const hashLength = 16

// Short cuts a hash to the length of a value.
func Short[T ~string](hash T) string { return string(hash[:min(len(hash), hashLength)]) }

// Disk reads files and folders. A hash is reused only while the file's signature holds and predates
// the hashing. It is safe for concurrent use.
type Disk struct {
	project project.Project
	// values has the value of each File key, by name.
	values tree.Cache[string]
	// mentions caches the searches of Mentions.
	mentions sync.Map
	// outlines has an outlined for each file that was split.
	outlines sync.Map
	// words caches the searches of hasWord.
	words sync.Map
	// languages caches the answers of Language.
	languages sync.Map
	// hasReadAhead means that a call has started to fill the caches above. See Values.ReadAhead.
	hasReadAhead atomic.Bool
}

// NewDisk returns a reader for the project.
func NewDisk(p project.Project) *Disk { return &Disk{project: p} }

// Value answers a key for which OnDisk holds. vendor is the folder of the installed packages.
func (d *Disk) Value(key Key, vendor string) string {
	name := key.Name
	switch key.Kind {
	case File:
		value, _ := d.File(name, vendor)
		return value
	case Listing:
		if entries, isFolder := d.Entries(name); isFolder {
			return HashEntries(entries)
		}
		return Absent
	default:
		var stat unix.Stat_t
		return kindOf(&stat, unix.Stat(d.project.Path(name), &stat))
	}
}

func kindOf(stat *unix.Stat_t, err error) string {
	switch {
	case err != nil:
		return Absent
	case stat.Mode&unix.S_IFMT == unix.S_IFDIR:
		return Folder
	case stat.Mode&unix.S_IFMT == unix.S_IFREG:
		return Present
	}
	return Special
}

// File returns the value of a File key, and the file's signature from before it was read.
func (d *Disk) File(name, vendor string) (string, tree.Signature) {
	var stat unix.Stat_t
	began, file := time.Now(), d.project.Path(name)
	if kind := kindOf(&stat, unix.Stat(file, &stat)); kind != Present {
		return kind, tree.Signature{}
	}
	signature := tree.SignatureOf(&stat)
	value := d.values.GetStamped(name, tree.NewStamp(began, signature), func() string {
		inVendor, isVendor := strings.CutPrefix(name, vendor+"/")
		value := Short(hashContent(file, inVendor, isVendor))
		if stat.Mode&unix.S_IXUSR != 0 {
			value += "x"
		}
		return value
	})
	return value, signature
}

func hashContent(file, inVendor string, isVendor bool) tree.Hash {
	essence := essenceOf(inVendor)
	if !isVendor || essence == nil {
		return tree.HashFile(file)
	}
	var content bytes.Buffer
	if tree.ReadFile(file, &content) != nil {
		return ""
	}
	return essence(content.Bytes())
}

// Entries returns the sorted names in a folder, leaving out the same ones as the PHP side.
func (d *Disk) Entries(name string) (entries []string, isFolder bool) {
	folder, err := os.Open(d.project.Path(name))
	if err != nil {
		return nil, false
	}
	defer func() { _ = folder.Close() }()
	entries, err = folder.Readdirnames(-1)
	if err != nil {
		return nil, false
	}
	entries = slices.DeleteFunc(entries, func(name string) bool {
		return name == ".git" || name == ".probe" || name == ".phpunit.cache" || name == ".phpunit.result.cache"
	})
	slices.Sort(entries)
	return entries, true
}

// HashEntries is the value of a Listing with these sorted names. It matches the PHP side's hash.
func HashEntries(entries []string) string {
	return Short(tree.HashBytes([]byte(strings.Join(entries, "/"))))
}

// Packages is the value of Vendor: every file of every package, also of one that is linked, and of the
// project's node_modules. It comes with the signature of the file that was written last. It is empty if ctx ends first.
func (d *Disk) Packages(ctx context.Context, vendor string) (value string, newest tree.Signature) {
	const maxLinkDepth = 3
	digest := tree.NewDigest()
	var walk func(folder string, depth int)
	walk = func(folder string, depth int) {
		entries, _ := os.ReadDir(d.project.Path(folder))
		for _, entry := range entries {
			name := path.Join(folder, entry.Name())
			if ctx.Err() != nil || isScratch(folder, entry.Name()) {
				continue
			}
			if value, signature := d.File(name, vendor); value != Folder {
				digest.Add(name, value)
				if signature.Ctime > newest.Ctime {
					newest = signature
				}
			} else if entry.IsDir() || depth < maxLinkDepth {
				walk(name, depth+1)
			}
		}
	}
	walk(vendor, 1)
	walk(nodeModules, 1)
	if ctx.Err() != nil {
		return "", tree.Signature{}
	}
	return Short(digest.Sum()), newest
}

const nodeModules = "node_modules"

// isScratch reports whether an entry among packages is one that tools write as they run, or a PHP package's own front-end tools.
func isScratch(folder, entry string) bool {
	if project.Under(folder, nodeModules) {
		return entry == ".git" || entry == ".cache" || entry == ".tmp" || strings.HasPrefix(entry, ".vite")
	}
	return entry == ".git" || entry == ".temp" || entry == nodeModules
}
