// Package quarantine reads probe-quarantine.yaml, and says which failures do not fail a run. It never writes the file.
//
// It only marks a failure. The report stays red, so it gives no green record, and the gate leaves out
// just the marked failures. A failure that may hide something is not marked.
package quarantine

import (
	"slices"
	"strings"
	"time"

	"probe/internal/protocol/task"
	"probe/results"
)

// Entry is one of the file's.
type Entry struct {
	// Test is a test's title. That of a method or a description stands for all its data sets.
	Test string `json:"test"`
	results.Quarantine
	Expired bool `json:"expired,omitempty"`

	line int
}

// List is the file's entries. The zero value is empty. It does not change.
type List struct {
	entries []Entry
	byName  map[string]Entry
	// namesakes are the test files for which a title without a namespace does not say which is meant.
	namesakes results.Namesakes
}

// Entries are in the file's order.
func (l List) Entries() []Entry { return l.entries }

// ExpiredSince returns an entry that was in force at that time, and no longer is.
func (l List) ExpiredSince(then time.Time) (_ Entry, found bool) {
	day := then.UTC().Format(time.DateOnly)
	for _, entry := range l.entries {
		if entry.Expired && entry.Expires >= day {
			return entry, true
		}
	}
	return Entry{}, false
}

// Among returns the list for a suite of these test files.
func (l List) Among(files []string) List {
	if len(l.entries) > 0 {
		l.namesakes = results.NamesakesIn(map[string][]string{"": files})
	}
	return l
}

// match is an entry that names a test.
type match struct {
	Entry
	// ambiguous means that it may as well mean a test of another file, and allDataSets that it names the test's method.
	ambiguous, allDataSets bool
}

func (m match) protects() bool { return !m.Expired && !m.ambiguous }

// matches has every entry that names the test. Those for its method come first.
func (l List) matches(test results.Test) (found []match) {
	if len(l.entries) == 0 {
		return nil
	}
	for i, named := range []results.Test{test.WithoutDataSet(), test} {
		full, short := named.FullTitle(), named.ShortTitle()
		for _, title := range []string{full, short} {
			for _, name := range []string{title, results.Printed(title)} {
				if entry, has := l.byName[strings.TrimSpace(name)]; has {
					found = append(found, match{Entry: entry, ambiguous: title != full && l.namesakes[test.File], allDataSets: i == 0})
				}
			}
		}
	}
	return found
}

func (l List) protection(test results.Test) (_ match, protected bool) {
	found := l.matches(test)
	if at := slices.IndexFunc(found, match.protects); at >= 0 {
		return found[at], true
	}
	return match{}, false
}

// Of returns the quarantine that the test is in, or nil.
func (l List) Of(test results.Test) *results.Quarantine {
	if found, protected := l.protection(test); protected {
		return &found.Quarantine
	}
	return nil
}

// Excuses reports whether the test's failure is one that Mark may mark.
func (l List) Excuses(test results.Test) bool {
	return test.Outcome.Red() && !test.Crashed() && l.Of(test) != nil
}

// Mark returns the report with each failure marked that is in quarantine, and whether there is any. The marks
// count only once the unit has passed Without those tests, since a failure can hide another from the exit code.
func (l List) Mark(report results.Report) (_ results.Report, marked bool) {
	return l.markWhere(report, l.Excuses)
}

// Uphold keeps those marks of a shard's report that this list gives too.
func (l List) Uphold(report results.Report) results.Report {
	report, _ = l.markWhere(report, func(test results.Test) bool { return test.Quarantine != nil && l.Excuses(test) })
	return report
}

func (l List) markWhere(report results.Report, excused func(results.Test) bool) (_ results.Report, marked bool) {
	if !slices.ContainsFunc(report.Tests, func(test results.Test) bool { return test.Quarantine != nil || excused(test) }) {
		return report, false
	}
	hidesNothing := report.Finished() && len(l.stranded(report)) == 0
	report.Tests = slices.Clone(report.Tests)
	for i, test := range report.Tests {
		report.Tests[i].Quarantine = nil
		if hidesNothing && excused(test) {
			report.Tests[i].Quarantine, marked = l.Of(test), true
		}
	}
	return report, marked
}

// Exclusions has what a task.File's Never needs to leave out those of the tests that are in quarantine, sorted.
func (l List) Exclusions(tests []results.Test) (never []string) {
	for _, test := range tests {
		found, protected := l.protection(test)
		switch method := test.WithoutDataSet().ID; {
		case !protected:
		case found.allDataSets && method != "" && method != test.ID:
			// Data sets may have other names in the next run.
			never = append(never, method+task.AllDataSets)
		default:
			never = append(never, test.ID)
		}
	}
	slices.Sort(never)
	return slices.Compact(never)
}

// Without returns the unit less those of its tests that are in quarantine, and whether any test is left.
func (l List) Without(unit task.Unit, tests []results.Test) (_ task.Unit, anyLeft bool) {
	unit.Files = slices.Clone(unit.Files)
	for i, file := range unit.Files {
		own := slices.DeleteFunc(slices.Clone(tests), func(test results.Test) bool { return test.File != file.Path })
		unit.Files[i].Never = slices.Concat(file.Never, l.Exclusions(own))
	}
	return unit, slices.ContainsFunc(tests, func(test results.Test) bool { return l.Of(test) == nil })
}
