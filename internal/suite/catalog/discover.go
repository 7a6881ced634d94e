package catalog

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"probe/internal/base/sets"
	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/suite/workspace"
	"probe/results"
)

// BrokenSetUp is the error for a project whose code fails before any test file loads. That is a verdict, and no fault of Probe's.
type BrokenSetUp struct{ Problem results.Problem }

func (e *BrokenSetUp) Error() string { return e.Problem.Fault.Message }

// Discover brings the catalog up to date, loading only the test files that have changed. It also does
// the work alongside, at the same time if there is anything to load.
func Discover(ws *workspace.Workspace, cache *Cache, dispatcher dispatch.Dispatcher, alongside []dispatch.Work) (*Catalog, error) {
	key := keyOf(ws)
	old, err := cache.get(ws.Project, key)
	if err != nil {
		return nil, err
	}
	if !ws.Settings.Carry {
		return refresh(ws, cache, dispatcher, alongside, old)
	}
	carried := carriedIn(ws)
	if old.Key != key {
		old = carried.read(key)
	}
	fresh, err := refresh(ws, cache, dispatcher, alongside, old)
	if err == nil {
		carried.write(fresh)
	}
	return fresh, err
}

// refresh returns the old catalog if all of it still holds. Otherwise it makes and stores a new one.
func refresh(ws *workspace.Workspace, cache *Cache, dispatcher dispatch.Dispatcher, alongside []dispatch.Work, old *Catalog) (_ *Catalog, err error) {
	key, known := keyOf(ws), map[string]Entry{}
	if old.BootHash != "" && old.BootHash == ws.HashOf(old.Boot...) && !ws.Settings.Configuration.Includes {
		for _, file := range old.Files {
			if file.Hash != "" && file.Hash == file.hashIn(ws) {
				known[file.Path] = file
			}
		}
		if len(known) == len(old.Files) && old.listsSameFiles(ws.Snapshot) {
			if len(alongside) > 0 {
				err = dispatcher.Dispatch(alongside)
			}
			return old, err
		}
	}

	for ; ; alongside = nil {
		fresh, err := load(ws, dispatcher, key, known, alongside)
		if err != nil {
			return nil, err
		}
		if !forgetRivals(fresh, known) {
			return fresh, cache.put(ws.Project, fresh)
		}
	}
}

// Extend returns a catalog that also has the workspace's outsiders. It serves one call, and is not stored.
func Extend(ws *workspace.Workspace, c *Catalog, dispatcher dispatch.Dispatcher) (*Catalog, error) {
	known := map[string]Entry{}
	for _, file := range c.Files {
		known[file.Path] = file
	}
	return load(ws, dispatcher, c.Key, known, nil)
}

// Matching asks the test framework which of the files have a test that passes the call's filters.
// needs lists the other test files that must be loaded with one.
func Matching(ws *workspace.Workspace, c *Catalog, dispatcher dispatch.Dispatcher, files []string, needs func(string) []string) ([]string, error) {
	wanted := sets.Of(files)
	request := task.Discover{Setup: ws.Setup(workspace.Job{}), Known: slices.DeleteFunc(c.Paths(), func(file string) bool { return wanted[file] })}
	for _, file := range files {
		request.Needs = append(request.Needs, needs(file)...)
	}
	found, err := dispatch.Ask[task.Discovered](dispatcher, task.KindDiscover, request)
	if err != nil || found.Problem != nil {
		return files, err
	}
	var matching []string
	for _, file := range found.Files {
		if wanted[file.Path] && (file.Tests > 0 || file.Broken) {
			matching = append(matching, file.Path)
		}
	}
	return matching, nil
}

func keyOf(ws *workspace.Workspace) tree.Hash {
	php := ws.Settings.Caller.PHP
	return keyWith(ws, php, fmt.Sprint(tree.Stat(php)))
}

// keyWith is the key of a catalog, given what identifies PHP.
func keyWith(ws *workspace.Workspace, php ...string) tree.Hash {
	s := ws.Settings
	parts := []string{string(s.Configuration.Text), s.Configuration.Path, s.Toolchain.Framework, string(ws.Packages), strings.Join(s.Filters.Testsuites, ",")}
	// A remote runner lists the files of its workspace, which has its own ignored files in place of this checkout's.
	if s.Remote {
		parts = slices.Concat(parts, []string{"remote"}, s.Unsent)
	}
	return tree.Sum(append(parts, php...)...)
}

// load has the test framework list its files, and load those that are not known.
func load(ws *workspace.Workspace, dispatcher dispatch.Dispatcher, key tree.Hash, known map[string]Entry, alongside []dispatch.Work) (*Catalog, error) {
	request := task.Discover{Setup: ws.Setup(workspace.Job{Filtering: workspace.SuitesOnly}), Known: slices.Sorted(maps.Keys(known))}
	// A changed file may need, as it loads, a function or class that another test file declares.
	for _, file := range request.Known {
		if entry := known[file]; entry.declaresHelpers() {
			request.Needs = append(request.Needs, file)
		}
	}
	found, err := dispatch.Ask[task.Discovered](dispatcher, task.KindDiscover, request, alongside...)
	if err != nil {
		return nil, err
	}
	if found.Problem != nil {
		return nil, &BrokenSetUp{*found.Problem}
	}

	fresh := &Catalog{Key: key, Names: ws.Snapshot.Names, Folders: found.Folders, Boot: found.Boot, BootHash: ws.HashOf(found.Boot...)}
	for _, file := range found.Files {
		entry, isKnown := known[file.Path]
		switch {
		case file.Broken:
			entry = Entry{TestFile: file}
		case isKnown:
			entry.Listings = file.Listings
		default:
			entry = Entry{TestFile: file}
			entry.Hash = entry.hashIn(ws)
		}
		fresh.Files = append(fresh.Files, entry)
	}
	return fresh.indexed(), nil
}

func (e *Entry) hashIn(ws *workspace.Workspace) tree.Hash {
	return ws.HashOf(append([]string{e.Path}, e.Sources...)...)
}

// declaresHelpers reports whether the file declares more than its own test class.
func (e *Entry) declaresHelpers() bool {
	return e.Shared || len(e.Declares) > 1 || (len(e.Declares) == 1 && (e.Tests == 0 || strings.HasSuffix(e.Declares[0], "()")))
}

// listsSameFiles reports whether the snapshot proves that the test framework would list the same files again.
// It cannot where the framework searches a folder that the snapshot does not cover.
func (c *Catalog) listsSameFiles(snapshot *tree.Snapshot) bool {
	if c.Names != snapshot.Names {
		return false
	}
	for _, folder := range c.Folders {
		if at := strings.IndexAny(folder, "*?["); at >= 0 {
			folder = path.Dir(folder[:at] + "x")
		}
		folder = path.Clean(folder)
		if !filepath.IsLocal(folder) || slices.ContainsFunc(snapshot.Unwalked, func(unwalked string) bool {
			return project.Under(unwalked, folder) || project.Under(folder, unwalked)
		}) {
			return false
		}
	}
	return true
}

// forgetRivals drops from known each file that declares a name which another file declares too,
// and reports whether there was one. Only loading both tells whether PHP minds.
func forgetRivals(c *Catalog, known map[string]Entry) bool {
	owners, before := map[string]string{}, len(known)
	for _, file := range c.Files {
		for _, name := range file.Declares {
			if owner, taken := owners[name]; taken {
				delete(known, owner)
				delete(known, file.Path)
			}
			owners[name] = file.Path
		}
	}
	return len(known) < before
}
