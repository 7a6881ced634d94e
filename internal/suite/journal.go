package suite

import (
	"cmp"
	"time"

	"probe/internal/base/fault"
	"probe/internal/suite/journal"
	"probe/internal/tool"
	"probe/internal/tool/lastrun"
	"probe/results"
)

// NoteEarlyError puts a run that ended before any test began in the journal, so that the page does not go on showing the run before it.
// A mistyped command is no run, nor is a call that was not going to run the tests.
func (in Input) NoteEarlyError(call *tool.Call, err error) {
	runsTests := !in.DryRun && in.explained == "" && in.planned == nil && in.staged == nil
	if !runsTests || fault.From(err).ID == fault.Usage || call.Project.EnsureHome() != nil {
		return
	}
	run := journal.Run{Summary: journal.Summary{ID: cmp.Or(call.RunID, lastrun.NewID()), Began: time.Now()}}
	journal.Begin(call.Project, run).End(results.Result{}, err, nil, nil)
}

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
