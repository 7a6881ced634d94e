package results

import (
	"slices"
	"strings"
)

// Quarantine is why a test's failure does not fail the run.
type Quarantine struct {
	Reason string `json:"reason"`
	// Expires is the last day on which it holds, as YYYY-MM-DD.
	Expires string `json:"expires"`
}

// String is a sentence for people.
func (q Quarantine) String() string {
	return "Quarantined until " + q.Expires + ": " + printable(q.Reason)
}

// Quarantined is a test that failed in quarantine.
type Quarantined struct {
	// ID is that of its failure.
	ID   string `json:"id"`
	Test string `json:"test"`
	Quarantine
}

// Blocks reports whether the test fails the run.
func (t Test) Blocks() bool { return t.Outcome.Red() && t.Quarantine == nil }

// Blocks reports whether the unit fails the run. One that is red only in quarantine does not, and still has not passed.
func (r Report) Blocks() bool {
	return len(r.Problems) > 0 || slices.ContainsFunc(r.Tests, Test.Blocks)
}

// Crashed reports whether the test ended its process, by exit(), a fatal error, a signal or the time limit.
func (t Test) Crashed() bool {
	return t.Fault != nil && slices.Contains([]string{"Exit", "Timeout", "Crash", "Fatal error"}, t.Fault.Type)
}

// FullTitle is Title with the class's namespace, as messages give it for a namesake.
func (t Test) FullTitle() string {
	t.qualified = true
	return t.Title()
}

// ShortTitle is Title without the class's namespace.
func (t Test) ShortTitle() string {
	t.qualified = false
	return t.Title()
}

// WithoutDataSet is the test's method or description, which stands for all its data sets.
func (t Test) WithoutDataSet() Test {
	method, dataSet, found := strings.Cut(t.ID, "#")
	if !found {
		return t
	}
	t.Name, _, _ = strings.Cut(t.Name, " with data set ")
	// Some versions of Pest word a data set in this way.
	t.Name = strings.TrimSuffix(t.Name, " with "+dataSet)
	// An id that was too long is a hash, and has no method before the "#".
	t.ID = method
	return t
}

// Printed is a title as messages give it.
func Printed(title string) string { return cut(printable(title), maxSubject) }

// addQuarantined comes after the flakes, whose numbers it continues.
func (s *Summary) addQuarantined(rows []Failure) {
	for _, row := range rows {
		row.ID, row.Forgiven = s.nextID(), true
		s.Forgiven = append(s.Forgiven, row)
		s.Quarantined = append(s.Quarantined, Quarantined{ID: row.ID, Test: Printed(row.Test), Quarantine: *row.Quarantine})
	}
}
