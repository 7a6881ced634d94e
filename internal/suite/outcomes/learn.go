package outcomes

import (
	"maps"
	"slices"
	"time"

	"probe/internal/project/tree"
	"probe/internal/protocol/task"
	"probe/results"
)

// Run is what one run, or one attempt at a shard, has to teach. Reused files are not in it.
type Run struct {
	// ID is set for a shard's attempt, which counts once however often it is merged.
	ID      string
	At      time.Time
	Inputs  Inputs
	Reports []results.Report
	// Exact has the files of which only certain tests were asked for. Filtered means that any file may have run in part.
	Exact    map[string]task.File
	Filtered bool
	// Repeat is how often a test ran that never failed. 0 means once.
	Repeat int
	// NeedsOthers has the units that are known to pass only after other files. That is no chance.
	NeedsOthers map[string]bool
}

// fileRun is a run's part in one file.
type fileRun struct {
	*Run
	report results.Report
	tests  []results.Test
	// forgiven has the failures that a retry made good, by id.
	forgiven map[string]results.Test
}

func (h *History) learn(run Run) {
	if run.ID != "" {
		if slices.Contains(h.Merged, run.ID) {
			return
		}
		h.Merged = append(h.Merged, run.ID)
	}
	if h.Files == nil {
		h.Files = map[string]*File{}
	}
	for _, report := range run.Reports {
		for _, path := range report.Loaded {
			own := fileRun{Run: &run, report: report, tests: testsOf(report, path), forgiven: map[string]results.Test{}}
			// Beside certain tests, another file runs only those that they depend on.
			if _, asked := run.Exact[path]; len(own.tests) == 0 || (run.Exact != nil && !asked) {
				continue
			}
			if report.Forgiven != nil {
				for _, test := range testsOf(*report.Forgiven, path) {
					own.forgiven[test.ID] = test
				}
			}
			if h.Files[path] == nil {
				h.Files[path] = &File{}
			}
			h.Files[path].learn(own, path)
		}
	}
}

func testsOf(report results.Report, path string) []results.Test {
	isOthers := func(test results.Test) bool { return test.File != path }
	if !slices.ContainsFunc(report.Tests, isOthers) {
		return report.Tests
	}
	return slices.DeleteFunc(slices.Clone(report.Tests), isOthers)
}

func (f *File) learn(run fileRun, path string) {
	isWhole := !run.Filtered && run.Exact[path].Only == nil
	if names := namesOf(run.tests); isWhole && names != f.Names {
		f.Names, f.Runs = names, 0
	}
	// A run whose inputs are not known is compared with no other.
	state := &State{}
	if inputs := run.Inputs.of(run.Exact[path]); inputs != "" && !run.NeedsOthers[run.report.Unit] {
		state = f.enter(inputs, run.Inputs.Reads[path])
	}
	state.notePasses(run)

	for _, test := range run.tests {
		outcome, hasOne := run.outcomeOf(test)
		if hasOne && (outcome.Failures > 0 || f.Tests[test.ID] != nil) {
			f.add(test, outcome, state, run.At)
		}
	}
	f.At = run.At.Unix()
	if isWhole {
		f.Runs = min(f.Runs+1, maxOutcomes)
	}
}

// namesOf covers the tests' ids in any order.
func namesOf(tests []results.Test) string {
	ids := make([]string, len(tests))
	for i, test := range tests {
		ids[i] = test.ID
	}
	slices.Sort(ids)
	return string(tree.Sum(ids...))[:8]
}

// enter makes the state of these inputs the newest. A failure on inputs that are dropped can no longer prove to be a flake.
func (f *File) enter(inputs string, reads Reads) *State {
	state := &State{Inputs: inputs}
	if at := slices.IndexFunc(f.States, func(old *State) bool { return old.Inputs == inputs }); at >= 0 {
		if f.States[at].Reads.agrees(reads) {
			state = f.States[at]
		} else {
			f.close(inputs)
		}
		f.States = slices.Delete(f.States, at, at+1)
	}
	if len(state.Reads) < MaxReads && len(reads) > 0 {
		joined := maps.Clone(reads)
		maps.Copy(joined, state.Reads)
		state.Reads = joined
	}
	f.States = slices.Insert(f.States, 0, state)
	for _, dropped := range f.States[min(len(f.States), maxStates):] {
		f.close(dropped.Inputs)
	}
	f.States = f.States[:min(len(f.States), maxStates)]
	return state
}

func (f *File) close(inputs string) {
	for _, test := range f.Tests {
		test.settle(inputs, false)
	}
}

// settle says whether the test's failures on these inputs were flakes.
func (t *Test) settle(inputs string, flaky bool) {
	for i, outcome := range t.Outcomes {
		if inputs != "" && outcome.Inputs == inputs {
			t.Outcomes[i].Inputs, t.Outcomes[i].Flaky = "", flaky
		}
	}
}

// notePasses leaves out a run in which too many tests did not pass, or which may lack some, as after a data provider's exception.
func (s *State) notePasses(run fileRun) {
	var except []string
	for _, test := range run.tests {
		hasPassed := test.Outcome == results.TestPassed || (test.Outcome.Red() && run.report.Flaky && !test.Steady)
		if !hasPassed && (!s.Passed || slices.Contains(s.Except, test.ID)) {
			except = append(except, test.ID)
		}
	}
	if len(except) <= maxTestsInFile && len(run.report.Problems) == 0 {
		s.Passed, s.Except = true, except
	}
}

func (s *State) hasPassed(id string) bool { return s.Passed && !slices.Contains(s.Except, id) }

// outcomeOf has none for a test that was skipped, or did not run.
func (run fileRun) outcomeOf(test results.Test) (_ Outcome, hasOne bool) {
	failed, isForgiven := run.forgiven[test.ID]
	switch {
	case test.Outcome.Red():
		failed = test
	case test.Outcome != results.TestPassed:
		return Outcome{}, false
	case !isForgiven:
		return Outcome{Further: max(0, run.Repeat-1)}, true
	}
	outcome := Outcome{Failures: max(1, failed.Failures), Flaky: run.report.Flaky && !failed.Steady}
	outcome.Further = max(failed.Tries, outcome.Failures) - 1
	// A runner that confirms a failure does not count its tries, and one of them has passed.
	if outcome.Flaky {
		outcome.Further = max(outcome.Further, outcome.Failures)
	}
	return outcome, true
}

func (f *File) put(id string, test *Test) {
	if f.Tests == nil {
		f.Tests = map[string]*Test{}
	}
	f.Tests[id] = test
}

func (f *File) add(test results.Test, outcome Outcome, state *State, at time.Time) {
	entry := f.Tests[test.ID]
	if entry == nil {
		if len(f.Tests) >= maxTestsInFile {
			return
		}
		// It was in each of the file's counted runs, and has not been flaky.
		entry = &Test{Class: test.Class, Name: test.Name, Outcomes: make([]Outcome, f.Runs)}
		f.put(test.ID, entry)
	}
	if outcome.Failures > 0 {
		entry.FailedAt = at.Unix()
		if !outcome.Flaky {
			outcome.Inputs = state.Inputs
		}
	}
	entry.Outcomes = append(entry.Outcomes[max(0, len(entry.Outcomes)-maxOutcomes+1):], outcome)
	if outcome.Flaky || outcome.Failures == 0 || state.hasPassed(test.ID) {
		entry.settle(state.Inputs, true)
	}
}
