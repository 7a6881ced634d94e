package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"probe/bench/internal/harness"
)

// A script is a suite of the files T0 to T19, with two tests each, and what any fault does to it. T0 to T4 read home.blade.php.
type script struct {
	// red files fail, and afterOthers files fail only beside others. fatal files kill the process, and dropping ones lose a test.
	red, afterOthers, fatal, dropping []string
	// blind means that the file system keeps no access times.
	blind bool
	// oneFile means that the test framework ignores every file but the first.
	oneFile bool

	mu sync.Mutex
	// ran counts the runs of each file under a fault.
	ran map[string]int
}

func (s *script) run(_ context.Context, job plainJob) (plainRun, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	tests, faulty := job.files, len(job.fault.paths()) > 0
	for i := 0; job.files == nil && i < 20; i++ {
		tests = append(tests, fmt.Sprint("T", i))
	}
	if s.oneFile && faulty {
		tests = tests[:1]
	}
	run := plainRun{Green: true, Files: map[string]fileResult{}}
	for _, file := range tests {
		run.Files[file] = fileResult{Tests: 2}
		if !faulty {
			if !s.blind {
				run.Used = append(run.Used, file)
			}
			if slices.Contains([]string{"T0", "T1", "T2", "T3", "T4"}, file) {
				run.Used = append(run.Used, "home.blade.php")
			}
			continue
		}
		s.ran[file]++
		switch {
		case slices.Contains(s.fatal, file):
			return plainRun{}, nil
		case slices.Contains(s.dropping, file):
			run.Green, run.Files[file] = false, fileResult{Tests: 1}
		case slices.Contains(s.red, file), slices.Contains(s.afterOthers, file) && len(tests) > 1:
			run.Green, run.Files[file] = false, fileResult{Tests: 2, Failed: true}
			if job.bail {
				return run, nil
			}
		}
	}
	return run, nil
}

func (s *script) oracle(t *testing.T) *oracle {
	t.Helper()
	s.ran = map[string]int{}
	kept := cache(t.TempDir())
	clean, err := newBaseline(t.Context(), files{"home.blade.php": "Hello", "unused.blade.php": "Bye"}, s.run, kept)
	if err != nil {
		t.Fatal(err)
	}
	return &oracle{baseline: clean, run: s.run, kept: kept}
}

func anEdit() fault {
	return fault{kind: "view", what: "empty home", write: files{"home.blade.php": ""}}
}

func selecting(files ...string) answer {
	a := answer{Status: "passed"}
	a.Value.Selected = files
	return a
}

func TestJudgement(t *testing.T) {
	two, one := []string{"T1", "T2"}, quota{1, 1, 1}
	for name, c := range map[string]struct {
		script       *script
		answer       answer
		quota        quota
		report, miss string
	}{
		"every failing file is selected": {&script{red: two}, selecting("T1", "T2"), one, "10.0%", ""},
		"a failing file is left out":     {&script{red: two}, selecting("T1", "T3"), one, "left out: T2\n  again: make audit AUDITFLAGS='-by records -only " + anEdit().id(), "1 of 1 faults left a failing test file out"},
		"nothing is selected":            {&script{red: two}, selecting(), one, "left out: T1 T2\n", "left a failing test file out"},
		"a fatal error is left out":      {&script{fatal: two}, selecting("T1"), one, "left out: T2\n", "left a failing test file out"},
		"a broken provider is left out":  {&script{dropping: two}, selecting("T1"), one, "left out: T2\n", "left a failing test file out"},
		"the framework skips a file":     {&script{red: two, oneFile: true}, selecting("T1"), one, "left out: T2\n", "left a failing test file out"},
		"a fatal error is selected":      {&script{fatal: two}, selecting("T0", "T1", "T2"), one, "15.0%", "15.0%, over 10%"},
		"a file fails only after others": {&script{red: two[:1], afterOthers: two[1:]}, selecting("T1"), one, "left out, but pass alone: T2", ""},
		"an error spares no test":        {&script{red: two}, answer{Status: "error"}, one, "NO SELECTION", "100.0%, over 10%"},
		"a kind runs out of faults":      {&script{red: two}, selecting("T1", "T2"), quota{2, 1, 1}, "view", "only 1 of 1 view faults fail a plain run, and 2 must"},
		"all kinds run out of faults":    {&script{red: two}, selecting("T1", "T2"), quota{1, 2, 1}, "view", "only 1 faults fail a plain run, and 2 must"},
		"a green fault does not count":   {&script{}, selecting(), quota{1, 0, 1}, "view", "only 0 of 1 view faults"},
		"nor does a flaky one":           {&script{afterOthers: two}, selecting("T1", "T2"), quota{1, 0, 1}, "view", "only 0 of 1 view faults"},
	} {
		t.Run(name, func(t *testing.T) {
			truth, decks := c.script.oracle(t), []*deck{{kind: kind{name: "view", precise: true}, undrawn: []fault{anEdit()}}}
			ask := func(context.Context, fault) (answer, error) { return c.answer, nil }
			if err := draw(t.Context(), decks, c.quota, func(ctx context.Context, f fault) (trial, error) { return try(ctx, f, ask, truth) }); err != nil {
				t.Fatal(err)
			}
			var out strings.Builder
			err := findings{options: options{by: byRecords}, demands: demands{c.quota, true}, decks: decks, green: len(truth.green)}.report(&out)
			if c.miss == "" && err != nil || c.miss != "" && (!errors.Is(err, harness.ErrMissed) || !strings.Contains(err.Error(), c.miss)) {
				t.Errorf("got error %v, want %q", err, c.miss)
			}
			if !strings.Contains(out.String(), c.report) {
				t.Errorf("want %q in\n%s", c.report, &out)
			}
		})
	}
}

func TestOnlyAnEditSparesTheFilesThatNeverReadIt(t *testing.T) {
	for name, c := range map[string]struct {
		fault             fault
		blind, exhaustive bool
		want              int
	}{
		"an edit":          {fault: anEdit(), want: 5},
		"no access times":  {fault: anEdit(), blind: true, want: 20},
		"-exhaustive":      {fault: anEdit(), exhaustive: true, want: 20},
		"a removed file":   {fault: fault{remove: []string{"unused.blade.php"}}, want: 20},
		"an added file":    {fault: fault{write: files{"new.blade.php": ""}}, want: 20},
		"an added test":    {fault: fault{write: files{"tests/NewTest.php": ""}}, want: 21},
		"an unused source": {fault: fault{write: files{"unused.blade.php": ""}}, want: 0},
	} {
		s := &script{blind: c.blind}
		truth := s.oracle(t)
		truth.exhaustive = c.exhaustive
		if got, err := truth.judge(t.Context(), c.fault, nil); err != nil || got.checked != c.want || len(s.ran) != c.want {
			t.Errorf("%s: checked %d and ran %d files, want %d: %v", name, got.checked, len(s.ran), c.want, err)
		}
	}
}

func TestAnotherSelectionRunsOnlyWhatIsNotKnown(t *testing.T) {
	s := &script{red: []string{"T1", "T2"}}
	truth := s.oracle(t)
	judge := func(wantRuns string, selected ...string) trial {
		clear(s.ran)
		got, err := truth.judge(t.Context(), anEdit(), selected)
		if err != nil || fmt.Sprint(s.ran) != wantRuns {
			t.Errorf("with %v, ran %v, want %s: %v", selected, s.ran, wantRuns, err)
		}
		return got
	}
	judge("map[T0:1 T1:2 T3:1 T4:1]", "T1", "T2")
	judge("map[]", "T1", "T2", "T3")
	if got := judge("map[T2:2]", "T1"); !slices.Equal(got.missed, []string{"T2"}) {
		t.Errorf("missed %v", got.missed)
	}
}

func TestASampleIsTheStartOfALargerOne(t *testing.T) {
	sources := shopSources(t)
	chosen, err := kindsNamed("view,enum,policy,trigger")
	if err != nil {
		t.Fatal(err)
	}
	sample := func(size int, seed uint64) (ids []string) {
		decks := newDecks(chosen, sources, seed)
		// No trigger fails a test, and its kind must not hold up the others.
		err := draw(t.Context(), decks, quota{total: size, patience: 3}, func(_ context.Context, f fault) (trial, error) {
			return trial{fault: f, counts: f.kind != "trigger"}, nil
		})
		for _, d := range decks {
			for _, tried := range d.trials {
				if tried.counts {
					ids = append(ids, tried.id())
				}
			}
			if err != nil || d.name == "trigger" && len(d.trials) > 3 {
				t.Fatalf("drew %d %s faults: %v", len(d.trials), d.name, err)
			}
		}
		return ids
	}
	small, large := sample(2, 1), sample(10, 1)
	if len(small) != 2 || len(large) != 10 || len(without(small, large)) > 0 || len(without(sample(10, 2), large)) == 0 {
		t.Errorf("drew %v and %v", small, large)
	}
}

func TestJUnitCreditsFailuresToTheTestFile(t *testing.T) {
	got := resultsOf([]byte(`<testsuites><testsuite name="Unit">
		<testsuite file="/app/ATest.php"><testcase file="/app/Base.php"><error/></testcase><testcase/></testsuite>
		<testsuite file="/app/BTest.php"><testsuite name="sets"><testcase><failure>no</failure></testcase></testsuite></testsuite>
		<testsuite file="CTest.php"><testsuite file="CTest.php::it has sets"><testcase><skipped/></testcase></testsuite></testsuite>
	</testsuite></testsuites>`), "/app")
	if want := "map[ATest.php:{2 true} BTest.php:{1 true} CTest.php:{1 false}]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
