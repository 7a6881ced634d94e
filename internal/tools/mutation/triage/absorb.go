package triage

import (
	"cmp"
	"context"
	"time"

	"probe/internal/base/fault"
	"probe/internal/tool"
	"probe/internal/tools/mutation/survey"
	"probe/internal/tools/mutation/verdicts"
	"probe/results"
)

// AbsorbInput is the arguments of absorb.
type AbsorbInput struct {
	File     string    `json:"file,omitempty" argument:"FILE" help:"read the verdicts from this JSON or YAML 'FILE' (default: stdin)"`
	Verdicts []Verdict `json:"verdicts,omitzero" flag:"none" help:"the verdicts themselves, in place of file"`
	Survey   string    `json:"survey,omitempty" help:"take the survivors from the survey in 'FILE' (default: the last)"`
}

// Absorbed is the value of a result of absorb.
type Absorbed struct {
	Added     int `json:"added"`
	Changed   int `json:"changed"`
	Unchanged int `json:"unchanged"`
	// Unjudged counts the survey's survivors that still have no verdict.
	Unjudged int `json:"unjudged"`
}

// Complete reads the verdicts on the calling process's stdin.
func (in *AbsorbInput) Complete(stdin tool.Stdin) error {
	return fromStdin(&in.File, &in.Verdicts, stdin)
}

// Absorb answers one call of absorb. It takes all the verdicts or none.
func Absorb(_ context.Context, call *tool.Call, in AbsorbInput) (results.Result, error) {
	given, err := gather(call, in.File, in.Verdicts)
	if err != nil {
		return results.Result{}, err
	}
	// An entry that is in the ledger can be judged anew without a survey.
	found, noSurvey := survey.Read(surveyPath(call, in.Survey))
	survivors := map[string]survey.Survivor{}
	for _, s := range found.Survivors {
		survivors[s.ID] = s
	}
	var value Absorbed
	err = verdicts.Update(call.Project.Root, func(judged verdicts.Ledger) (entries []verdicts.Entry, err error) {
		for _, v := range given {
			old, known := judged.Find(v.ID)
			entry := old
			if s, survives := survivors[v.ID]; !known && survives {
				entry = verdicts.Entry{ID: s.ID, File: s.File, Scope: s.Scope, Change: s.Change, Code: s.Code}
			} else if !known {
				return nil, cmp.Or(noSurvey, fault.New(fault.Usage, "%s is neither a survivor of the survey nor in the ledger. Check the id; no verdict was taken.", v.ID))
			}
			entry.Verdict, entry.Rationale, entry.SuggestedTestIntent = v.Verdict, v.Rationale, v.SuggestedTestIntent
			if entry == old {
				value.Unchanged++
				continue
			}
			entry.Judged = time.Now().Format(time.DateOnly)
			if known {
				value.Changed++
			} else {
				value.Added++
			}
			entries, judged[entry.ID] = append(entries, entry), entry
		}
		value.Unjudged = len(unjudged(found, judged))
		return entries, nil
	})
	return results.Result{Status: results.Passed, Value: value}, err
}
