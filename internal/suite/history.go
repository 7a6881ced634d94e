package suite

import (
	"cmp"
	"maps"
	"math"
	"os"
	"slices"
	"time"

	"probe/internal/project/store"
	"probe/internal/project/tree"
	"probe/results"
	"probe/shard"
)

const historyVersion = 1

// bootWeight is how many plain tests one that boots Laravel counts for, in a file that has not been timed.
const bootWeight = 10

// history is what earlier runs learned of each test file. It shapes plans, and never verdicts.
type history struct {
	Files map[string]fileHistory `json:"files"`
}

type fileHistory struct {
	Millis float64 `json:"ms,omitempty"`
	// Alone means that the file once failed only because of its batch, or of being split.
	Alone bool `json:"alone,omitempty"`
	// Red and Hash are the file's verdict and content when it last ran.
	Red  bool      `json:"red,omitempty"`
	Hash tree.Hash `json:"hash,omitempty"`
	// Tests has each test's milliseconds, for a file that may be worth splitting.
	Tests map[string]float64 `json:"tests,omitempty"`
	// Writes has the project's paths that it wrote when it was last recorded.
	Writes []string `json:"writes,omitempty"`
	// After is the unit that came before it in its fork, when it last passed. NeedsOthers means that it was then seen to fail alone.
	After       string `json:"after,omitempty"`
	NeedsOthers bool   `json:"needs_others,omitempty"`
	// Code is the project's, when Tests and After were learned. Any edit may lead tests to state that they share.
	Code string `json:"code,omitempty"`
}

// The tests of a file are timed one by one if it takes this long, in up to this many files.
const (
	worthSplitting = 2 * shortestPart
	mostTimedFiles = 100
)

func duration(millis float64) time.Duration { return time.Duration(millis * float64(time.Millisecond)) }

// edited reports whether the file has changed, or is new, since it last ran to its end.
func (s *session) edited(path string) bool {
	return s.history.Files[path].Hash != s.snapshot.Hash(path)
}

// isUrgent reports whether the file is among the likeliest to fail, which run first.
func (s *session) isUrgent(path string) bool {
	return s.history.Files[path].Red || (s.edited(path) && len(s.history.Files) > 0)
}

func (s *session) historyDocument() store.Document[history] {
	return store.Document[history]{Path: s.cacheFile("history.json"), Version: historyVersion, Damaged: s.notice}
}

// estimates has a duration for each file of the catalog.
func (s *session) estimates() map[string]time.Duration {
	files := make([]shard.File, len(s.catalog.Files))
	for i, file := range s.catalog.Files {
		files[i] = shard.File{Tests: file.Tests, Recorded: duration(s.history.Files[file.Path].Millis)}
		// A test with a base class of the project's most likely boots the app.
		if s.toolchain.Laravel && slices.ContainsFunc(file.Sources, func(source string) bool { return source != file.Path }) {
			files[i].Tests *= bootWeight
		}
	}
	estimates := make(map[string]time.Duration, len(files))
	for i, duration := range shard.Estimate(files) {
		estimates[s.catalog.Files[i].Path] = duration
	}
	return estimates
}

// remember stores what the reports show. A file that ran only in part says nothing of its duration.
// writes has the paths that each recorded unit wrote.
func (s *session) remember(summary results.Summary, partial bool, writes map[string][]string) error {
	if len(summary.Reports) == 0 {
		return nil
	}
	notRun := setOf(summary.NotRun)
	return s.historyDocument().Update(func(h *history) {
		if h.Files == nil {
			h.Files = map[string]fileHistory{}
		}
		for _, report := range summary.Reports {
			for path, millis := range report.Millis {
				file := h.Files[path]
				if !partial && !notRun[path] {
					file.Millis, file.Hash = blend(file.Millis, millis), s.snapshot.Hash(path)
					file.Tests, file.After, file.Code = timings(report, file), report.After, ""
					if file.Tests != nil || file.After != "" {
						file.Code = s.setup.Code
					}
				}
				// Only a whole green run shows that the tests pass together, and a rerun of some does not.
				if report.Red() || report.Flaky {
					file.Tests, file.After, file.Code = nil, "", ""
				}
				file.Red = report.Red() || (file.Red && s.setup.Narrows())
				file.NeedsOthers = file.Red && (file.NeedsOthers || s.needsOthers[report.Unit])
				file.Alone = file.Alone || report.Isolate
				if written, recorded := writes[report.Unit]; recorded {
					file.Writes = written[:min(len(written), mostWrites)]
				}
				h.Files[path] = file
			}
		}
		h.trimTimings()
		for path := range h.Files {
			if s.catalog.find(path) != nil {
				continue
			}
			if _, err := os.Stat(s.call.Project.Path(path)); err != nil {
				delete(h.Files, path)
			}
		}
		s.history = *h
	})
}

func timings(report results.Report, file fileHistory) map[string]float64 {
	if duration(file.Millis) < worthSplitting || len(report.Millis) > 1 {
		return nil
	}
	tests := make(map[string]float64, len(report.Tests))
	for _, test := range report.Tests {
		tests[test.ID] = blend(file.Tests[test.ID], test.Seconds*1000)
	}
	return tests
}

// trimTimings keeps the history small: the slowest files are the ones to split.
func (h *history) trimTimings() {
	timed := slices.DeleteFunc(slices.Collect(maps.Keys(h.Files)), func(path string) bool { return h.Files[path].Tests == nil })
	slices.SortFunc(timed, func(a, b string) int { return cmp.Compare(h.Files[b].Millis, h.Files[a].Millis) })
	for _, path := range timed[min(len(timed), mostTimedFiles):] {
		file := h.Files[path]
		file.Tests = nil
		h.Files[path] = file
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
