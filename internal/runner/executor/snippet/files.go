package snippet

import (
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"probe/internal/project/tree"
)

// maxStatWorkers bounds the CPUs that look at the files.
const maxStatWorkers = 4

// fileSet has the signatures of the files that are looked at before every snippet.
type fileSet struct {
	root  string
	known map[string]bool
	files []signedFile
	// sorted means that neighbours in files are neighbours on disk, which the kernel looks up sooner.
	sorted bool
}

type signedFile struct {
	path      string
	signature tree.Signature
}

// newFileSet returns an empty one. Its files may be anywhere, but those under root are the quickest to look at.
func newFileSet(root string) *fileSet { return &fileSet{root: root, known: map[string]bool{}} }

// has reports whether the file was added.
func (s *fileSet) has(path string) bool { return s.known[path] }

// add notes a file's signature, unless it has one already. The path is absolute.
func (s *fileSet) add(path string, signature tree.Signature) {
	if !s.known[path] {
		s.known[path], s.files, s.sorted = true, append(s.files, signedFile{path, signature}), false
	}
}

// changed looks at every file, and returns those that now have another signature.
func (s *fileSet) changed() []string {
	if !s.sorted {
		slices.SortFunc(s.files, func(a, b signedFile) int { return strings.Compare(a.path, b.path) })
		s.sorted = true
	}
	parts := slices.Collect(slices.Chunk(s.files, len(s.files)/min(runtime.GOMAXPROCS(0), maxStatWorkers)+1))
	changed := make([][]string, len(parts))
	var looking sync.WaitGroup
	for i, part := range parts {
		looking.Go(func() { changed[i] = changedAmong(part, s.root) })
	}
	looking.Wait()
	return slices.Concat(changed...)
}

// changedAmong opens root anew, since another folder may have taken its place. Paths from there spare the kernel a part of each walk.
func changedAmong(files []signedFile, root string) (changed []string) {
	folder, err := unix.Open(root, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err == nil {
		defer func() { _ = unix.Close(folder) }()
	}
	prefix := root + "/"
	for _, file := range files {
		var now tree.Signature
		var stat unix.Stat_t
		switch within, inside := strings.CutPrefix(file.path, prefix); {
		case err != nil || !inside || within == "" || within[0] == '/':
			now = tree.Stat(file.path)
		case unix.Fstatat(folder, within, &stat, 0) == nil:
			now = tree.SignatureOf(&stat)
		}
		if now != file.signature {
			changed = append(changed, file.path)
		}
	}
	return changed
}
