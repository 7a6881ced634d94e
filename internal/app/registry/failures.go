package registry

import (
	"context"
	"reflect"
	"slices"

	"probe/internal/app/term/view"
	"probe/internal/base/fault"
	"probe/internal/suite"
	"probe/internal/suite/journal"
	"probe/internal/tool"
	"probe/results"
)

type failuresInput struct {
	ID      tool.Word `json:"id,omitempty" help:"open the failure with this 'ID' (default: the first)"`
	Run     string    `json:"run,omitempty" help:"look in the run with this 'ID' (default: the last)"`
	Remarks bool      `json:"remarks,omitempty" help:"list the risky tests, warnings, deprecations, notices and reasons for skips instead"`
}

// maxNamed bounds the tests of a cause that get_failures names, and maxRemarks its remarks of each kind.
const (
	maxNamed   = 100
	maxRemarks = 50
)

type rerunInput struct {
	Run   string   `json:"run,omitempty" help:"take the failures of the run with this 'ID' (default: the last)"`
	Debug bool     `json:"debug,omitempty" help:"run in one foreground process, with stdin and Xdebug, and no timeout" terminal:"only"`
	Args  []string `json:"args,omitempty" dashed:"ARGS" help:"more arguments for PHPUnit or Pest, after those of the run that failed"`
}

func getFailures(_ context.Context, call *tool.Call, input failuresInput) (results.Result, error) {
	if input.Remarks {
		return getRemarks(call, input)
	}
	record, err := call.Runs().Get(input.Run)
	if err != nil {
		return results.Result{}, err
	}
	result := results.Result{Status: record.Status, Run: record.ID, Value: map[string]int{"total": len(record.Failures)}}
	at := slices.IndexFunc(record.Failures, func(f results.Failure) bool { return input.ID == "" || f.ID == string(input.ID) })
	switch {
	case at >= 0:
		result.Failures = []results.Failure{withItsCause(record.Failures, at)}
	case input.ID != "":
		return results.Result{}, fault.New(fault.NoRun, "That run has no failure %q; it has %d. Leave out --id for the first.", input.ID, len(record.Failures))
	}
	return result, nil
}

// withItsCause is one of the failures, with the count and the tests of all that have its cause.
func withItsCause(failures []results.Failure, at int) results.Failure {
	failure := failures[at]
	for _, row := range results.Grouped(failures, maxNamed) {
		if row.Cause == failure.Cause && row.Forgiven == failure.Forgiven && reflect.DeepEqual(row.Quarantine, failure.Quarantine) {
			failure.Count, failure.Tests = row.Count, row.Tests
		}
	}
	return failure
}

// getRemarks reads the journal, since that has green runs too. A run in which no test ran has nothing to say.
func getRemarks(call *tool.Call, input failuresInput) (results.Result, error) {
	if input.ID != "" {
		return results.Result{}, fault.New(fault.Usage, "--remarks lists them all, and takes no --id.")
	}
	runs := new(journal.Reader).Runs(call.Project)
	at := slices.IndexFunc(runs, func(run journal.Run) bool {
		return run.ID == input.Run || (input.Run == "" && run.Done > 0 && run.Millis > 0)
	})
	if at < 0 {
		return results.Result{}, fault.New(fault.NoRun, "Probe has no such run of tests among its recent ones. Run the tests, and leave out --run.")
	}
	value := view.Remarks{Remarks: []results.Remark{}, Total: len(runs[at].Remarks)}
	listed := map[results.RemarkKind]int{}
	for _, remark := range runs[at].Remarks {
		listed[remark.Kind]++
		if listed[remark.Kind] <= maxRemarks {
			value.Remarks = append(value.Remarks, remark)
		}
	}
	return results.Result{Status: results.Passed, Value: value}, nil
}

func checkRerun(call *tool.Call, input rerunInput) error {
	_, err := call.Runs().Get(input.Run)
	return err
}

// repeatedTool names the tool that rerun_failed will run.
func repeatedTool(call *tool.Call, input any) string {
	record, err := call.Runs().Get(input.(*rerunInput).Run)
	if err != nil || record.Status == results.Passed {
		return ""
	}
	return record.Retry.Tool
}

func (h *Host) rerunFailed(ctx context.Context, call *tool.Call, input rerunInput) (results.Result, error) {
	if input.Debug && h.coordinator != nil {
		return results.Result{}, suite.NoTerminal()
	}
	record, err := call.Runs().Get(input.Run)
	if err != nil || record.Status == results.Passed {
		call.Forget()
		return results.Result{Status: results.Passed, Rerun: new(false)}, err
	}
	record.Retry = record.Retry.SeenFrom(call.Project.Root)
	again, err := h.Tools().Find(record.Retry.Tool)
	if err != nil {
		return results.Result{}, err
	}
	arguments, err := again.Decode(record.Retry.Input)
	if err != nil {
		return results.Result{}, err
	}
	if tests, ok := arguments.(*suite.Input); ok {
		tests.Args = append(tests.Args, input.Args...)
	} else if len(input.Args) > 0 || input.Debug {
		return results.Result{}, fault.New(fault.Usage, "That run has no failed test, and %s takes neither --debug nor arguments for the runner. Use run_affected.", again.Name)
	}
	call.Cwd = record.Retry.Cwd
	call.RunAs(again.Name, arguments)
	return again.Run(ctx, call, arguments)
}
