package selection

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"probe/internal/project"
	"probe/internal/record/input"
	"probe/internal/suite/reuse"
	"probe/internal/suite/workspace"
)

// touchedBy asks each test file's record about the changed files. sinceBase means that they are all that differs from a commit.
func touchedBy(src Sources, changed []string, sinceBase bool) Evidence {
	evidence := Evidence{Standings: src.standings(), Change: Change{Paths: changed, Touched: map[string]string{}}}
	records := src.Records
	if records == nil {
		return evidence
	}
	edit, boot := editOf(src.Workspace, records.Boots, changed), records.Boots.Ordinary().Observed
	// A red run stops short, and does not load what its boot no longer leads to.
	mayHaveBroken := sinceBase || (boot != nil && slices.ContainsFunc(changed, func(file string) bool { return boot.Facts[input.File.Of(file)] != "" }))
	for test, standing := range records.Standings {
		how := touchedInput(records.Validator.Inputs(test), edit)
		switch {
		case how != "" || standing.Green:
		case mayHaveBroken && standing.Revoked:
			how = "it failed when it last ran"
		default:
			how = indirectChange(records.Validator.Changes(test), edit)
		}
		if how != "" {
			evidence.Change.Touched[test] = how
		}
	}
	return evidence
}

// editOf adds to the paths what the project and its boot tell of them.
func editOf(ws *workspace.Workspace, boots *reuse.Boots, changed []string) *input.Edit {
	edit, boot := input.NewEdit(changed), boots.Ordinary()
	for _, file := range changed {
		if path.Ext(file) != ".php" && !ws.IsHarmless(file) {
			edit.Assets = true
		}
		switch {
		case !slices.Contains(boot.Hidden, file) || boots.IsProvider(file):
		case project.Under(file, boot.ConfigFolder):
			name := strings.TrimSuffix(strings.TrimPrefix(file, boot.ConfigFolder+"/"), ".php")
			edit.Configs = append(edit.Configs, strings.ReplaceAll(name, "/", "."))
		default:
			edit.Routes = true
		}
	}
	return edit
}

// touchedInput says how one of the inputs depends on the edit. A file that the test loads is the plainest answer.
func touchedInput(inputs iter.Seq[input.Key], edit *input.Edit) (how string) {
	for key := range inputs {
		if how == "" || key.Source() != "" {
			how = cmp.Or(edit.Touches(key), how)
		}
	}
	return how
}

func indirectChange(changes []input.Change, edit *input.Edit) string {
	for _, change := range changes {
		if edit.MayHaveChanged(change.Key) {
			return change.String()
		}
	}
	return ""
}
