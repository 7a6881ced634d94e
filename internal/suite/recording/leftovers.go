package recording

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"probe/internal/project/tree"
	"probe/internal/record/input"
	"probe/internal/suite/workspace"
)

// UnrecordedLeftovers finds what a run without the recorder, which began then, left in or beside the leftovers that are known.
func UnrecordedLeftovers(ws *workspace.Workspace, known map[string]string, began time.Time) map[string]string {
	if len(known) == 0 {
		return nil
	}
	rewritten := map[string]bool{}
	for name, left := range known {
		rewritten[name] = left != input.Folder
	}
	return findLeftovers(ws, known, rewritten, began)
}

// findLeftovers returns what the tests that ran since then left, each with its content. written has
// the paths that they may have written, and whether each counts as theirs.
func findLeftovers(ws *workspace.Workspace, known map[string]string, written map[string]bool, since time.Time) map[string]string {
	found := map[string]string{}
	adopt := func(name string) {
		value := ws.FileValue(name)
		// A remote runner's test wrote on its own machine, and the file here is another.
		isFresh := !tree.Stat(ws.Project.Path(name)).Predates(since)
		// Whether .env is a leftover depends on the app's boot, which is known only when the question is asked.
		if value != input.Absent && isFresh && (!isCode(name) || name == ".env") {
			found[name] = value
		}
	}
	for name, own := range written {
		if !own {
			continue
		}
		// The recorder names a new folder, and not what went into it.
		top := ws.Project.Path(name)
		_ = filepath.WalkDir(top, func(file string, _ fs.DirEntry, _ error) error {
			adopt(name + strings.TrimPrefix(file, top))
			return nil
		})
	}
	for _, name := range lookalikes(ws, slices.AppendSeq(slices.Collect(maps.Keys(found)), maps.Keys(known))) {
		adopt(name)
	}
	return found
}

// lookalikes lists the disposable files with the folder and the extension of a leftover. They are
// how a test's uploads are known when it runs without the recorder, as under --all.
func lookalikes(ws *workspace.Workspace, leftovers []string) (files []string) {
	extensions := map[string]map[string]bool{}
	for _, name := range leftovers {
		folder := path.Dir(name)
		if extensions[folder] == nil {
			extensions[folder] = map[string]bool{}
		}
		extensions[folder][path.Ext(name)] = true
	}
	for folder, known := range extensions {
		entries, _ := os.ReadDir(ws.Project.Path(folder))
		for _, entry := range entries {
			name := path.Join(folder, entry.Name())
			if entry.Type().IsRegular() && known[path.Ext(name)] && ws.IsDisposable(name) {
				files = append(files, name)
			}
		}
	}
	return files
}

// isCode reports whether other tests may run the file or take settings from it, so that it is a change whoever wrote it.
func isCode(name string) bool {
	return path.Ext(name) == ".php" || input.IsDotenv(name)
}
