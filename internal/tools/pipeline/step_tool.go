package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"probe/internal/base/fault"
	"probe/internal/suite"
	"probe/internal/tool"
	"probe/results"
)

// invoke runs one of Probe's tools as a call of its own, which get_failures can open.
func (a attempt) invoke(ctx context.Context, e *Entry) {
	call := &tool.Call{Project: a.call.Project, Cwd: a.call.Project.Root, Env: a.env, Umask: a.call.Umask, OpenFiles: a.call.OpenFiles, Session: a.call.Session, Watcher: a.watcher}
	call.OtherLimits = a.call.OtherLimits
	result, err := a.callTool(ctx, call)
	if err != nil {
		result = fault.Result(err)
	}
	e.Verdict, e.Run = cmp.Or(map[results.Status]string{results.Passed: Passed, results.Failed: Failed}[result.Status], Errored), result.Run
	for _, failure := range result.Failures {
		_, _ = fmt.Fprintf(a.log, "%s\n\n", failure.Message)
	}
	if total := max(result.FailuresTotal, len(result.Failures)); total > 1 {
		e.Message = fmt.Sprintf("has %d failures, which get_failures opens. The first:\n%s", total, result.Failures[0].Message)
	} else if total == 1 {
		e.Message = result.Failures[0].Message
	}
	if tests, ok := result.Value.(interface{ Account() *suite.Account }); ok {
		e.Tests = tests.Account()
	}
	if e.Tests != nil {
		listTests(a.log, *e.Tests)
	}
	if e.Tests != nil && e.Verdict == Passed {
		e.Message = describeTests(*e.Tests)
	}
	encoded, _ := result.JSON()
	_, _ = fmt.Fprintf(a.log, "%s\n", encoded)
}

func (a attempt) callTool(ctx context.Context, call *tool.Call) (results.Result, error) {
	t, err := a.tools.Find(a.Tool)
	if err != nil {
		return results.Result{}, err
	}
	input, err := t.Decode(json.RawMessage(cmp.Or(string(a.With), "{}")))
	err = cmp.Or(err, t.Prepare(call))
	if err != nil {
		return results.Result{}, err
	}
	if err := t.Check(call, input); err != nil {
		return results.Result{}, err
	}
	return t.Invoke(ctx, call, input), nil
}

func listTests(w io.Writer, account suite.Account) {
	list := func(word string, files []string) {
		for _, file := range files {
			_, _ = fmt.Fprintf(w, "%-8s  %s\n", word, file)
		}
	}
	list("left out", account.LeftOut)
	list("ran", account.Ran)
	list("reused", account.Reused)
}

func describeTests(account suite.Account) string {
	text := fmt.Sprintf("test files: %d run, %d reused", len(account.Ran), len(account.Reused))
	if len(account.LeftOut) > 0 {
		text += fmt.Sprintf(", %d left out", len(account.LeftOut))
	}
	if account.Filtered {
		text += ", under a filter"
	}
	if account.Quarantined > 0 {
		text += fmt.Sprintf("; tests that failed in quarantine: %d", account.Quarantined)
	}
	return text + "."
}
