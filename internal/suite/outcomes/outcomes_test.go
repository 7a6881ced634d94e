package outcomes

import (
	"encoding/json"
	"fmt"
	"sync"
	"testing"
	"time"

	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/protocol/task"
	"probe/results"
)

const file = "tests/ATest.php"

var now = time.Date(2027, 3, 10, 0, 0, 0, 0, time.UTC)

func runOf(inputs string, outcomes ...results.Outcome) Run {
	report := results.Report{Unit: file, Loaded: []string{file}}
	for i, outcome := range outcomes {
		report.Tests = append(report.Tests, results.Test{File: file, ID: fmt.Sprint("a#", i), Outcome: outcome})
	}
	return Run{At: now, Inputs: Inputs{Project: inputs}, Reports: []results.Report{report}}
}

func rates(h History) (text string) {
	for _, flake := range h.Flakes(now) {
		text += fmt.Sprintf("%d/%d", flake.Failures, flake.Tries)
	}
	return text
}

func TestAFlakeNeedsAPassOnTheSameInputs(t *testing.T) {
	pass := func(inputs string) Run { return runOf(inputs, results.TestPassed) }
	fail := func(inputs string) Run { return runOf(inputs, results.TestFailed) }
	with := func(run Run, change func(*Run)) Run {
		change(&run)
		return run
	}
	reading := func(run Run, reads Reads) Run {
		return with(run, func(r *Run) { r.Inputs.Reads = map[string]Reads{file: reads} })
	}
	narrowed := with(pass("x"), func(r *Run) { r.Exact = map[string]task.File{file: {Only: []string{"a#0"}}} })
	ordered := with(fail("x"), func(r *Run) { r.NeedsOthers = map[string]bool{file: true} })
	attempt := with(fail("x"), func(r *Run) { r.ID = "shard" })
	repeated := with(fail("x"), func(r *Run) {
		r.Reports[0].Flaky, r.Reports[0].Tests[0].Tries, r.Reports[0].Tests[0].Failures = true, 500, 3
	})
	for name, c := range map[string]struct {
		runs []Run
		want string
	}{
		"red, then green":         {[]Run{fail("x"), fail("x"), pass("x")}, "2/3"},
		"green, then red":         {[]Run{pass("w"), pass("x"), fail("x")}, "1/3"},
		"an edit between":         {[]Run{pass("w"), fail("x"), pass("y")}, ""},
		"an edit that is undone":  {[]Run{fail("x"), pass("y"), pass("x")}, "1/3"},
		"a real failure later":    {[]Run{fail("x"), pass("x"), fail("y"), pass("z")}, "1/4"},
		"a skip is no pass":       {[]Run{runOf("x", results.TestSkipped), fail("x"), runOf("x", results.TestSkipped)}, ""},
		"unknown inputs":          {[]Run{fail(""), pass("")}, ""},
		"an ignored file differs": {[]Run{reading(fail("x"), Reads{"f": "1"}), reading(pass("x"), Reads{"f": "2"})}, ""},
		"a pass reads more":       {[]Run{reading(fail("x"), Reads{"f": "1"}), reading(pass("x"), Reads{"f": "1", "g": "1"})}, "1/2"},
		"a pass apart":            {[]Run{fail("x"), narrowed}, ""},
		"it needs other files":    {[]Run{pass("x"), ordered}, ""},
		"merged twice":            {[]Run{attempt, attempt, pass("x")}, "1/2"},
		"within one run":          {[]Run{repeated, fail("x")}, "4/501"},
	} {
		var h History
		for _, run := range c.runs {
			h.learn(run)
			h.trim(now)
		}
		if got := rates(h); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAHistoryIsBounded(t *testing.T) {
	var h History
	size := func() int {
		h.trim(now)
		text, _ := json.Marshal(h)
		return len(text)
	}
	many := func(inputs string, outcome results.Outcome) Run {
		all := make([]results.Outcome, 50_000)
		for i := range all {
			all[i] = outcome
		}
		return runOf(inputs, all...)
	}
	h.learn(many("x", results.TestPassed))
	if size() > 200 {
		t.Errorf("passes take %d bytes", size())
	}
	h.learn(many("y", results.TestFailed))
	if size() > 20_000 {
		t.Errorf("failures take %d bytes", size())
	}

	h = History{}
	h.learn(runOf("x", results.TestFailed))
	for i := range maxOutcomes {
		if i > 0 && rates(h) != fmt.Sprint("1/", i+1) {
			t.Fatalf("after %d passes: %q", i, rates(h))
		}
		h.learn(runOf("x", results.TestPassed))
	}
	if size() > 200 || rates(h) != "" {
		t.Errorf("an old flake stays: %q", rates(h))
	}
	h.trim(now.Add(maxAge + time.Hour))
	if len(h.Files) > 0 {
		t.Error("an old file stays")
	}
}

func TestConcurrentCallsAllCount(t *testing.T) {
	store := NewStore(project.Project{Home: t.TempDir()}, config.Config{}, nil)
	learn := func(edited bool, outcome results.Outcome) {
		if err := store.Learn(func() bool { return edited }, runOf("x", outcome)); err != nil {
			t.Error(err)
		}
	}
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { learn(false, results.TestFailed) })
	}
	group.Wait()
	learn(true, results.TestPassed)
	if h, _ := store.Read(); rates(h) != "" {
		t.Errorf("a pass during an edit gives %q", rates(h))
	}
	learn(false, results.TestPassed)
	if h, _ := store.Read(); rates(h) != "8/10" {
		t.Errorf("got %q", rates(h))
	}
}
