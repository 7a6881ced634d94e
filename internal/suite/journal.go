package suite

import (
	"cmp"
	"context"
	"errors"
	"time"

	"probe/internal/base/fault"
	"probe/internal/suite/journal"
	"probe/internal/suite/selection"
	"probe/internal/tool"
	"probe/internal/tool/lastrun"
	"probe/results"
)

// journaledError is one that the run's journal already has.
type journaledError struct{ error }

func (e journaledError) Unwrap() error { return e.error }

// OpenToRun is Open for a call that is going to run tests. An error that comes before any does is put in the journal.
func (s *Service) OpenToRun(ctx context.Context, call *tool.Call, request Request, use func(*Opened) (results.Result, error)) (results.Result, error) {
	result, err := s.Open(ctx, call, request, use)
	var journaled journaledError
	if err != nil && !errors.As(err, &journaled) {
		request.Input.NoteEarlyError(call, err)
	}
	return result, err
}

// NoteEarlyError puts a run that ended before any test began in the journal, so that the page does not go on showing the run before it.
// A mistyped command is no run, nor is a dry run.
func (in Input) NoteEarlyError(call *tool.Call, err error) {
	if in.DryRun || fault.From(err).ID == fault.Usage || call.Project.EnsureHome() != nil {
		return
	}
	run := journal.Run{Summary: journal.Summary{ID: cmp.Or(call.RunID, lastrun.NewID()), Began: time.Now()}}
	journal.Begin(call.Project, run).End(results.Result{}, err, nil, nil)
}

func beginJournal(opened *Opened, choice selection.Choice, began time.Time) *journal.Writer {
	run := journal.Run{Summary: journal.Summary{ID: opened.Call.RunID, Began: began, Selection: string(choice.Scope)}, Notice: opened.Notices.String()}
	if opened.Records != nil {
		run.Reused = SparedBy(choice, opened.Catalog, opened.Standings(), began).Reused
	}
	for _, file := range choice.Files {
		reason := choice.Reasons[file]
		why := reason.String()
		// The change does not reach such a file, and the call's notices say best why it runs all the same.
		if reason.Kind == selection.Widened || reason.Kind == selection.Linked {
			why = cmp.Or(run.Notice, why)
		}
		run.Files = append(run.Files, journal.File{Path: file, Why: why})
	}
	return journal.Begin(opened.Call.Project, run)
}
