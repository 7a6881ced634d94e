package confirm_test

import (
	"errors"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"probe/internal/protocol/confirm"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, so it can still choose another seed.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "5000")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// parse reads a history such as "S- C+ S-b": the side, the outcome (+, - or ?) and the symptom of each run.
func parse(text string) (history []confirm.Run) {
	sides := map[byte]confirm.Side{'S': confirm.Suspect, 'C': confirm.Control}
	outcomes := map[byte]confirm.Outcome{'+': confirm.Pass, '-': confirm.Fail, '?': confirm.Inconclusive}
	for word := range strings.FieldsSeq(text) {
		history = append(history, confirm.Run{Side: sides[word[0]], Outcome: outcomes[word[1]], Symptom: word[2:]})
	}
	return history
}

func TestEachRuleAsksForJustTheseRuns(t *testing.T) {
	for _, example := range []struct {
		name    string
		rule    confirm.Rule
		history string
		want    confirm.Verdict
	}{
		{"a pass", confirm.Optimisation(), "S+", confirm.Passed},
		{"a broken test", confirm.Optimisation(), "S- C-", confirm.Genuine},
		{"a run cut short", confirm.Optimisation(), "S? C+", confirm.Passed},
		{"a failure that the suspect hid", confirm.Optimisation(), "S? C-", confirm.Genuine},
		{"one failure by chance", confirm.Optimisation(), "S- C+ S+", confirm.NotRepeated},
		{"a failure every other time", confirm.Optimisation(), "S- C+ S- C+ C-", confirm.Unsteady},
		{"a test that needs isolation", confirm.Optimisation(), "S- C+ S- C+ C+", confirm.Caused},
		{"a collision", confirm.Collision(), "S- C+ C+ C+", confirm.Caused},
		{"a flake that shares a path", confirm.Collision(), "S- C+ C-", confirm.Unsteady},
		{"preloading", confirm.Preloading(), "S- C+", confirm.Caused},
		{"a kill", confirm.Mutant(false), "S-a C+ S-a", confirm.Caused},
		{"a kill by a second test", confirm.Mutant(false), "S-a C+ S-b C+ S-b", confirm.Caused},
		{"a kill by a flaky test", confirm.Mutant(true), "S- C+ S- C+ S- C+ S- C+ S-", confirm.Caused},
		{"failures that keep changing", confirm.Mutant(false), strings.Repeat("S-a C+ S-b C+ ", 4), confirm.Unsteady},
	} {
		history := parse(example.history)
		for i, run := range history {
			if got := example.rule.Next(history[:i]); got != (confirm.Step{Run: run.Side}) {
				t.Errorf("%s: after %d runs, the step is %+v", example.name, i, got)
			}
		}
		if got := example.rule.Next(history); got != (confirm.Step{Verdict: example.want}) {
			t.Errorf("%s: the last step is %+v, want the verdict %d", example.name, got, example.want)
		}
	}
}

func drawRule(t *rapid.T) confirm.Rule {
	rules := []confirm.Rule{confirm.Optimisation(), confirm.Collision(), confirm.Preloading(), confirm.Mutant(false), confirm.Mutant(true)}
	return rapid.SampledFrom(rules).Draw(t, "rule")
}

// drawRun favours the outcomes that keep an inquiry going, so that long histories are common.
func drawRun(t *rapid.T, side confirm.Side) confirm.Run {
	usual := map[confirm.Side]confirm.Outcome{confirm.Suspect: confirm.Fail, confirm.Control: confirm.Pass}[side]
	outcomes := append(slices.Repeat([]confirm.Outcome{usual}, 12), confirm.Fail, confirm.Pass, confirm.Inconclusive)
	return confirm.Run{Side: side, Outcome: rapid.SampledFrom(outcomes).Draw(t, "outcome"), Symptom: rapid.SampledFrom([]string{"a", "b"}).Draw(t, "symptom")}
}

func count(history []confirm.Run, side confirm.Side, outcome confirm.Outcome) (n int) {
	for _, run := range history {
		if run.Side == side && run.Outcome == outcome {
			n++
		}
	}
	return n
}

// checkEvidence fails if a verdict clears the tests on less evidence than the rule asks for.
func checkEvidence(t *rapid.T, rule confirm.Rule, history []confirm.Run, verdict confirm.Verdict) {
	failures, passes := count(history, confirm.Suspect, confirm.Fail), count(history, confirm.Control, confirm.Pass)
	badControls := count(history, confirm.Control, confirm.Fail) + count(history, confirm.Control, confirm.Inconclusive)
	suspectPasses := count(history, confirm.Suspect, confirm.Pass)
	if verdict == confirm.Passed && (failures+badControls > 0 || passes+suspectPasses == 0) {
		t.Fatalf("%v passed", history)
	}
	if verdict == confirm.Caused && (failures < rule.Failures || passes < rule.Passes || badControls+suspectPasses > 0) {
		t.Fatalf("%v blames the suspect under %+v", history, rule)
	}
}

func TestAnInquiryEndsAndLeavesNoFailureUnexplained(t *testing.T) {
	const maxRuns = 17
	rapid.Check(t, func(t *rapid.T) {
		rule := drawRule(t)
		var history []confirm.Run
		step := rule.Next(nil)
		for step.Verdict == confirm.Pending {
			history = append(history, drawRun(t, step.Run))
			if len(history) > maxRuns {
				t.Fatalf("%v has no verdict", history)
			}
			step = rule.Next(history)
		}
		checkEvidence(t, rule, history, step.Verdict)
	})
}

// A caller may add runs that it did not ask for, as when one fork serves several inquiries.
func TestRunsInAnyOrderLeaveNoFailureUnexplained(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rule := drawRule(t)
		var history []confirm.Run
		for range 20 {
			history = append(history, drawRun(t, rapid.SampledFrom([]confirm.Side{confirm.Suspect, confirm.Control}).Draw(t, "side")))
			if verdict := rule.Next(history).Verdict; verdict != confirm.Pending {
				checkEvidence(t, rule, history, verdict)
				return
			}
		}
	})
}

func TestATestThatFailsEveryOtherTimeIsNeverExcused(t *testing.T) {
	for _, rule := range []confirm.Rule{confirm.Optimisation(), confirm.Collision()} {
		red := false
		verdict, _ := rule.Settle(nil, func(confirm.Side) (confirm.Outcome, error) {
			red = !red
			return confirm.FailIf(red), nil
		})
		if verdict != confirm.Unsteady {
			t.Errorf("under %+v, the verdict is %d", rule, verdict)
		}
	}
}

func TestAnErrorGivesNoVerdict(t *testing.T) {
	broken := errors.New("the runner died")
	verdict, err := confirm.Optimisation().Settle(parse("S-"), func(confirm.Side) (confirm.Outcome, error) { return confirm.Pass, broken })
	if verdict != confirm.Pending || !errors.Is(err, broken) {
		t.Errorf("got the verdict %d and the error %v", verdict, err)
	}
}
