package schedule

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/retry"
	"probe/internal/protocol/task"
	"probe/internal/suite/history"
	"probe/results"
)

func drawPlan(t *rapid.T, retries retry.Policy) (history.Forecast, *Plan) {
	forecast := history.Forecast{}
	for i := range rapid.IntRange(1, 6).Draw(t, "files") {
		forecast[strconv.Itoa(i)] = rapid.SampledFrom([]history.Expected{quick(), quick("upload"), slow()}).Draw(t, "file")
	}
	return forecast, planOf(forecast, Policy{Slots: rapid.IntRange(1, 4).Draw(t, "slots"), Split: rapid.Bool().Draw(t, "split"), Retry: retries}, nil)
}

func never(task.Unit, string) bool { return false }

func TestEveryTestRunsOnceThoughRunnersDie(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		forecast, plan := drawPlan(t, retry.Policy{Repeat: 1})
		deaths := rapid.IntRange(0, dispatch.MaxAttempts-1).Draw(t, "deaths")
		runners := &fakeRunners{slots: plan.policy.Slots, fails: never, dies: func(task.Unit) bool {
			if deaths == 0 || !rapid.Bool().Draw(t, "dies") {
				return false
			}
			deaths--
			return true
		}}
		summary := Run(runners, plan, Options{}).Summary
		if summary.Status != results.Passed || summary.Ran != len(forecast)*testsPerFile || len(runners.ran) != len(plan.sizes) {
			t.Fatalf("%d units ran, for %+v", len(runners.ran), summary)
		}
	})
}

// A failure may vanish from a report only if three lone runs of the whole file have passed since, and then a notice says so.
func TestNoUnexplainedFailureEndsGreen(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		_, plan := drawPlan(t, retry.Policy{Repeat: 1})
		failed, wholePasses := map[string]bool{}, map[string]int{}
		runners := &fakeRunners{slots: plan.policy.Slots, fails: func(unit task.Unit, test string) bool {
			file := unit.Files[0].Path
			if test != "0" {
				return false
			}
			fails := rapid.IntRange(0, 2).Draw(t, "fails") == 0
			if !fails && failed[file] && unit.PartOf == "" {
				wholePasses[file]++
			}
			failed[file] = failed[file] || fails
			return fails
		}}
		outcome := Run(runners, plan, Options{})
		if outcome.Interruption != nil || len(outcome.Summary.NotRun) > 0 {
			t.Fatalf("the run is not whole: %+v", outcome)
		}
		for _, report := range outcome.Summary.Reports {
			isExplained := wholePasses[report.Unit] >= 3 && slices.ContainsFunc(outcome.Notices, func(text string) bool { return strings.HasPrefix(text, report.Unit+" ") })
			if failed[report.Unit] && !report.Red() && !isExplained {
				t.Fatalf("%s failed, and is green after %d passes, with %q", report.Unit, wholePasses[report.Unit], outcome.Notices)
			}
		}
	})
}

func TestATestThatAlwaysFailsIsRedUnderAnyPolicy(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		_, plan := drawPlan(t, retry.Policy{Repeat: rapid.IntRange(1, 3).Draw(t, "repeat"), Retries: rapid.IntRange(0, 2).Draw(t, "retries"), Bail: rapid.Bool().Draw(t, "bail")})
		broken := strconv.Itoa(rapid.IntRange(0, testsPerFile-1).Draw(t, "test"))
		runners := &fakeRunners{slots: plan.policy.Slots, fails: func(unit task.Unit, test string) bool { return unit.Files[0].Path == "0" && test == broken }}
		outcome := Run(runners, plan, Options{})
		if outcome.Summary.Status != results.Failed || outcome.Summary.Failed != 1 || outcome.Interruption != nil || outcome.Bailed != plan.policy.Retry.Bail {
			t.Fatalf("got %+v", outcome)
		}
	})
}

func TestSplittingDecidesNoVerdict(t *testing.T) {
	t.Parallel()
	plan := planOf(history.Forecast{"a": slow()}, Policy{Slots: 2, Split: true}, nil)
	summary := Run(&fakeRunners{slots: 2, fails: func(unit task.Unit, _ string) bool { return unit.PartOf != "" }}, plan, Options{}).Summary
	if len(plan.Batches) != 2 || summary.Status != results.Passed || !summary.Reports[0].Isolate {
		t.Errorf("%d batches give %+v", len(plan.Batches), summary)
	}
}

func TestFilesThatWriteTheSamePathRunInTurn(t *testing.T) {
	t.Parallel()
	plan := planOf(history.Forecast{"a": quick("upload"), "b": quick(), "c": quick("upload")}, Policy{Slots: 3}, nil)
	if !slices.ContainsFunc(plan.Batches, func(batch []task.Unit) bool { return slices.Equal(pathsOf(batch), []string{"a", "c"}) }) {
		t.Errorf("the batches are %v", plan.Batches)
	}
}

func TestFilesWhoseTestsDependOnEachOtherAreOneUnit(t *testing.T) {
	t.Parallel()
	plan := planOf(history.Forecast{"a": slow(), "b": quick(), "c": quick()}, Policy{Slots: 3, Split: true}, func(file *task.TestFile) {
		if file.Path == "c" {
			file.Depends = []string{"a"}
		}
	})
	if len(plan.Units) != 2 || !slices.Equal(plan.Units["a"].Paths(), []string{"a", "c"}) {
		t.Errorf("the units are %v", plan.Units)
	}
}

func TestAFileThatEndsAPlainRunFailsWithoutRunning(t *testing.T) {
	t.Parallel()
	plan := planOf(history.Forecast{"a": quick("upload"), "b": quick("upload")}, Policy{Slots: 2, Retry: retry.Policy{Retries: 2}}, func(file *task.TestFile) {
		if file.Path == "a" {
			file.Clash = &results.Fault{Message: "Cannot redeclare helper()"}
		}
	})
	runners := &fakeRunners{slots: 2, fails: never}
	if summary := Run(runners, plan, Options{}).Summary; summary.Status != results.Failed || !slices.Equal(pathsOf(runners.ran), []string{"b"}) {
		t.Errorf("%v ran, for %+v", runners.ran, summary)
	}
}

func TestAFileThatKillsRunnersTakesNoOtherWithIt(t *testing.T) {
	t.Parallel()
	plan := planOf(history.Forecast{"a": quick(), "b": quick(), "c": quick()}, Policy{Slots: 1}, nil)
	summary := Run(&fakeRunners{slots: 1, fails: never, dies: func(unit task.Unit) bool { return unit.ID == "a" }}, plan, Options{}).Summary
	if summary.Status != results.Failed || len(summary.Failures) != 1 || summary.Ran != 2*testsPerFile {
		t.Errorf("got %+v", summary)
	}
}

func TestARetryForgivesOnlyOnTheSameCode(t *testing.T) {
	t.Parallel()
	for edited, want := range map[string]results.Status{"": results.Passed, "app/A.php": results.Failed} {
		plan := planOf(history.Forecast{"a": quick()}, Policy{Slots: 1, Retry: retry.Policy{Repeat: 1, Retries: 1}}, nil)
		runners := &fakeRunners{slots: 1}
		runners.fails = func(task.Unit, string) bool { return len(runners.ran) == 1 }
		if got := Run(runners, plan, Options{EditedSince: func() string { return edited }}).Summary.Status; got != want {
			t.Errorf("with %q edited the run is %s, want %s", edited, got, want)
		}
	}
}
