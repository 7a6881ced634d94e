package suite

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
	"probe/internal/tool"
	"probe/results"
)

// Stage is a suite that has been found and held against its records, for a tool that sends jobs of its own.
// It is for one goroutine.
type Stage struct {
	dispatch.Dispatcher
	s *session
	// fingerprints is by test file.
	fingerprints map[string]tree.Hash
	// marks are those of the moment that it opened.
	marks map[string]string
}

// Witness is a unit of tests.
type Witness struct {
	task.Unit
	// Fingerprint covers its recorded inputs. It is empty if they are not known.
	Fingerprint tree.Hash
}

// OnStage calls play while a run is open. Of the input, only the runners and the runner's configuration count.
func (s *Service) OnStage(ctx context.Context, call *tool.Call, in Input, play func(*Stage) (results.Result, error)) (results.Result, error) {
	in.staged = func(st *Stage) (results.Result, error) {
		st.marks = st.s.marks()
		return play(st)
	}
	return s.Run(ctx, call, in)
}

// Setup is for a job of tests.
func (st *Stage) Setup() task.Setup {
	setup := st.s.setup
	setup.Opcache = st.s.call.Config.Opcache
	return setup
}

// Priming is for the jobs of this call.
func (st *Stage) Priming() task.Priming {
	return task.Priming{Run: st.s.call.RunID, Basis: st.s.primerBasis()}
}

// Reaching lists the units that a file reaches, and those that no record rules out.
func (st *Stage) Reaching(file string) ([]Witness, error) {
	s := st.s
	reached, err := s.reach([]string{file}, math.MaxInt64)
	wanted := setOf(slices.Collect(maps.Keys(reached.how)))
	s.addDependents(wanted)
	var witnesses []Witness
	for _, unit := range s.units(choice{files: s.withDependencies(wanted)}) {
		witness, parts := Witness{Unit: unit}, []string{}
		for _, path := range unit.Paths() {
			parts = append(parts, string(st.fingerprint(path)))
		}
		if !slices.Contains(parts, "") {
			witness.Fingerprint = tree.Sum(parts...)
		}
		witnesses = append(witnesses, witness)
	}
	return witnesses, err
}

func (st *Stage) fingerprint(test string) tree.Hash {
	if _, known := st.fingerprints[test]; !known && st.s.green[test] {
		digest := tree.NewDigest()
		for _, key := range slices.Sorted(st.s.judge.Inputs(test)) {
			if !input.AlwaysHolds(key) {
				digest.Add(key, st.s.now.storedValue(key, st.s.now.value(key)))
			}
		}
		st.fingerprints[test] = digest.Sum()
	}
	return st.fingerprints[test]
}

// Taken lists the files that a unit is known to load or read.
func (st *Stage) Taken(unit task.Unit) (files []string) {
	for _, test := range unit.Paths() {
		if files = append(files, test); !st.s.green[test] {
			continue
		}
		for key := range st.s.judge.Inputs(test) {
			if kind, file := input.Split(key); kind == input.File {
				files = append(files, file)
			}
		}
	}
	return files
}

// Backdrop covers the assets, links and variables, any of which a mutant may lead a test to read.
func (st *Stage) Backdrop() tree.Hash {
	digest, facts := tree.NewDigest(), st.s.now.backdrop(st.s.now.environment)
	digest.Add(st.s.now.value(input.Assets))
	for _, key := range slices.Sorted(maps.Keys(facts)) {
		digest.Add(key, facts[key])
	}
	return digest.Sum()
}

// Hash is that of a file's content, the same in any checkout.
func (st *Stage) Hash(file string) string { return st.s.now.value(input.File + file) }

// Layout covers which scripts and views there are, besides tests.
func (st *Stage) Layout() tree.Hash {
	digest := tree.NewDigest()
	for _, file := range st.s.snapshot.Files {
		if file.IsPHP() && st.s.catalog.find(file.Path) == nil && !st.s.isHarmless(file.Path) {
			digest.Add(file.Path)
		}
	}
	return digest.Sum()
}

// Changed names a file that has been written since the stage opened, even if it was put back. It is empty if there is none.
func (st *Stage) Changed() (string, error) {
	now, err := st.s.rescanned()
	if err != nil {
		return "", err
	}
	marks := now.marks()
	for _, file := range slices.Concat(slices.Sorted(maps.Keys(st.marks)), slices.Sorted(maps.Keys(marks))) {
		if marks[file] != st.marks[file] {
			return file, nil
		}
	}
	return "", nil
}

// marks has, by file, a text that an edit changes. Of an ignored script only the content counts, since a test may write it anew.
func (s *session) marks() map[string]string {
	marks := map[string]string{s.packageList(): string(s.packages)}
	now := s.newPresent()
	for _, file := range now.filesBehind(input.Assets) {
		marks[file] += now.value(input.File + file)
	}
	for key, target := range now.links() {
		_, link := input.Split(key)
		marks[link] += target
	}
	for _, file := range s.snapshot.Files {
		if marks[file.Path] += string(file.Hash); marks[file.Path] != "" && !s.isHarmless(file.Path) {
			marks[file.Path] += fmt.Sprint(tree.Stat(s.call.Project.Path(file.Path)))
		}
	}
	return marks
}

// Sources lists the PHP files at or under a path that are no tests, views, links or ignored files.
func (st *Stage) Sources(under string) []string {
	s := st.s
	return slices.DeleteFunc(s.filesUnder([]string{under}), func(file string) bool {
		_, exists := s.snapshot.Lookup(file)
		return !exists || slices.Contains(s.snapshot.Links, file) || !strings.HasSuffix(file, ".php") || strings.HasSuffix(file, ".blade.php") || st.IsTest(file) || s.isHarmless(file)
	})
}

// IsTest reports whether the file is a test, or lies in the tests folder.
func (st *Stage) IsTest(file string) bool {
	return st.s.catalog.find(file) != nil || project.Under(file, "tests")
}

// IsGenerated reports whether the file is one that another checkout may lack.
func (st *Stage) IsGenerated(file string) bool {
	_, listed := st.s.snapshot.Lookup(file)
	return !listed || st.s.isHarmless(file)
}

// ShapesViews reports whether a compiled view may depend on the file.
func (st *Stage) ShapesViews(file string) bool {
	return st.s.toolchain.Laravel && (mayShapeViews(file) || st.s.habits().extendsBlade)
}

// NoteOutput says that Probe writes the file, so that a change to it runs no test.
func (st *Stage) NoteOutput(path string) error {
	for _, file := range inProject(st.s.call.Project, path) {
		if !slices.Contains(st.s.book.Outputs, file) {
			return st.s.bookDocument().Update(func(book *record.Book) { book.NoteOutput(file) })
		}
	}
	return nil
}
