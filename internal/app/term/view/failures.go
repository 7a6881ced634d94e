package view

import (
	"fmt"
	"strings"

	"probe/internal/tool"
	"probe/results"
)

// Failures shows nothing but a result's failures and errors. It is the view of a call that never reached a tool.
func Failures() tool.View {
	return func(terminal tool.Terminal, result results.Result) { terminal.Failures(result) }
}

// Remarks is the value of get_failures with --remarks. Total also counts those that it leaves out.
type Remarks struct {
	Remarks []results.Remark `json:"remarks"`
	Total   int              `json:"total"`
}

// FailureInFull is the view of get_failures.
func FailureInFull() tool.View {
	return of(func(p page, result results.Result, v Remarks) {
		if v.Remarks != nil {
			p.remarks(v)
			return
		}
		if len(result.Failures) == 0 {
			p.Printf("The last run has no failures.\n")
			return
		}
		failure := result.Failures[0]
		p.Explain(failure)
		if failure.Detail != "" {
			p.Printf("%s\n\n", failure.Detail)
		}
		var trace, others []string
		for _, frame := range failure.Trace {
			// Only a test's trace is known to be made of paths.
			if failure.Code != "" {
				frame = p.Path(frame)
			}
			trace = append(trace, frame)
		}
		for _, member := range failure.Tests {
			others = append(others, member.ID+"  "+member.Test)
		}
		p.List("Trace", trace, 0)
		p.List(fmt.Sprintf("%d failures have this cause", failure.Count), others, failure.Count)
		p.FailureContext(failure)
		if failure.Quarantine != nil {
			p.notice(failure.Quarantine.String())
		} else if failure.Forgiven {
			p.notice("It is flaky, and passed on a retry.")
		}
		p.aside(fmt.Sprintf("Failure %s of %d in run %s.", failure.ID, v.Total, result.Run))
	})
}

func (p page) remarks(v Remarks) {
	if v.Total == 0 {
		p.Printf("That run has no risky tests, warnings, deprecations, notices or skips.\n")
	}
	for _, remark := range v.Remarks {
		p.Printf("%s %s\n", p.Paint(tool.Yellow, string(remark.Kind)+":"), strings.ReplaceAll(remark.Message, "\n", "\n  "))
		if remark.Place != "" {
			p.Printf("  at %s\n", p.Path(remark.Place))
		}
		for _, test := range remark.Tests {
			p.Printf("  in %s\n", test)
		}
		if more := remark.Count - len(remark.Tests); more > 0 {
			p.Printf("  and %d more\n", more)
		}
		p.Printf("\n")
	}
	if more := v.Total - len(v.Remarks); more > 0 {
		p.aside(fmt.Sprintf("%d more are left out. Run fewer tests to see them.", more))
	}
}

// Rerun is the view of rerun_failed when it has no other tool's result to show.
func Rerun() tool.View {
	return func(terminal tool.Terminal, result results.Result) {
		if result.Rerun != nil && result.Status == results.Passed {
			terminal.Printf("Nothing failed, so there is nothing to run again.\n")
			return
		}
		Value()(terminal, result)
	}
}
