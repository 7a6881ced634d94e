package suite

import (
	"cmp"
	"slices"
	"strings"

	"probe/internal/journal"
	"probe/results"
)

// Account puts each file of the suite that has a test in one list.
type Account struct {
	Ran    []string `json:"ran"`
	Reused []string `json:"reused"`
	// LeftOut has those with no verdict, and no green record that holds.
	LeftOut []string `json:"left_out,omitempty"`
	// Filtered means that a file may have run only in part.
	Filtered bool `json:"filtered,omitempty"`
}

// Account is nil if the run did not get as far as its tests.
func (v Value) Account() *Account {
	if v.account == nil {
		return nil
	}
	return v.account()
}

func (s *session) account(chosen choice, summary results.Summary) *Account {
	account := &Account{Ran: []string{}, Reused: []string{}, Filtered: s.setup.Narrows()}
	ran, notRun, running := setOf(summary.Files), setOf(summary.NotRun), setOf(chosen.files)
	for _, path := range slices.Sorted(slices.Values(s.catalog.paths())) {
		switch {
		case ran[path] && !notRun[path]:
			account.Ran = append(account.Ran, path)
		case s.catalog.find(path).Tests == 0 && !notRun[path]:
		case s.green[path] && !running[path]:
			account.Reused = append(account.Reused, path)
		default:
			account.LeftOut = append(account.LeftOut, path)
		}
	}
	return account
}

func (s *session) beginJournal(chosen choice) {
	run := journal.Run{Summary: journal.Summary{ID: s.call.RunID, Began: s.began, Selection: chosen.selection, Reused: s.reused(chosen)}, Notice: strings.Join(s.notices, " ")}
	for _, path := range chosen.files {
		run.Files = append(run.Files, journal.File{Path: path, Why: s.whyChosen(chosen, path)})
	}
	s.journal = journal.Begin(s.call.Project, run)
}

func (s *session) whyChosen(chosen choice, test string) string {
	switch {
	case s.All || s.audited:
		return "Everything was asked for."
	case chosen.exact != nil:
		return "It failed in the run before, or such a test depends on it."
	case s.asked() == selectionGiven:
		return "It was named, or a test that was depends on it."
	case chosen.how[test] != "":
		return "The change reaches it: " + chosen.how[test] + "."
	case s.asked() == selectionAffected:
		return cmp.Or(strings.Join(s.notices, " "), "It shares a dependency between tests with a file that runs.")
	case s.usesRecords():
		reason, _ := s.whyDue(test)
		return reason
	}
	return "A run with a filter, arguments or repeats reuses nothing."
}
