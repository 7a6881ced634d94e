package mutant

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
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

// rewrites is the account that forks keep of the files which their tests change and put back.
// The PHP side's Confine/Rewrites describes its folder.
type rewrites struct {
	project project.Project
	folder  string
	files   []string
}

const (
	absent tree.Hash = "absent"
	// halfWritten is what a fork has left if it was killed in the middle of a change.
	halfWritten tree.Hash = "?"
)

// around runs forks, and then undoes what they left of their changes to the files.
func (r rewrites) around(run func() error) error {
	if len(r.files) == 0 {
		return run()
	}
	paths, modes := make([]string, len(r.files)), make([]fs.FileMode, len(r.files))
	for i, file := range r.files {
		paths[i], modes[i] = r.project.Path(file), 0o600
		if info, err := os.Stat(paths[i]); err == nil {
			modes[i] = info.Mode().Perm()
		}
	}
	err := cmp.Or(os.RemoveAll(r.folder), os.MkdirAll(r.folder, 0o700))
	if err == nil {
		err = os.WriteFile(filepath.Join(r.folder, "files"), []byte(strings.Join(paths, "\x00")), 0o600)
	}
	if err != nil {
		return fault.New(fault.State, "A runner cannot write its scratch files: %v. Free some space there.", err)
	}
	defer func() { _ = os.RemoveAll(r.folder) }()

	err = run()
	for place := range r.files {
		err = cmp.Or(r.restore(place, modes[place]), err)
	}
	return err
}

// restore gives a file the newest content that the tests did not write. Any other that may be the user's is set aside.
// It is an error if someone else has written the file.
func (r rewrites) restore(place int, mode fs.FileMode) error {
	file, notes := r.files[place], filepath.Join(r.folder, strconv.Itoa(place))
	var found []tree.Hash
	for _, hash := range readList(notes + ".found") {
		found = append(found, tree.Hash(hash))
	}
	if len(found) == 0 {
		return nil
	}
	note, _ := bounded.Generated.ReadFile(notes + ".left")
	left, present := tree.Hash(note), cmp.Or(tree.HashFile(r.project.Path(file)), absent)
	if present != left && left != halfWritten {
		found = append(found, present)
	}
	// What a program of the tests' wrote cannot be told from an edit.
	_, err := os.Stat(filepath.Join(r.folder, "program"))
	wanted := found[len(found)-1]
	if err == nil {
		wanted = found[0]
	}

	others := slices.Clone(found)
	if left == halfWritten {
		others = append(others, present)
	}
	read := func(hash tree.Hash) ([]byte, error) {
		if hash == present {
			return bounded.Generated.ReadFile(r.project.Path(file))
		}
		return bounded.Generated.ReadFile(filepath.Join(r.folder, string(hash)))
	}
	for _, hash := range slices.DeleteFunc(others, func(hash tree.Hash) bool { return hash == wanted || hash == absent }) {
		content, err := read(hash)
		if err := cmp.Or(err, r.project.EnsureHome()); err != nil {
			return cannotRestore(file, err)
		}
		if err := writeFile(r.asidePath(file, hash), content, 0o600); err != nil {
			return cannotRestore(file, err)
		}
	}
	if wanted != present && wanted != absent {
		content, err := read(wanted)
		if err == nil {
			err = writeFile(r.project.Path(file), content, mode)
		}
		if err != nil {
			return cannotRestore(file, err)
		}
	}
	if wanted != found[0] {
		return fault.New(fault.Changed, "%s was edited while a mutant's tests had it rewritten. Probe kept the edit, and what the file held before is in %s. Compare the two, and run it again.",
			file, r.asidePath(file, found[0]))
	}
	return nil
}

func (r rewrites) asidePath(file string, content tree.Hash) string {
	return filepath.Join(r.project.Home, "set-aside", file+"."+string(content))
}

func writeFile(path string, content []byte, mode fs.FileMode) error {
	return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, mode))
}

func cannotRestore(file string, err error) error {
	return fault.New(fault.State, "A mutant left %s rewritten, and Probe cannot put it back: %v. Restore it yourself.", file, err)
}
