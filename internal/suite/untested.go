package suite

import (
	"slices"
	"sync/atomic"

	"probe/graph"
	"probe/internal/project/store"
	"probe/internal/project/tree"
	"probe/internal/record/input"
)

const sourcesVersion = 1

// sources is the project's PHP as the last finished call without flags found it. It says what
// counts as changed in a result, and never what runs.
type sources struct {
	Files map[string]string `json:"files"`
	// Untested are those that it found untested or broken. They count as changed until a test uses them.
	Untested []string `json:"untested,omitempty"`
}

// sourcesCache has the Code that the stored sources are known to match, and their Untested.
type sourcesCache = atomic.Pointer[knownSources]

type knownSources struct {
	code     tree.Hash
	untested []string
}

func (s *session) sourcesDocument() store.Document[sources] {
	return store.Document[sources]{Path: s.cacheFile("sources.json"), Version: sourcesVersion}
}

// knownSources is nil unless the stored sources are known to be the snapshot's.
func (s *session) knownSources() *knownSources {
	if known := s.sources.Load(); known != nil && known.code == s.snapshot.Code {
		return known
	}
	return nil
}

// changedSources lists the PHP files that are new or edited. It also sets wasUntested.
func (s *session) changedSources() []string {
	if s.changed != nil {
		return s.changed
	}
	s.changed = []string{}
	if known := s.knownSources(); known != nil {
		s.wasUntested = known.untested
		return s.changed
	}
	old, _ := s.sourcesDocument().Read()
	s.wasUntested = old.Untested
	for _, file := range s.snapshot.Files {
		if len(old.Files) > 0 && file.IsPHP() && old.Files[file.Path] != input.Short(file.Hash) {
			s.changed = append(s.changed, file.Path)
		}
	}
	return s.changed
}

// someChange names a file that has changed, as far as that is known.
func (s *session) someChange() string {
	if changed := s.changedSources(); len(changed) > 0 {
		return changed[0]
	}
	return "a file of the project"
}

func (s *session) rememberSources(untested []string) error {
	untested = slices.Compact(slices.Sorted(slices.Values(untested)))
	if known := s.knownSources(); known != nil && slices.Equal(known.untested, untested) {
		return nil
	}
	now := sources{Files: map[string]string{}, Untested: untested}
	for _, file := range s.snapshot.Files {
		if file.IsPHP() {
			now.Files[file.Path] = input.Short(file.Hash)
		}
	}
	s.sources.Store(&knownSources{s.snapshot.Code, untested})
	return s.sourcesDocument().Write(now)
}

// changedBy lists the files that the call counts as changed.
func (s *session) changedBy(chosen choice) []string {
	if s.asked() != selectionAll {
		return chosen.changed
	}
	changed := s.changedSources()
	return slices.Concat(changed, s.wasUntested)
}

// untested lists the changed source files that no test reaches. pending are the test files whose
// records cannot tell, because they have yet to run.
func (s *session) untested(chosen choice, pending []string) []string {
	if s.judge == nil {
		return chosen.untested
	}
	// The run may have added to the book.
	s.judge = s.newJudge()
	candidates := s.unrecorded(s.changedBy(chosen))
	// A red run stops short, and what a subprocess loads is not seen.
	isUnclear := func(test entry) bool {
		return !s.book.Knows(test.Path) || s.book.Revoked(test.Path) || s.whyWide(test.Path, input.Tree) != ""
	}
	if len(candidates) == 0 || (len(pending) == 0 && !slices.ContainsFunc(s.catalog.Files, isUnclear)) {
		return candidates
	}
	if s.asked() == selectionAll || len(chosen.untested) == 0 {
		return slices.DeleteFunc(candidates, func(file string) bool {
			// A file that was listed before stays until some test is shown to reach it.
			wasListed := slices.Contains(s.wasUntested, file)
			if wasListed && len(s.changed) == 0 {
				return false
			}
			selection := s.staticGraph().Select(graph.Change{Paths: []string{file}, Depth: s.call.Config.Depth})
			return len(selection.Untested) == 0 && (!wasListed || selection.Everything == "")
		})
	}
	return slices.DeleteFunc(candidates, func(file string) bool { return !slices.Contains(chosen.untested, file) })
}

// unrecorded keeps the source files that are in no test's latest record.
func (s *session) unrecorded(files []string) []string {
	unused := map[string]bool{}
	for _, path := range files {
		if file, _ := s.snapshot.Lookup(path); file.IsPHP() && s.catalog.find(path) == nil && !slices.Contains(s.boot.Hidden, path) && !s.isHarmless(path) {
			unused[input.File+path] = true
		}
	}
	for i := 0; i < len(s.catalog.Files) && len(unused) > 0; i++ {
		for key := range s.judge.Inputs(s.catalog.Files[i].Path) {
			delete(unused, key)
		}
	}
	var left []string
	for key := range unused {
		left = append(left, key[len(input.File):])
	}
	slices.Sort(left)
	return left
}
