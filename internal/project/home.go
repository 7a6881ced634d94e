package project

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"probe/internal/base/fault"
	"probe/internal/project/place"
	"probe/internal/project/tree"
)

// ignoreAll is the .gitignore that Probe puts in its folder, and by which it knows the folder again.
const ignoreAll = "*\n"

// restorable matches what a folder may hold before Probe has marked it: state that CI restored, and what a new volume has.
var restorable = regexp.MustCompile(`^(cache/((records|history|outcomes|sources)\.json|mutants/|warm/)|pipelines/(runs|logs)/|roots/[0-9a-f]{16}/|lost\+found/)`)

// checkHome refuses a folder that holds others' files. Probe would hide them from git, and would not see them change.
func (p Project) checkHome() error {
	held := ""
	switch rel, err := filepath.Rel(p.Home, p.Root); {
	case err == nil && filepath.IsLocal(rel):
		held = "the project"
	case p.hasDefaultHome():
	case !p.homeIsMarked():
		held = firstFile(p.Home, func(name string) bool { return !restorable.MatchString(name) })
		// Another call may have marked the folder and begun to fill it meanwhile.
		if held == ".gitignore" && !tree.HasContent(filepath.Join(p.Home, held)) || p.homeIsMarked() {
			held = ""
		}
	case Under(p.Home, p.Root) && firstFile(p.Home, func(name string) bool { return strings.HasSuffix(name, ".php") }) != "":
		held = "PHP files of the project"
	}
	if held != "" {
		return fault.New(fault.Config, "PROBE_HOME is %s, which holds %s. Name a folder that is Probe's alone.", p.Home, held)
	}
	return nil
}

func (p Project) hasDefaultHome() bool {
	return p.Home == place.WithoutLinks(p.Path(place.DefaultHome))
}

func (p Project) homeIsMarked() bool {
	return string(tree.Head(filepath.Join(p.Home, ".gitignore"), 16)) == ignoreAll
}

// firstFile returns the path within dir of the first file that fits, or "".
func firstFile(dir string, fits func(name string) bool) (found string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && fits(name) {
			found = name
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// HomeInside is Home relative to the root, if it lies there.
func (p Project) HomeInside() string { return strings.TrimPrefix(p.Home, p.Root+"/") }

// EnsureHome creates the state folder, which ignores itself in git. It holds what tests and steps printed, so it is its owner's alone.
func (p Project) EnsureHome() error {
	// CI makes the folder when it restores a cache. On a mount that has no modes, this fails and nothing can be done.
	if info, err := os.Stat(p.Home); err == nil && info.IsDir() && info.Mode().Perm()&0o077 != 0 {
		_ = os.Chmod(p.Home, info.Mode()&^0o077)
	}
	ignore := filepath.Join(p.Home, ".gitignore")
	if isFile(ignore) {
		return nil
	}
	err := os.MkdirAll(p.Home, 0o700)
	if err == nil {
		err = os.WriteFile(ignore, []byte(ignoreAll), 0o644)
	}
	if err != nil {
		return fault.New(fault.State, "Probe cannot write its state: %v. Set PROBE_HOME to a folder that you can write to.", err)
	}
	return nil
}
