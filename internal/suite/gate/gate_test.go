package gate

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"probe/internal/base/fault"
	"probe/internal/suite/coverage"
	"probe/results"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, so it can still choose another seed.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "1000")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// drawRun draws the reports of a few planned files, and says whether all is well with them.
func drawRun(t *rapid.T) (run Run, isClean bool) {
	planned, reports := map[string][]string{}, []results.Report{}
	isClean = true
	for i := range rapid.IntRange(0, 4).Draw(t, "files") {
		file := fmt.Sprintf("tests/%dTest.php", i)
		planned[file] = []string{file}
		test := results.Test{File: file, ID: "a", Outcome: results.TestPassed}
		report := results.Report{Unit: file, Loaded: []string{file}, Millis: map[string]float64{file: 1}}
		fate := rapid.SampledFrom([]string{"passed", "passed", "passed", "passed", "skipped", "failed", "unfinished", "problem", "timed but not loaded", "silent"}).Draw(t, "fate")
		switch fate {
		case "skipped":
			test.Outcome = results.TestSkipped
		case "failed":
			test.Outcome = results.TestFailed
		case "unfinished":
			test.Outcome = ""
		case "problem":
			report.Problems = []results.Problem{{File: file, Fault: results.Fault{Message: "a hook threw"}}}
		case "timed but not loaded":
			report.Loaded = nil
		}
		report.Tests = []results.Test{test}
		if fate != "silent" {
			reports = append(reports, report)
		}
		isClean = isClean && (fate == "passed" || fate == "skipped")
	}
	ledger := results.NewLedger(planned)
	for _, report := range reports {
		ledger.Accept(report)
	}
	return Run{Summary: ledger.Summary()}, isClean
}

func TestARunPassesExactlyWhenNothingIsWrong(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		run, want := drawRun(t)
		policy := Policy{NeedsTests: rapid.Bool().Draw(t, "needs tests"), MinCoverage: "50"}
		switch rapid.IntRange(0, 5).Draw(t, "besides") {
		case 0:
			run.Interruption, want = context.Canceled, false
		case 1:
			run.Unparsed, want = []results.Problem{{File: "app/A.php", Fault: results.Fault{Message: "syntax error"}}}, false
		case 2:
			run.Coverage = &coverage.Figure{Covered: rapid.IntRange(0, 10).Draw(t, "covered"), Lines: 10}
			want = want && run.Coverage.Covered >= 5
		}
		want = want && (run.Summary.Ran > 0 || !policy.NeedsTests)

		verdict := Decide(run, policy)
		if (verdict.Status == results.Passed) != want {
			t.Fatalf("the status is %s", verdict.Status)
		}
		if !want && len(verdict.Failures) == 0 && !verdict.NoTests {
			t.Fatal("the run does not pass, and nothing says why")
		}
		for _, failure := range run.Summary.Failures {
			isKept := slices.ContainsFunc(verdict.Failures, func(kept results.Failure) bool { return kept.Message == failure.Message })
			if run.Summary.Status == results.Failed && !isKept {
				t.Fatalf("%q is lost", failure.Message)
			}
		}
		if again := Decide(run, policy); !reflect.DeepEqual(again, verdict) {
			t.Fatalf("a second look gives %+v, after %+v", again, verdict)
		}
	})
}

func TestWhateverDidNotPassIsRunAgain(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		run, isClean := drawRun(t)
		if again := ToRunAgain(run.Summary); (len(again) == 0) != isClean {
			t.Fatalf("to run again: %v", again)
		}
	})
}

func TestAnInterruptionExplainsTheMissingResults(t *testing.T) {
	t.Parallel()
	summary := results.NewLedger(map[string][]string{"a": {"a"}}).Summary()
	verdict := Decide(Run{Summary: summary, Interruption: context.Canceled}, Policy{})
	if verdict.Status != results.Error || len(verdict.Failures) != 1 || verdict.Failures[0].ID != string(fault.Cancelled) {
		t.Errorf("got %+v", verdict)
	}
}

func TestASyntaxErrorIsReportedOnce(t *testing.T) {
	t.Parallel()
	summary := results.Summary{Status: results.Failed, Ran: 1, Failures: []results.Failure{{ID: "1", Message: "ParseError at app/A.php:3"}}}
	verdict := Decide(Run{Summary: summary, Unparsed: []results.Problem{{File: "app/A.php"}, {File: "app/B.php"}}}, Policy{})
	if len(verdict.Failures) != 2 || verdict.Failures[1].ID != "2" || len(verdict.Reports) != 1 || verdict.Reports[0].Unit != "app/B.php" {
		t.Errorf("got %+v", verdict)
	}
}
