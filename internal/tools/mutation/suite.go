package mutation

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/record"
	"probe/internal/record/input"
	"probe/internal/suite"
	"probe/internal/suite/recording"
	"probe/internal/suite/selection"
	"probe/internal/suite/workspace"
)

// openSuite is what a campaign asks of the suite and its records. It is for one goroutine.
type openSuite struct {
	dispatcher dispatch.Dispatcher
	found      suite.Found
	sources    selection.Sources
	store      record.Store
	runID      string
	// freshValues reads the inputs of a workspace anew.
	freshValues func(*workspace.Workspace) *input.Values

	// fingerprints is by test file.
	fingerprints map[string]tree.Hash
	facts        map[input.Key]string
	// stateful says of each script whether it may keep state.
	stateful map[string]bool
	// marks are those of the moment that it opened.
	marks map[string]string
}

// coveringUnit is a unit of tests that a file reaches.
type coveringUnit struct {
	task.Unit
	// Fingerprint covers its recorded inputs. It is empty if they are not known.
	Fingerprint tree.Hash
}

func newOpenSuite(ctx context.Context, opened *suite.Opened) *openSuite {
	records := opened.Records
	s := &openSuite{
		dispatcher: opened.Dispatcher, found: opened.Found, sources: opened.Sources(), store: opened.Store, runID: opened.Call.RunID,
		freshValues: func(ws *workspace.Workspace) *input.Values {
			return records.FreshValues(ctx, ws, records.Cache.Leftovers)
		},
		fingerprints: map[string]tree.Hash{}, facts: map[input.Key]string{}, stateful: map[string]bool{},
	}
	s.marks = s.marksOf(opened.Workspace)
	return s
}

// setup is for a control or a mutant.
func (s *openSuite) setup() task.Setup {
	return s.found.Workspace.Setup(workspace.Job{ManyForks: true})
}

// forkServer is for the jobs of this call.
func (s *openSuite) forkServer() task.ForkServer {
	return recording.ForkServer(s.found.Workspace, s.found.Catalog, s.runID)
}

// covering lists the units that a file reaches, and those that no record rules out.
func (s *openSuite) covering(file string) ([]coveringUnit, error) {
	evidence, err := selection.LoadChange(s.sources, []string{file}, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	var units []coveringUnit
	for _, unit := range s.found.Units(selection.ReachOf(s.found.Catalog, evidence).ChooseAll(s.found.Catalog)) {
		covering, parts := coveringUnit{Unit: unit}, []string{}
		for _, test := range unit.Paths() {
			parts = append(parts, string(s.fingerprint(test)))
		}
		if !slices.Contains(parts, "") {
			covering.Fingerprint = tree.Sum(parts...)
		}
		units = append(units, covering)
	}
	return units, nil
}

// enteredBodies has the bodies that the unit's records show it to enter. It is nil if they do not tell that of the file.
func (s *openSuite) enteredBodies(unit coveringUnit, file string) map[input.Key]bool {
	if unit.Fingerprint == "" {
		return nil
	}
	shape, unmarked, everything := input.Shape.Of(file), input.Unmarked.Of(file), input.Tree.Key()
	keys := map[input.Key]bool{}
	for _, test := range unit.Paths() {
		for key := range s.found.Records.Validator.Inputs(test) {
			if key == unmarked || key == everything {
				return nil
			}
			if key == shape || key.Kind == input.Body {
				keys[key] = true
			}
		}
	}
	if !keys[shape] {
		return nil
	}
	return keys
}

func (s *openSuite) fingerprint(test string) tree.Hash {
	records := s.found.Records
	if _, known := s.fingerprints[test]; !known && records.Standings[test].Green {
		var facts []string
		for key := range records.Validator.Inputs(test) {
			if !key.IsNote() {
				facts = append(facts, s.fact(key))
			}
		}
		slices.Sort(facts)
		s.fingerprints[test] = tree.Sum(facts...)
	}
	return s.fingerprints[test]
}

// fact covers an input and its present value. Most inputs are shared by all test files.
func (s *openSuite) fact(key input.Key) string {
	fact, known := s.facts[key]
	if !known {
		values := s.found.Records.Values
		parts := []string{key.String(), values.Stored(key, values.Value(key))}
		// A mutant may look up another key of the file.
		if key.Kind == input.Translation {
			parts = append(parts, s.hash(key.Source()))
		}
		fact = string(tree.Sum(parts...))
		s.facts[key] = fact
	}
	return fact
}

// filesOf lists the files that a unit is known to load or read.
func (s *openSuite) filesOf(unit task.Unit) (files []string) {
	for _, test := range unit.Paths() {
		files = append(files, test)
		if !s.found.Records.Standings[test].Green {
			continue
		}
		for key := range s.found.Records.Validator.Inputs(test) {
			if key.Source() != "" {
				files = append(files, key.Source())
			}
			if key.Kind == input.Migrations || key.Kind == input.DotenvFile {
				files = append(files, s.found.Workspace.FilesUnder([]string{key.Name})...)
			}
		}
	}
	return files
}

// unobserved covers the assets, links, variables and .env keys, any of which a mutant may lead a test to read.
func (s *openSuite) unobserved() tree.Hash {
	values := s.found.Records.Values
	facts := values.Unobserved(values.Environment())
	maps.Copy(facts, values.DotenvKeys())
	return tree.Sum(values.Value(input.Assets.Key()), values.StoredTogether(facts))
}

// hash is that of a file's content, the same in any checkout.
func (s *openSuite) hash(file string) string {
	return s.found.Records.Values.Value(input.File.Of(file))
}

// layout covers which scripts and views there are, besides tests.
func (s *openSuite) layout() tree.Hash {
	digest, ws := tree.NewDigest(), s.found.Workspace
	for _, file := range ws.Snapshot.Files {
		if file.IsPHP() && !s.found.Catalog.Has(file.Path) && !ws.IsHarmless(file.Path) {
			digest.Add(file.Path)
		}
	}
	return digest.Sum()
}

// changed names a file that has been written since the suite opened, even if it was put back. It is empty if there is none.
func (s *openSuite) changed() (string, error) {
	now, err := s.found.Workspace.Rescan()
	if err != nil {
		return "", err
	}
	marks := s.marksOf(now)
	for _, file := range slices.Concat(slices.Sorted(maps.Keys(s.marks)), slices.Sorted(maps.Keys(marks))) {
		if marks[file] != s.marks[file] {
			return file, nil
		}
	}
	return "", nil
}

// marksOf has, by file, a text that an edit changes. Of an ignored script only the content counts, since a test may write it anew.
func (s *openSuite) marksOf(ws *workspace.Workspace) map[string]string {
	marks, values := map[string]string{ws.PackageList(): string(ws.Packages)}, s.freshValues(ws)
	for _, file := range values.FilesBehind(input.Assets.Key()) {
		marks[file] += values.Value(input.File.Of(file))
	}
	for link, target := range values.Links() {
		marks[link.Name] += target
	}
	for _, file := range ws.Snapshot.Files {
		marks[file.Path] += string(file.Hash)
		if marks[file.Path] != "" && !ws.IsHarmless(file.Path) {
			marks[file.Path] += fmt.Sprint(tree.Stat(ws.Project.Path(file.Path)))
		}
	}
	return marks
}

// sourcesUnder lists the PHP files at or under a path that are no tests, views, links or ignored files.
func (s *openSuite) sourcesUnder(under string) []string {
	ws := s.found.Workspace
	return slices.DeleteFunc(ws.FilesUnder([]string{under}), func(file string) bool {
		isSource := strings.HasSuffix(file, ".php") && !strings.HasSuffix(file, ".blade.php")
		return !isSource || s.isGenerated(file) || slices.Contains(ws.Snapshot.Links, file) || s.isTest(file)
	})
}

// isTest reports whether the file is a test, or lies in the tests folder.
func (s *openSuite) isTest(file string) bool {
	return s.found.Catalog.Has(file) || project.Under(file, "tests")
}

// isGenerated reports whether the file is one that another checkout may lack.
func (s *openSuite) isGenerated(file string) bool {
	_, listed := s.found.Workspace.Snapshot.Lookup(file)
	return !listed || s.found.Workspace.IsHarmless(file)
}

// noteOutput marks the file at an absolute path as written by Probe, so that a change to it selects no test.
func (s *openSuite) noteOutput(absolute string) error {
	files := workspace.InProject(s.found.Workspace.Project, absolute)
	if len(files) == 0 || slices.Contains(s.found.Records.Cache.Outputs, files[0]) {
		return nil
	}
	_, err := s.store.Put(record.Update{Outputs: files})
	return err
}
