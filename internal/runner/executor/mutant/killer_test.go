package mutant

import (
	"context"
	"slices"
	"strings"
	"testing"

	"probe/internal/protocol/task"
	"probe/internal/runner/executor/fork"
	"probe/internal/runner/executor/tests"
	"probe/results"
)

func TestALateKillerConfirmsItsKillAlone(t *testing.T) {
	// M and O are forks of the whole file, with the mutant and on the original. m and o run only its last test, which passes (+) or fails (-).
	for name, example := range map[string]struct {
		forks   string
		vouched bool
		seconds float64
		// steady means that another runner has seen the last test pass alone.
		steady bool
		want   string
	}{
		"a file that is known to pass":    {forks: "M- o+ m-", vouched: true, seconds: 1, want: task.Killed},
		"a file that is not":              {forks: "M- m- o+ m-", seconds: 1, want: task.Killed},
		"a control of another runner's":   {forks: "M- m-", vouched: true, steady: true, seconds: 1, want: task.Killed},
		"a quick file":                    {forks: "M- M-", vouched: true, want: task.Killed},
		"a test that needs the others":    {forks: "M- o- M- M-", vouched: true, seconds: 1, want: task.Killed},
		"a mutant that shows after those": {forks: "M- o+ m+ M- M-", vouched: true, seconds: 1, want: task.Killed},
		"a failure by chance":             {forks: "M- o+ m+ M+", vouched: true, seconds: 1, want: task.Survived},
		"two of those":                    {forks: "M- o+ m+ M- M+", vouched: true, seconds: 1, want: task.Survived},
	} {
		t.Run(name, func(t *testing.T) {
			forks := strings.Fields(example.forks)
			substitute := func(_ context.Context, source *task.Source, units []task.Unit) (substitution, error) {
				asked, ids := string(source.Text), []string{"a", "b", "c", "d"}
				if only := units[0].Files[0].Only; only != nil {
					asked, ids = strings.ToLower(asked), only
				}
				if len(forks) == 0 || forks[0][:1] != asked || !slices.Contains(ids, "d") {
					t.Fatalf("%s with %v was asked for, and the script has %v", asked, ids, forks)
				}
				var ran []results.Test
				for _, id := range ids {
					ran = append(ran, results.Test{File: "CartTest.php", ID: id, Outcome: results.TestPassed, Seconds: example.seconds})
				}
				if forks[0][1:] == "-" {
					ran[len(ran)-1].Outcome = results.TestFailed
				}
				forks = forks[1:]
				attempt := tests.Attempt{Transcript: &fork.Transcript{Planned: true, Tests: ran}, Reports: []results.Report{{Tests: ran}}}
				return substitution{Attempt: attempt, served: true}, nil
			}
			trial := trial{substitute: substitute, baseline: newBaseline("run"), source: &task.Source{Text: []byte("M")}, original: []byte("O")}
			round := task.Round{Vouched: example.vouched, Units: []task.Unit{{ID: "cart", Files: []task.File{{Path: "CartTest.php"}}}}}

			alone := string(trial.keyOf([]task.Unit{{ID: "cart", Files: []task.File{{Path: "CartTest.php", Only: []string{"d"}, OrAll: true}}}}))
			if example.steady {
				trial.baseline.takeSteady([]string{alone})
			}

			_, err := trial.runRound(t.Context(), round)
			if err != nil || trial.result.Outcome != example.want || len(forks) > 0 {
				t.Errorf("got %s and %v, with the forks %v left over", trial.result.Outcome, err, forks)
			}
			if told := slices.Contains(trial.steady, alone); told != strings.Contains(example.forks, "o+") {
				t.Errorf("told of a pass alone: %v", told)
			}
			if flaky := trial.baseline.flaky["cart"]; flaky != (example.want == task.Survived) {
				t.Errorf("flaky is %v", flaky)
			}
		})
	}
}
