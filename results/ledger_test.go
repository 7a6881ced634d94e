package results

import (
	"slices"
	"strings"
	"testing"
)

func twoUnits() *Ledger { return NewLedger(map[string][]string{"a": {"a.php"}, "b": {"b.php"}}) }

// reportOf answers a unit of twoUnits with one test for each outcome.
func reportOf(unit string, outcomes ...Outcome) Report {
	report := Report{Unit: unit, Loaded: []string{unit + ".php"}}
	for _, outcome := range outcomes {
		report.Tests = append(report.Tests, Test{File: unit + ".php", Class: unit, Name: "test", Outcome: outcome})
	}
	return report
}

func summarise(reports ...Report) Summary {
	ledger := twoUnits()
	for _, report := range reports {
		ledger.Accept(report)
	}
	return ledger.Summary()
}

func TestLedgerAcceptsOneReportAUnit(t *testing.T) {
	ledger := twoUnits()
	if ledger.Answered("a") || !ledger.Accept(reportOf("a", TestFailed)) || !ledger.Answered("a") {
		t.Fatal("the first report did not answer its unit")
	}
	if ledger.Accept(reportOf("a", TestPassed)) || ledger.Accept(reportOf("unplanned", TestPassed)) {
		t.Error("a second or unplanned report was accepted")
	}
	if s := ledger.Summary(); s.Status != Failed || s.Ran != 1 {
		t.Errorf("the first report does not stand: %+v", s)
	}
}

func TestLedgerIsGreenOnlyWhenEverythingHasAVerdict(t *testing.T) {
	green := reportOf("a", TestPassed)
	for name, c := range map[string]struct {
		reports []Report
		status  Status
		notRun  []string
	}{
		"all answered":        {[]Report{green, reportOf("b", TestSkipped)}, Passed, nil},
		"no report":           {nil, Error, []string{"a.php", "b.php"}},
		"missing unit":        {[]Report{green}, Error, []string{"b.php"}},
		"file never loaded":   {[]Report{green, {Unit: "b"}}, Error, []string{"b.php"}},
		"unfinished test":     {[]Report{green, reportOf("b", TestPassed, "")}, Error, []string{"b.php"}},
		"failure and missing": {[]Report{reportOf("a", TestErrored)}, Failed, []string{"b.php"}},
	} {
		s := summarise(c.reports...)
		if s.Status != c.status || !slices.Equal(s.NotRun, c.notRun) {
			t.Errorf("%s: %s with %q not run, want %s with %q", name, s.Status, s.NotRun, c.status, c.notRun)
		}
		if s.Status == Error && (s.Failures[0].ID != "no_result" || !strings.Contains(s.Failures[0].Message, "b.php")) {
			t.Errorf("%s: the error does not name the file: %+v", name, s.Failures)
		}
	}
}

func TestLedgerNumbersFailuresWhateverTheirArrival(t *testing.T) {
	flaky := reportOf("b", TestErrored, TestSkipped)
	flaky.Flaky = true
	s := summarise(flaky, reportOf("a", TestPassed, TestFailed))
	if s.Ran != 4 || s.Failed != 2 || s.Skipped != 1 || !slices.Equal(s.Flaky, []string{"b::test"}) {
		t.Errorf("summary = %+v", s)
	}
	if f := s.Failures; len(f) != 2 || f[0].ID != "1" || f[0].Test != "a::test" || f[1].ID != "2" || f[1].Test != "b::test" {
		t.Errorf("failures = %+v", f)
	}
}

func TestLedgerListsASharedProblemOnce(t *testing.T) {
	broken := Fault{Message: "broken"}
	s := summarise(Report{Unit: "a", Problems: []Problem{{Fault: broken}}}, Report{Unit: "b", Problems: []Problem{{Fault: broken}}})
	if s.Status != Failed || len(s.Failures) != 1 {
		t.Errorf("a shared problem: %s, %+v", s.Status, s.Failures)
	}
	s = summarise(Report{Unit: "a", Problems: []Problem{{File: "a.php", Fault: broken}}}, Report{Unit: "b", Problems: []Problem{{File: "b.php", Fault: broken}}})
	if len(s.Failures) != 2 {
		t.Errorf("a problem in each file: %+v", s.Failures)
	}
}
