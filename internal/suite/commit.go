package suite

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"probe/internal/project/git"
	"probe/internal/record"
	"probe/internal/record/input"
	"probe/results"
)

// mostWastedReasons bounds the reasons that a run's notice gives for passes that cannot be reused.
const mostWastedReasons = 3

// drafted puts in the draft a revocation for each file that the run saw red or flaky. If the run
// records, each file that passed gets a green record, or the reason why its pass cannot be reused.
func (e *execution) drafted(summary results.Summary) *recording {
	r := e.recording
	if r == nil {
		r = &recording{}
	}
	var after *aftermath
	var err error
	var branch string
	var storeBackdrop func(map[string]string, record.Set) record.Set
	if e.recording != nil {
		after, err = e.newAftermath(r)
		branch = git.Branch(context.WithoutCancel(e.ctx), e.call.Project.Root, e.call.Env)
	}
	if after != nil {
		storeBackdrop = after.backdropStorer(&r.draft)
	}
	notRun := setOf(summary.NotRun)
	for _, report := range summary.Reports {
		paths := e.units[report.Unit].Paths()
		unit, isRecorded := r.units[report.Unit]
		made, unsettled := record.Record{}, ""
		if after != nil && isRecorded {
			made.Inputs, unsettled = after.complete(unit)
		}
		wasted := ""
		switch {
		case report.Red() || report.Flaky || e.createdSnapshots[report.Unit]:
		case e.recording == nil || slices.ContainsFunc(paths, func(path string) bool { return notRun[path] }):
			continue
		case err != nil:
			wasted = fmt.Sprintf("the project could not be read after the run (%v)", err)
		case !isRecorded:
			wasted = "it did not run under the recorder, and PHP could not be identified"
		case unsettled != "":
			wasted = unsettled + " changed while it ran"
		default:
			made.Green, made.At, made.Branch, made.Backdrop = true, r.began.UnixMilli(), branch, storeBackdrop(unit.backdrop, made.Inputs)
		}
		for _, path := range paths {
			if wasted != "" {
				r.draft.NoteWasted(path, wasted)
			} else {
				made.Skipped, made.ConditionalSkip = skippedIn(report, path), unit.conditionalSkip
				r.draft.Add(path, made)
			}
		}
	}
	if after != nil {
		e.now.noticeMachineKey(&r.draft)
		spoiled := after.spoiled()
		for path := range r.draft.Files {
			if changes := spoiled.Changes(path); len(changes) > 0 {
				r.draft.NoteWasted(path, changes[0].String()+" during the run")
			}
		}
	}
	return r
}

// commit stores the draft.
func (e *execution) commit(summary results.Summary) error {
	r, report := e.drafted(summary), e.ownReport()
	if !e.usesRecords() {
		r.draft.Leftovers = e.unrecordedLeftovers()
	}
	hasNews := len(r.draft.Files)+len(r.draft.Wasted)+len(r.draft.Leftovers) > 0
	if !hasNews && (report == "" || (e.book != nil && slices.Contains(e.book.Outputs, report))) {
		return nil
	}
	return e.bookDocument().Update(func(book *record.Book) {
		book.Merge(&r.draft, time.Now())
		if report != "" {
			book.NoteOutput(report)
		}
		book.Trim(func(file string) bool { return e.catalog.find(file) != nil }, e.exists)
		e.book = book
		e.noticeWasted(&r.draft, book)
	})
}

// unrecordedLeftovers finds what a run without the recorder left in or beside the leftovers that are known.
func (e *execution) unrecordedLeftovers() map[string]string {
	// Such a run needs no records, so it is no worse for a book that cannot be read.
	if e.openBook() != nil || len(e.book.Leftovers) == 0 {
		return nil
	}
	rewritten := map[string]bool{}
	for name, left := range e.book.Leftovers {
		rewritten[name] = left != input.Folder
	}
	return e.findLeftovers(rewritten, e.began.Add(e.tally.plan))
}

// noticeWasted says which of the draft's files passed and will run again all the same, by the book that it went into.
func (s *session) noticeWasted(draft, book *record.Book) {
	files := map[string][]string{}
	for _, file := range slices.Sorted(maps.Keys(book.Wasted)) {
		if draft.Wasted[file] != "" || draft.Files[file] != nil {
			files[book.Wasted[file]] = append(files[book.Wasted[file]], file)
		}
	}
	reasons, unnamed := slices.Sorted(maps.Keys(files)), 0
	slices.SortStableFunc(reasons, func(a, b string) int { return len(files[b]) - len(files[a]) })
	for i, reason := range reasons {
		switch group := files[reason]; {
		case i >= mostWastedReasons:
			unnamed += len(group)
		case len(group) == 1:
			s.notice(fmt.Sprintf("%s will run again, because %s.", group[0], reason))
		default:
			s.notice(fmt.Sprintf("%s will run again, because %s; so will %d more.", group[0], reason, len(group)-1))
		}
	}
	if unnamed > 0 {
		s.notice(fmt.Sprintf("%d more will run again for other reasons, which `probe-coord doctor` lists.", unnamed))
	}
}
