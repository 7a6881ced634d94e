package view

import (
	"fmt"

	"probe/internal/tool"
	"probe/results"
)

// Failures shows nothing but a result's failures and errors. It is the view of a call that never reached a tool.
func Failures() tool.View {
	return func(terminal tool.Terminal, result results.Result) { terminal.Failures(result) }
}

// FailureInFull is the view of get_failures.
func FailureInFull() tool.View {
	return of(func(p page, result results.Result, v struct{ Total int }) {
		if len(result.Failures) == 0 {
			p.Printf("The last run has no failures.\n")
			return
		}
		failure := result.Failures[0]
		p.Failure(failure.Message)
		if failure.Detail != "" {
			p.Printf("%s\n\n", failure.Detail)
		}
		p.List("Trace", failure.Trace, 0)
		p.FailureContext(failure)
		if failure.Forgiven {
			p.notice("It is flaky, and passed on a retry.")
		}
		p.aside(fmt.Sprintf("Failure %s of %d in run %s.", failure.ID, v.Total, result.Run))
	})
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
