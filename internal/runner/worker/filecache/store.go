package filecache

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"probe/internal/base/atomicfile"
	"probe/internal/base/bounded"
	"probe/internal/base/lockfile"
	"probe/internal/project/tree"
)

const (
	// maxBytes bounds the entries of one store.
	maxBytes = 256 << 20
	// One store for another PHP or folder is kept, unless it has not been used for this long.
	maxIdle   = 7 * 24 * time.Hour
	indexName = "index.json"
)

// store is a folder of entries for one PHP and one vendor folder, each named by its hash, with their index.
// Readers take no lock, since they check each entry.
type store struct{ dir string }

// index has the entries by their scripts' paths in the vendor folder.
type index map[string]stored

type stored struct {
	// Source is the hash of the script, and Sum that of its entry.
	Source tree.Hash `json:"source"`
	Sum    tree.Hash `json:"sum"`
	Size   int64     `json:"size"`
}

func (x index) size() (total int64) {
	for _, entry := range x {
		total += entry.Size
	}
	return total
}

func (s store) path(entry stored) string {
	return filepath.Join(s.dir, filepath.Base(string(entry.Sum)))
}

// index is empty if there is none, or it is damaged.
func (s store) index() index {
	var x index
	text, _ := bounded.Written.ReadFile(filepath.Join(s.dir, indexName))
	if json.Unmarshal(text, &x) != nil || x == nil {
		return index{}
	}
	return x
}

// update changes the index with no other writer in between, and removes each file that it does not list.
func (s store) update(change func(index)) {
	if os.MkdirAll(s.dir, 0o700) != nil {
		return
	}
	lock, err := lockfile.Folder(s.dir)
	if err != nil {
		return
	}
	defer lock.Release()
	x := s.index()
	change(x)
	// Strings and numbers can always be encoded.
	text, _ := json.Marshal(x)
	_ = atomicfile.Write(filepath.Join(s.dir, indexName), text, atomicfile.Options{Draft: indexName + ".new", Mode: 0o600})

	listed := map[string]bool{indexName: true}
	for _, entry := range x {
		listed[string(entry.Sum)] = true
	}
	files, _ := os.ReadDir(s.dir)
	for _, file := range files {
		if !listed[file.Name()] {
			_ = os.RemoveAll(filepath.Join(s.dir, file.Name()))
		}
	}
}

func (s store) markUsed() { _ = os.Chtimes(filepath.Join(s.dir, indexName), time.Time{}, time.Now()) }

func (s store) lastUsed() int64 {
	return cmp.Or(tree.Stat(filepath.Join(s.dir, indexName)).Mtime, tree.Stat(s.dir).Mtime)
}

// trimOthers removes the stores beside this one, apart from the latest.
func (s store) trimOthers() {
	var others []store
	folders, _ := os.ReadDir(filepath.Dir(s.dir))
	for _, folder := range folders {
		if folder.Name() != filepath.Base(s.dir) {
			others = append(others, store{filepath.Join(filepath.Dir(s.dir), folder.Name())})
		}
	}
	slices.SortFunc(others, func(a, b store) int { return cmp.Compare(b.lastUsed(), a.lastUsed()) })
	for i, other := range others {
		if i > 0 || time.Since(time.Unix(0, other.lastUsed())) > maxIdle {
			_ = os.RemoveAll(other.dir)
		}
	}
}
