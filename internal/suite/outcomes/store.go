package outcomes

import (
	"maps"
	"slices"
	"sync"

	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/project/store"
	"probe/results"
)

const (
	fileName = "outcomes.json"
	version  = 1
)

// Store is the checkout's own history, which CI may carry, and the one that its worktrees have in common, which outlasts each.
type Store struct {
	own store.Document[History]
	// shared is nil unless the project has other worktrees.
	shared *project.Shared
}

// NewStore returns the project's. damaged is called with a notice if its own file has to be set aside.
func NewStore(p project.Project, settings config.Config, damaged func(notice string)) Store {
	s := Store{own: store.Document[History]{Path: p.CacheFile(fileName), Version: version, Damaged: damaged}}
	if shared, isShared := p.Shared(settings); isShared {
		s.shared = &shared
	}
	return s
}

func (s Store) common() store.Document[History] {
	return store.Document[History]{Path: s.shared.File(fileName), Version: version}
}

// Read is for listing. Of a test that is flaky in both histories, it has the longer account.
func (s Store) Read() (History, error) {
	h, err := s.own.Read()
	h.tidy()
	if s.shared == nil {
		return h, err
	}
	// The worktrees' history only adds to a list, so it is no error if it cannot be read.
	common, _ := s.common().Read()
	common.tidy()
	for path, file := range common.Files {
		if h.Files[path] == nil {
			h.Files[path] = file
		}
		for id, test := range file.Tests {
			own := h.Files[path].Tests[id]
			if test.isFlaky() && (own == nil || !own.isFlaky() || len(test.Outcomes) >= len(own.Outcomes)) {
				h.Files[path].put(id, test)
			}
		}
	}
	return h, err
}

// Learn stores what the runs showed, oldest first. edited reports whether the code has changed since they began, so
// that it is not known what they ran on. It is slow, and is asked only if a test has failed, now or on the same inputs.
func (s Store) Learn(edited func() bool, runs ...Run) error {
	runs = slices.DeleteFunc(slices.Clone(runs), func(run Run) bool { return len(run.Reports) == 0 })
	if len(runs) == 0 {
		return nil
	}
	edited = sync.OnceValue(edited)
	learn := func(h *History) {
		h.tidy()
		for _, run := range runs {
			if h.concernsFailure(run) && edited() {
				run.Inputs = Inputs{}
			}
			h.learn(run)
		}
		h.trim(runs[len(runs)-1].At)
	}
	if s.shared != nil && s.shared.IsWritable() {
		_ = s.common().Update(learn)
	}
	return s.own.Update(learn)
}

func (h *History) concernsFailure(run Run) bool {
	return slices.ContainsFunc(run.Reports, func(report results.Report) bool {
		return report.Red() || slices.ContainsFunc(report.Loaded, func(path string) bool { return h.Files[path].hasFailedOn(run.Inputs.of(run.Exact[path])) })
	})
}

func (f *File) hasFailedOn(inputs string) bool {
	if f == nil {
		return false
	}
	for _, test := range f.Tests {
		if slices.ContainsFunc(test.Outcomes, func(outcome Outcome) bool { return outcome.Inputs == inputs }) {
			return true
		}
	}
	return false
}

// tidy makes a history that has just been read safe to use. Only a damaged file has nulls.
func (h *History) tidy() {
	if h.Files == nil {
		h.Files = map[string]*File{}
	}
	maps.DeleteFunc(h.Files, func(_ string, file *File) bool { return file == nil || slices.Contains(file.States, nil) })
	for _, file := range h.Files {
		maps.DeleteFunc(file.Tests, func(_ string, test *Test) bool { return test == nil })
	}
}
