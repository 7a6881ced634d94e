package mutant

import (
	"context"
	"strconv"
	"strings"
	"testing"

	"probe/internal/base/fault"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor/fork"
	"probe/internal/runner/executor/tests"
	"probe/results"
)

// scripted answers each fork from a script such as "M- O+ M-". The letter is the text that the fork
// must be asked to run, mutant or original. It then passes (+), fails (-), times out (t),
// fails before it loads the text (u), is refused a program (r), or passes and starts one that it never has before (n).
type scripted struct {
	t     *testing.T
	forks []string
}

func (s *scripted) substitute(_ context.Context, source *task.Source, _ []task.Unit) (substitution, error) {
	if len(s.forks) == 0 || s.forks[0][:1] != string(source.Text) {
		s.t.Fatalf("a fork of %s was asked for, and the script has %v", source.Text, s.forks)
	}
	ending := s.forks[0][1:]
	s.forks = s.forks[1:]
	test := results.Test{File: "CartTest.php", ID: "total", Outcome: results.TestFailed}
	if ending == "+" || ending == "n" {
		test.Outcome = results.TestPassed
	}
	transcript := &fork.Transcript{Planned: true}
	transcript.Exit.TimedOut = ending == "t"
	attempt := tests.Attempt{Transcript: transcript, Reports: []results.Report{{Tests: []results.Test{test}}}}
	result := substitution{Attempt: attempt, served: ending != "u"}
	switch ending {
	case "r":
		result.refused = "start rm"
	case "n":
		result.attempts = []string{"kind" + strconv.Itoa(len(s.forks)) + " detail"}
	}
	return result, nil
}

func TestAKillNeedsARepeatAndAPassWithoutTheMutant(t *testing.T) {
	for name, example := range map[string]struct {
		forks          string
		vouched, flaky bool
		want           string
	}{
		"a survivor":                         {forks: "M+", want: task.Survived},
		"a kill":                             {forks: "M- O+ M-", want: task.Killed},
		"tests that are known to pass":       {forks: "M- M-", vouched: true, want: task.Killed},
		"a timeout is always checked anew":   {forks: "Mt O+ Mt", vouched: true, want: task.TimedOut},
		"a failure by chance":                {forks: "M- O+ M+", want: task.Survived},
		"a unit that is known to be flaky":   {forks: "M- O+ M- M- M- M-", flaky: true, want: task.Killed},
		"a unit that is red anyway":          {forks: "M- O-", want: string(fault.RedSuite)},
		"a refusal that repeats":             {forks: "Mr O+ Mr", want: task.Killed},
		"a refusal of what the tests do too": {forks: "Mr On M+", want: task.Survived},
		"a refusal before more was allowed":  {forks: "Mr On Mr O+ Mr", want: task.Killed},
		"attempts that are new each time":    {forks: strings.Repeat("Mr On ", 8), want: string(fault.RedSuite)},
		"a failure before the mutant":        {forks: "Mu", want: string(fault.RedSuite)},
	} {
		t.Run(name, func(t *testing.T) {
			script := &scripted{t: t, forks: strings.Fields(example.forks)}
			trial := trial{substitute: script.substitute, baseline: newBaseline("run"), source: &task.Source{Text: []byte("M")}, original: []byte("O")}
			trial.baseline.flaky["cart"] = example.flaky
			round := task.Round{Vouched: example.vouched, Units: []task.Unit{{ID: "cart", Files: []task.File{{Path: "CartTest.php"}}}}}

			_, err := trial.runRound(t.Context(), round)
			got := trial.result.Outcome
			if err != nil {
				got = string(fault.From(err).ID)
			}
			if got != example.want || len(script.forks) > 0 {
				t.Errorf("got %s, with the forks %v left over", got, script.forks)
			}
		})
	}
}
