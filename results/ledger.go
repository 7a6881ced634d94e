package results

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Ledger is the coordinator's account of a run. It accepts one report for each planned unit.
type Ledger struct {
	planned map[string][]string
	reports map[string]Report
}

// NewLedger starts an account of the planned units, given as each unit's id and its files.
func NewLedger(planned map[string][]string) *Ledger {
	return &Ledger{planned: planned, reports: make(map[string]Report, len(planned))}
}

// Accept records a report. It refuses a second one for a unit, and one for a unit that was not planned.
func (l *Ledger) Accept(report Report) bool {
	if _, planned := l.planned[report.Unit]; !planned || l.Answered(report.Unit) {
		return false
	}
	l.reports[report.Unit] = report
	return true
}

// Answered reports whether the unit has its report.
func (l *Ledger) Answered(unit string) bool {
	_, answered := l.reports[unit]
	return answered
}

// Summary is the account of a run as it stands.
type Summary struct {
	// Status is Error when something planned has no verdict and no failure explains that.
	Status Status
	// Failures are in the detailed form, numbered from 1 in the order of their files.
	Failures []Failure
	// Reports are the accepted ones, in the order of their units' ids.
	Reports []Report
	// Ran counts the tests with a verdict, failed, skipped and quarantined ones included.
	Ran, Failed, Skipped int
	// Files are the test files in which a test ran or a problem arose.
	Files []string
	// NotRun are the planned files that lack a verdict, or hold a test that does.
	NotRun []string
	// Flaky names the tests whose failure did not repeat.
	Flaky []string
	// Forgiven are the failures that a retry made good, and those in quarantine. They are numbered after the others.
	Forgiven []Failure
	// Quarantined has the tests that failed in quarantine, which Failed does not count.
	Quarantined []Quarantined
	// Remarks has each of the reports' once, and the reasons for skips.
	Remarks []Remark
}

// Summary checks the reports against the plan.
func (l *Ledger) Summary() Summary {
	summary := Summary{Status: Passed}
	files, notRun, seen := map[string]bool{}, map[string]bool{}, map[string]bool{}
	namesakes := NamesakesIn(l.planned)
	var quarantined []Failure
	for _, unit := range slices.Sorted(maps.Keys(l.planned)) {
		report, answered := l.reports[unit]
		for _, file := range l.planned[unit] {
			if !slices.Contains(report.Loaded, file) {
				notRun[file] = true
			}
		}
		if !answered {
			continue
		}
		report = namesakes.Qualify(report)
		summary.Reports = append(summary.Reports, report)
		summary.count(report, files, notRun)
		quarantined = append(quarantined, summary.addFailures(report, seen)...)
	}
	summary.addFlakes()
	summary.addQuarantined(quarantined)
	summary.Remarks = remarksOf(summary.Reports)
	summary.Files = slices.Sorted(maps.Keys(files))
	summary.NotRun = slices.Sorted(maps.Keys(notRun))

	switch {
	case len(summary.Failures) > 0:
		summary.Status = Failed
	case len(summary.NotRun) > 0:
		summary.Status = Error
		summary.Failures = []Failure{{ID: "no_result", Message: cut("No result came back for "+strings.Join(summary.NotRun, ", "), maxMessage) +
			". Run it with the plain runner to see why."}}
	}
	return summary
}

func (s *Summary) count(report Report, files, notRun map[string]bool) {
	for _, test := range report.Tests {
		if test.Outcome == "" {
			notRun[test.File] = true
			continue
		}
		s.Ran++
		files[test.File] = true
		if test.Outcome == TestSkipped {
			s.Skipped++
		} else if test.Blocks() {
			s.Failed++
		}
	}
	for _, problem := range report.Problems {
		if problem.File != "" {
			files[problem.File] = true
		}
	}
}

// addFailures lists a problem that several units share, such as a broken bootstrap, only once. It returns the failures in quarantine.
func (s *Summary) addFailures(report Report, seen map[string]bool) (quarantined []Failure) {
	rows := report.Failures()
	firstProblem := len(rows) - len(report.Problems)
	for i, row := range rows {
		if row.Quarantine != nil {
			quarantined = append(quarantined, row)
			continue
		}
		if i >= firstProblem && seen[row.Message] {
			continue
		}
		seen[row.Message] = true
		row.ID = s.nextID()
		s.Failures = append(s.Failures, row)
	}
	return quarantined
}

func (s *Summary) nextID() string { return strconv.Itoa(len(s.Failures) + len(s.Forgiven) + 1) }
