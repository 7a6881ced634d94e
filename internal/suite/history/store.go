package history

import (
	"cmp"
	"maps"
	"math"
	"os"
	"slices"

	"probe/internal/base/sets"
	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/project/store"
	"probe/internal/project/tree"
	"probe/internal/suite/catalog"
	"probe/results"
)

const (
	fileName = "history.json"
	version  = 1
)

// The bounds of a history.
const (
	// The tests of a file are timed one by one if it takes at least minTimed, in up to maxTimedFiles files.
	minTimed      = 2 * MinPart
	maxTimedFiles = 100
	// A file of more than manyTests is not, if they take less than quickMillis on average.
	manyTests   = 1000
	quickMillis = 2
	// maxWrites bounds the paths that are kept for a test file.
	maxWrites = 200
)

// Store is the history's file.
type Store struct {
	project  project.Project
	document store.Document[History]
	// shared is nil unless the project has other worktrees.
	shared *project.Shared
}

// NewStore returns the project's. damaged is called with a notice if the file has to be set aside.
func NewStore(p project.Project, settings config.Config, damaged func(notice string)) Store {
	s := Store{project: p, document: store.Document[History]{Path: p.CacheFile(fileName), Version: version, Damaged: damaged}}
	if shared, isShared := p.Shared(settings); isShared {
		s.shared = &shared
	}
	return s
}

// Read returns an empty history if there is none.
func (s Store) Read() (History, error) {
	own, err := s.document.Read()
	return s.withOthers(own), err
}

// Run is what one run has to teach.
type Run struct {
	Summary results.Summary
	// Snapshot and Code identify what ran.
	Snapshot *tree.Snapshot
	Code     string
	// Untimed means that the files' times say nothing, as when they ran in part or under a debugger.
	Untimed bool
	// Filtered means that a test which failed before may not have run.
	Filtered bool
	// Writes has the paths that each recorded unit wrote, and NeedsOthers the units that pass only after others.
	Writes      map[string][]string
	NeedsOthers map[string]bool
}

// Learn stores what the run showed, and drops the files that are gone. It returns nil if it stored nothing.
func (s Store) Learn(run Run, cat *catalog.Catalog) (*History, error) {
	if len(run.Summary.Reports) == 0 {
		return nil, nil
	}
	var after *History
	err := s.document.Update(func(h *History) {
		h.learn(run)
		h.trimTimings()
		maps.DeleteFunc(h.Files, func(file string, _ File) bool { return !cat.Has(file) && s.isGone(file) })
		after = h
	})
	if after != nil {
		s.share(after, run)
		*after = s.withOthers(*after)
	}
	return after, err
}

func (s Store) isGone(file string) bool {
	_, err := os.Stat(s.project.Path(file))
	return err != nil
}

func (h *History) learn(run Run) {
	if h.Files == nil {
		h.Files = map[string]File{}
	}
	notRun := sets.Of(run.Summary.NotRun)
	for _, report := range run.Summary.Reports {
		for _, name := range report.Loaded {
			file := h.Files[name]
			if !run.Untimed && !notRun[name] {
				file.Millis, file.Hash = blend(file.Millis, report.Millis[name]), run.Snapshot.Hash(name)
				file.Tests, file.After, file.Code = timings(report, file), report.After, ""
				if file.Tests != nil || file.After != "" {
					file.Code = run.Code
				}
			}
			// Only a whole green run shows that the tests pass together, and a rerun of some does not.
			if report.Red() || report.Flaky {
				file.Tests, file.After, file.Code = nil, "", ""
			}
			file.Red = report.Red() || (file.Red && run.Filtered)
			file.NeedsOthers = file.Red && (file.NeedsOthers || run.NeedsOthers[report.Unit])
			file.Alone = file.Alone || report.Isolate
			if written, recorded := run.Writes[report.Unit]; recorded {
				file.Writes = written[:min(len(written), maxWrites)]
			}
			h.Files[name] = file
		}
	}
}

func timings(report results.Report, file File) map[string]float64 {
	if Duration(file.Millis) < minTimed || len(report.Loaded) > 1 {
		return nil
	}
	tests, own := make(map[string]float64, len(report.Tests)), 0.0
	for _, test := range report.Tests {
		tests[test.ID], own = blend(file.Tests[test.ID], test.Seconds*1000), own+test.Seconds*1000
	}
	// Each part of a split file loads all its tests, which is much of the time of many quick ones.
	if len(tests) > manyTests && own < float64(len(tests))*quickMillis {
		return nil
	}
	return tests
}

// trimTimings keeps the history small: the slowest files are the ones to split.
func (h *History) trimTimings() {
	timed := slices.DeleteFunc(slices.Collect(maps.Keys(h.Files)), func(name string) bool { return h.Files[name].Tests == nil })
	slices.SortFunc(timed, func(a, b string) int { return cmp.Compare(h.Files[b].Millis, h.Files[a].Millis) })
	for _, name := range timed[min(len(timed), maxTimedFiles):] {
		file := h.Files[name]
		file.Tests = nil
		h.Files[name] = file
	}
}

// blend trusts a faster time more than a slower one: a cold cache or a busy machine only ever adds.
func blend(old, measured float64) float64 {
	weight := 0.75
	switch {
	case old == 0:
		weight = 1
	case measured > old:
		weight = 0.35
	}
	return max(0.1, math.Round((old+weight*(measured-old))*10)/10)
}
