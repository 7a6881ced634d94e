package mutant

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"probe/internal/base/bounded"
	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/project/tree"
)

// putBack lists the project's files that the fork in that scratch folder changed, and left as they were.
func putBack(p project.Project, vendor, scratch string) (files []string) {
	for _, note := range readList(filepath.Join(scratch, "guard.before")) {
		before, path, _ := strings.Cut(note, " ")
		file := strings.TrimPrefix(path, p.Root+"/")
		// The test framework writes its own caches anew in each run.
		if !project.Under(file, vendor) && !strings.HasPrefix(file, ".phpunit.") && tree.HashFile(path) == tree.Hash(before) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// original is a file as it was before a mutant ran.
type original struct {
	path    string
	content []byte
	mode    fs.FileMode
}

// readOriginals leaves out a file that is not there.
func readOriginals(p project.Project, files []string) (originals []original, err error) {
	for _, file := range files {
		info, err := os.Stat(p.Path(file))
		if err != nil {
			continue
		}
		content, err := bounded.Generated.ReadFile(p.Path(file))
		if err != nil {
			return nil, fault.New(fault.State, "Your tests rewrite %s, and Probe cannot keep it safe from a mutant: %v. Make it readable.", file, err)
		}
		originals = append(originals, original{path: p.Path(file), content: content, mode: info.Mode().Perm()})
	}
	return originals, nil
}

// restore writes back those that differ.
func restore(originals []original) (err error) {
	for _, o := range originals {
		if tree.HashFile(o.path) != tree.HashBytes(o.content) {
			err = errors.Join(err, os.MkdirAll(filepath.Dir(o.path), 0o755), os.WriteFile(o.path, o.content, o.mode))
		}
	}
	if err != nil {
		return fault.New(fault.State, "A mutant left a file rewritten, and Probe cannot put it back: %v. Restore it yourself.", err)
	}
	return nil
}
