package recording

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"probe/internal/base/sets"
	"probe/internal/project/git"
	"probe/internal/protocol/task"
	"probe/internal/record"
	"probe/internal/record/input"
	"probe/internal/suite/schedule"
	"probe/results"
)

// maxWastedReasons bounds the reasons that a run's notice gives for passes that cannot be reused.
const maxWastedReasons = 3

// RevocationsOf is the draft of a run that did not record: a revocation for each file that it saw red or flaky.
func RevocationsOf(outcome schedule.Outcome) *record.Cache {
	draft := &record.Cache{}
	for _, report := range outcome.Summary.Reports {
		if revokes(report, outcome) {
			add(draft, outcome.Units[report.Unit], report, record.Record{})
		}
	}
	return draft
}

// RecordsOf is the draft of the run that was recorded. Besides the revocations, each file that passed
// gets a green record, or the reason why its pass cannot be reused. The remark, if any, is for the result's notice.
func (r *Recorder) RecordsOf(ctx context.Context, outcome schedule.Outcome) (_ *record.Cache, remark string) {
	after, err := r.readAftermath(ctx)
	branch := git.Branch(context.WithoutCancel(ctx), r.ws.Project.Root, r.ws.Env)
	notRun := sets.Of(outcome.Summary.NotRun)
	for _, report := range outcome.Summary.Reports {
		unit := outcome.Units[report.Unit]
		seen, isObserved := r.units[report.Unit]
		made, changed := record.Record{ConditionalSkip: seen.conditionalSkip}, ""
		if err == nil && isObserved {
			var rest map[input.Key]string
			rest, changed = after.rest(seen)
			maps.Copy(rest, r.earlierBodies(unit.Paths(), seen.inputs))
			made.Inputs = r.draft.Facts(rest, seen.inputs)
		}
		switch {
		case revokes(report, outcome):
			add(r.draft, unit, report, made)
		case slices.ContainsFunc(unit.Paths(), func(file string) bool { return notRun[file] }):
		case err != nil:
			waste(r.draft, unit, fmt.Sprintf("the project could not be read after the run (%v)", err))
		case !isObserved:
			waste(r.draft, unit, "it did not run under the recorder, and PHP could not be identified")
		case changed != "":
			waste(r.draft, unit, changed+" changed while it ran")
		default:
			made.Green, made.At, made.Branch, made.Unobserved = true, r.began.UnixMilli(), branch, r.draft.Facts(after.redactor.redact(seen.unobserved, made.Inputs))
			add(r.draft, unit, report, made)
		}
	}
	if err != nil {
		return r.draft, ""
	}
	r.draft.Leftovers = after.leftovers
	after.noteSpoiled(r.draft)
	r.draft.AddWitness(r.records.Values)
	remark = r.records.Values.MachineKeyNotice()
	if remark == "" || len(r.draft.Keys(r.records.Values.NeedsCacheKey)) == 0 {
		return r.draft, ""
	}
	return r.draft, remark
}

// revokes reports whether the report takes back the unit's earlier passes.
func revokes(report results.Report, outcome schedule.Outcome) bool {
	return report.Red() || report.Flaky || outcome.CreatedSnapshots[report.Unit]
}

func add(draft *record.Cache, unit task.Unit, report results.Report, made record.Record) {
	for _, file := range unit.Paths() {
		made.Skipped = skippedIn(report, file)
		draft.Add(file, made)
	}
}

func waste(draft *record.Cache, unit task.Unit, reason string) {
	for _, file := range unit.Paths() {
		draft.NoteWasted(file, reason)
	}
}

// WastedNotices say which of a draft's files passed and will run again all the same, by the cache that it went into.
func WastedNotices(draft, stored *record.Cache) (notices []string) {
	files := map[string][]string{}
	for _, file := range slices.Sorted(maps.Keys(stored.Wasted)) {
		if reason := stored.Wasted[file]; draft.Wasted[file] != "" || draft.Has(file) {
			files[reason] = append(files[reason], file)
		}
	}
	reasons, unnamed := slices.Sorted(maps.Keys(files)), 0
	slices.SortStableFunc(reasons, func(a, b string) int { return len(files[b]) - len(files[a]) })
	for i, reason := range reasons {
		switch group := files[reason]; {
		case i >= maxWastedReasons:
			unnamed += len(group)
		case len(group) == 1:
			notices = append(notices, fmt.Sprintf("%s will run again, because %s.", group[0], reason))
		default:
			notices = append(notices, fmt.Sprintf("%s will run again, because %s; so will %d more.", group[0], reason, len(group)-1))
		}
	}
	if unnamed > 0 {
		notices = append(notices, fmt.Sprintf("%d more will run again for other reasons, which `probe doctor` lists.", unnamed))
	}
	return notices
}
