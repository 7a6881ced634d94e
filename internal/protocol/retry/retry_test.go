package retry

import (
	"fmt"
	"strings"
	"testing"

	"probe/results"
)

// try spells a report: a letter for each test, which is . passed, F failed, S skipped, - unfinished,
// or N failed under a new name; and ! for a problem.
func try(spelling string, turn int) results.Report {
	report := results.Report{Unit: "u", Loaded: []string{"u"}}
	outcomes := map[rune]results.Outcome{'.': results.TestPassed, 'F': results.TestFailed, 'N': results.TestFailed, 'S': results.TestSkipped}
	for i, letter := range spelling {
		name := string(rune('a' + i))
		switch letter {
		case '!':
			report.Problems = []results.Problem{{File: "u"}}
			continue
		case 'N':
			name = fmt.Sprint(name, turn)
		}
		report.Tests = append(report.Tests, results.Test{File: "u", ID: name, Class: "T", Name: name, Outcome: outcomes[letter]})
	}
	return report
}

func summarise(report results.Report) string {
	ledger := results.NewLedger(map[string][]string{"u": {"u"}})
	ledger.Accept(report)
	s := ledger.Summary()
	return fmt.Sprintf("%s failed=%d flaky=%s", s.Status, s.Failed, strings.ReplaceAll(strings.Join(s.Flaky, ","), "T::", ""))
}

func TestSeries(t *testing.T) {
	for name, c := range map[string]struct {
		policy      Policy
		tries, want string
	}{
		"each test has its own retries":        {Policy{Retries: 1}, "F. .F ..", "passed failed=0 flaky=a,b"},
		"tests that fail in turns":             {Policy{Retries: 1}, "F. .F F.", "failed failed=1 flaky=a,b"},
		"a failure hides a steady problem":     {Policy{Retries: 1}, "F .! .!", "failed failed=0 flaky=a"},
		"a dependent fails once it runs":       {Policy{Retries: 1}, "FS .F .F", "failed failed=1 flaky=a"},
		"a hang cuts off the retry":            {Policy{Retries: 1}, "FF F-", "failed failed=2 flaky="},
		"names that are new on each try":       {Policy{Retries: 1}, "N N N", "failed failed=3 flaky="},
		"a red repeat outlasts a forgiven one": {Policy{Repeat: 2, Retries: 1}, "F F F .", "failed failed=1 flaky=a"},
		"a retry without verdicts":             {Policy{Retries: 3}, "F -", "failed failed=1 flaky="},
		"a repeat without verdicts":            {Policy{Repeat: 3}, ". -", "error failed=0 flaky="},
		"bail waits for the retry":             {Policy{Repeat: 9, Retries: 1, Bail: true, FailOnFlaky: true}, "F .", "failed failed=1 flaky=a"},
		"no test to repeat":                    {Policy{Repeat: 9}, "", "passed failed=0 flaky="},
	} {
		series, spellings := Begin(c.policy), strings.Split(c.tries, " ")
		for turn, spelling := range spellings {
			series.Add(try(spelling, turn))
			if series.Done() != (turn == len(spellings)-1) {
				t.Errorf("%s: done is %t after try %d", name, series.Done(), turn+1)
			}
		}
		report := series.Report(true)
		if got := summarise(report); got != c.want || report.Flaky == strings.HasSuffix(c.want, "flaky=") {
			t.Errorf("%s: %s with Flaky %t, want %s", name, got, report.Flaky, c.want)
		}
	}
}

func TestFailureAwaitingItsRetryIsRed(t *testing.T) {
	series := Begin(Policy{Retries: 1})
	series.Add(try("F", 0))
	if got := summarise(series.Report(true)); got != "failed failed=1 flaky=" {
		t.Error(got)
	}
}
