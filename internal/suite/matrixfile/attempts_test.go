package matrixfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"probe/results"
)

// reportOf has a letter for each test: passed, failed, or - for no verdict. ! adds a crash.
func reportOf(letters string) results.Report {
	report := results.Report{Unit: "u", Loaded: []string{"u"}}
	for i, letter := range letters {
		if letter == '!' {
			report.Problems = []results.Problem{{File: "u", Fault: results.Fault{Type: "Crash"}}}
			continue
		}
		outcome := map[rune]results.Outcome{'p': results.TestPassed, 'f': results.TestFailed}[letter]
		name := strconv.Itoa(i)
		report.Tests = append(report.Tests, results.Test{File: "u", ID: name, Class: "T", Name: name, Outcome: outcome})
	}
	return report
}

func TestRetriedShardCountsOnce(t *testing.T) {
	for _, c := range []struct {
		attempts string
		options  Options
		want     string
	}{
		{"pp pp", Options{}, "passed ran=2 failures=0 flaky=[]"},
		{"fp pp", Options{}, "passed ran=2 failures=0 flaky=[T::0]"},
		{"fp pp", Options{FailOnFlaky: true}, "failed ran=2 failures=1 flaky=[T::0]"},
		{"fp pp", Options{Repeat: 2}, "failed ran=2 failures=1 flaky=[T::0]"},
		{"pp fp", Options{}, "failed ran=2 failures=1 flaky=[T::0]"},
		{"fp fp", Options{}, "failed ran=2 failures=1 flaky=[]"},
		{"ff fp", Options{}, "failed ran=2 failures=1 flaky=[T::1]"},
		{"fp pf", Options{}, "failed ran=2 failures=1 flaky=[T::1 T::0]"},
		{"fp pp fp", Options{}, "failed ran=2 failures=1 flaky=[T::0]"},
		{"fp fp pp", Options{}, "passed ran=2 failures=0 flaky=[T::0]"},
		{"pf p-", Options{}, "failed ran=2 failures=1 flaky=[]"},
		{"p-! pp", Options{}, "passed ran=2 failures=0 flaky=[u]"},
		{"pp p-!", Options{}, "failed ran=1 failures=1 flaky=[u]"},
		{"p-! p-!", Options{}, "failed ran=1 failures=1 flaky=[]"},
	} {
		var files []Shard
		for i, letters := range strings.Fields(c.attempts) {
			files = append(files, Shard{Number: 1, Attempts: []Attempt{{ID: strconv.Itoa(-i), Began: int64(i), Reports: []results.Report{reportOf(letters)}}}})
		}
		reversed := slices.Clone(files)
		slices.Reverse(reversed)
		for _, order := range [][]Shard{files, reversed, slices.Concat(reversed, files)} {
			attempts, ledger := Attempts{}, results.NewLedger(map[string][]string{"u": {"u"}})
			for _, file := range order {
				attempts.Add(file)
			}
			ledger.Accept(attempts.Reports(c.options)["u"])
			s := ledger.Summary()
			if got := fmt.Sprintf("%s ran=%d failures=%d flaky=%v", s.Status, s.Ran, len(s.Failures), s.Flaky); got != c.want {
				t.Errorf("%s with %+v: got %s, want %s", c.attempts, c.options, got, c.want)
			}
		}
	}
}
