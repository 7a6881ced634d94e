package suite

import (
	"cmp"

	"probe/internal/journal"
)

func (s *session) beginJournal(chosen choice) {
	run := journal.Run{Summary: journal.Summary{ID: s.call.RunID, Began: s.began, Selection: chosen.selection, Reused: s.spared(chosen).Reused}, Notice: s.noticeText()}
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
		return cmp.Or(s.noticeText(), "It shares a dependency between tests with a file that runs.")
	case s.usesRecords():
		reason, _ := s.whyDue(test)
		return reason
	}
	return "A run with a filter, arguments or repeats reuses nothing."
}
