package tests

import (
	"testing"

	"probe/internal/protocol/confirm"
	"probe/results"
)

// reportFor has one test, which passes for '+' and otherwise fails.
func reportFor(ending byte) results.Report {
	test := results.Test{File: "CartTest.php", ID: "total", Outcome: results.TestFailed}
	if ending == '+' {
		test.Outcome = results.TestPassed
	}
	return results.Report{Tests: []results.Test{test}}
}

func TestOnlyAProvenCauseTurnsARedReportGreen(t *testing.T) {
	type marks struct{ red, steady, flaky, isolate bool }
	// The runs are: in the batch, alone, in the batch, alone, alone.
	for runs, want := range map[string]marks{
		"++":    {},
		"+-":    {red: true},
		"--":    {red: true, steady: true},
		"-++":   {red: true, flaky: true},
		"-+--":  {red: true, flaky: true},
		"-+-+-": {red: true, flaky: true},
		"-+-++": {isolate: true},
	} {
		inquiry, made := NewInquiry(reportFor(runs[0])), 1
		err := inquiry.Settle(func(confirm.Side) (results.Report, error) {
			made++
			return reportFor(runs[made-1]), nil
		})
		report := inquiry.Report()
		got := marks{report.Red(), report.Tests[0].Steady, report.Flaky, report.Isolate}
		if err != nil || got != want || made != len(runs) {
			t.Errorf("%s: got %+v after %d runs, and the error %v", runs, got, made, err)
		}
	}
}
