package suite

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"probe/internal/project/tree"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/results"
)

// discover brings the catalog up to date, loading only the test files that have changed.
//
// The catalog must be right about which files there are, and which depend on which. It need not be
// right about the tests in a file: a file runs whole, and its fork says what it held.
func (s *session) discover() (*results.Problem, error) {
	key := tree.Sum(string(s.config.Text), s.config.Path, s.setup.Runner, string(s.packages),
		strings.Join(s.setup.Testsuites, ","), s.caller.PHP, fmt.Sprint(tree.Stat(s.caller.PHP)))
	old, err := s.catalogs.get(s.call.Project, key)
	if err != nil {
		return nil, err
	}
	known := map[string]entry{}
	if old.BootHash != "" && old.BootHash == hashOf(s.snapshot, old.Boot...) && !s.config.Includes {
		for _, file := range old.Files {
			if file.Hash != "" && file.Hash == file.currentHash(s.snapshot) {
				known[file.Path] = file
			}
		}
		if len(known) == len(old.Files) && old.listed(s.snapshot) {
			s.catalog = old
			return nil, nil
		}
	}

	for {
		found, err := s.askRunner(known)
		if err != nil || found.Problem != nil {
			return found.Problem, err
		}
		s.catalog = s.merge(key, found, known)
		if !forgetRivals(s.catalog, known) {
			return nil, s.catalogs.put(s.call.Project, s.catalog)
		}
	}
}

// discoverOutsiders adds the given files that no suite has to this call's catalog, and to no other.
func (s *session) discoverOutsiders() (*results.Problem, error) {
	known := map[string]entry{}
	for _, file := range s.catalog.Files {
		known[file.Path] = file
	}
	s.setup.Outsiders = slices.DeleteFunc(slices.Clone(s.tests), func(test string) bool { return s.catalog.find(test) != nil })
	if len(s.setup.Outsiders) == 0 {
		return nil, nil
	}
	found, err := s.askRunner(known)
	s.catalog = s.merge(s.catalog.Key, found, known)
	return found.Problem, err
}

func (s *session) askRunner(known map[string]entry) (task.Discovered, error) {
	request := task.Discover{Setup: s.setup, Known: slices.Sorted(maps.Keys(known))}
	request.Filters = task.Filters{Testsuites: s.setup.Testsuites}
	// A changed file may need, as it loads, a function or class that another test file declares.
	for _, path := range request.Known {
		if known[path].declaresHelpers() {
			request.Needs = append(request.Needs, path)
		}
	}
	return dispatch.Ask[task.Discovered](s.run, task.KindDiscover, request, s.takeAlongside()...)
}

// declaresHelpers reports whether the file declares more than its own test class.
func (e entry) declaresHelpers() bool {
	return e.Shared || len(e.Declares) > 1 || (len(e.Declares) == 1 && (e.Tests == 0 || strings.HasSuffix(e.Declares[0], "()")))
}

func (s *session) merge(key tree.Hash, found task.Discovered, known map[string]entry) *catalog {
	fresh := &catalog{Key: key, Names: s.snapshot.Names, Folders: found.Folders, Boot: found.Boot, BootHash: hashOf(s.snapshot, found.Boot...)}
	for _, file := range found.Files {
		e, reused := known[file.Path]
		if e.Listings = file.Listings; !reused || file.Broken {
			e = entry{TestFile: file}
		}
		if !reused && !file.Broken {
			e.Hash = e.currentHash(s.snapshot)
		}
		fresh.Files = append(fresh.Files, e)
	}
	return fresh.seal()
}

// forgetRivals drops from known each file that declares a name which another file declares too,
// and reports whether there was one. Only loading both tells whether PHP minds.
func forgetRivals(c *catalog, known map[string]entry) bool {
	owners, forgot := map[string]string{}, false
	for _, file := range c.Files {
		for _, name := range file.Declares {
			if owner, taken := owners[name]; taken {
				before := len(known)
				delete(known, owner)
				delete(known, file.Path)
				forgot = forgot || len(known) < before
			}
			owners[name] = file.Path
		}
	}
	return forgot
}

// matching asks the runner which of the files have a test that passes the call's filters.
func (s *session) matching(files []string) ([]string, error) {
	request := task.Discover{Setup: s.setup}
	wanted := setOf(files)
	for _, path := range s.catalog.paths() {
		if !wanted[path] {
			request.Known = append(request.Known, path)
		}
	}
	for _, path := range files {
		request.Needs = append(request.Needs, s.needs(path)...)
	}
	found, err := dispatch.Ask[task.Discovered](s.run, task.KindDiscover, request)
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
