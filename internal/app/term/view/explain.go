package view

import (
	"probe/internal/tool"
	"probe/internal/tools/explain"
)

// Explain is the view of explain.
func Explain() tool.View { return ofPassed(page.explanation) }

func (p page) explanation(v explain.Value) {
	state := ""
	if v.Selected != nil && *v.Selected {
		state = " is selected"
	} else if v.Selected != nil {
		state = " is not selected"
	}
	p.Printf("%s%s. %s\n", p.Paint(tool.Bold, v.Path), state, v.Reason)
	if len(v.Changes) > 1 {
		p.List("All changes", v.Changes, v.ChangesTotal)
	}
	for _, cause := range v.Causes {
		p.Printf("  It runs %s, because %s. %s\n", cause.Effect, cause.What, p.Paint(tool.Faint, cause.Fix))
	}
	for _, test := range v.Tests {
		p.Printf("  %s  %s\n", test.Path, p.Paint(tool.Faint, test.How))
	}
	p.notice(v.Notice)
}
