package pipeline

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"probe/internal/base/fault"
	"probe/internal/project/tree"
	"probe/results"
)

// View is a run as it stands against the code and the declaration of now.
type View struct {
	Run        string `json:"run"`
	Pipeline   string `json:"pipeline"`
	Only       string `json:"only,omitempty"`
	State      string `json:"state"`
	Position   string `json:"position"`
	TotalSteps int    `json:"total_steps"`
	// Step is the first at the cursor, and Parallel all of them if there are several.
	Step     *Step  `json:"step,omitempty"`
	Parallel []Step `json:"parallel,omitempty"`
	// Result is that of the position that has just resolved: its first step that did not pass, or else its first.
	Result  *Entry  `json:"result,omitempty"`
	Results []Entry `json:"results,omitempty"`

	// AllVerified means that Probe saw every step pass on the code that is there now.
	AllVerified  bool   `json:"all_verified"`
	Verified     int    `json:"verified"`
	Acknowledged int    `json:"acknowledged"`
	Stale        string `json:"stale,omitempty"`
	// Since is when the run came into its state.
	Since   time.Time `json:"since,omitzero"`
	Notices []string  `json:"notices,omitempty"`
}

func (w *walker) view(run *Run, now tree.Hash) View {
	v := View{
		Run: run.ID, Pipeline: run.Pipeline, Only: run.Only, State: run.state(), Position: run.position(), TotalSteps: len(run.Steps),
		Acknowledged: len(withVerdict(run.Steps, Acknowledged)), Stale: run.staleness(now, w.digest()),
	}
	for _, e := range run.Steps {
		if e.verified() {
			v.Verified++
		}
	}
	v.AllVerified = v.State == Complete && v.Verified == v.TotalSteps && v.Verified > 0 && v.Stale == "" && run.Coverage == covered && w.unreachableSteps(run.Only) == nil
	// A step that is running may be rewriting the code by its declaration.
	if v.State == Running && run.Stale == "" {
		v.Stale = ""
	}
	for _, e := range run.atCursor() {
		if step, declared := w.step(e.ID); declared {
			v.Parallel = append(v.Parallel, step.shown())
		}
	}
	if len(v.Parallel) > 0 {
		v.Step = &v.Parallel[0]
	}
	if len(v.Parallel) == 1 {
		v.Parallel = nil
	}
	v.Notices = w.notices(run)
	return v
}

// notices name the unreachable steps of every scope, since they are what the declaration got wrong.
func (w *walker) notices(run *Run) []string {
	notices := append(w.unreachableSteps(""), w.unknownTag(run.Only))
	if skipped := withVerdict(run.Steps, Skipped); skipped != nil {
		notices = append(notices, "Left for an agent, so not verified: "+strings.Join(skipped, ", ")+".")
	}
	for _, e := range run.Steps {
		if e.Outrun != "" {
			notices = append(notices, fmt.Sprintf("%s passed before %s rewrote the code, so it runs again at the end.", e.ID, e.Outrun))
		}
		if e.Verdict == Passed && (e.Inspected != nil && *e.Inspected == 0 || e.Tests != nil && (e.Tests.LeftOut != nil || e.Tests.Filtered)) {
			notices = append(notices, e.ID+": "+e.Message)
		}
	}
	return slices.DeleteFunc(notices, func(notice string) bool { return notice == "" })
}

// callKind says what the call did to the run, which decides what its answer reports.
type callKind int

const (
	opening callKind = iota
	standing
	resolving
	surveying
	walking
)

// answer is passed only if nothing holds the run and it is not stale. It is an error only when this call's own step had one.
func (w *walker) answer(run *Run, on callKind) (results.Result, error) {
	now, err := w.now()
	if err != nil {
		return results.Result{}, err
	}
	v := w.view(run, now.Tree)
	for _, e := range run.Steps {
		// The lists of test files are in the history. The message counts them.
		e.Tests = nil
		if on >= surveying || on == resolving && slices.Contains(run.Last, e.ID) {
			v.Results = append(v.Results, e)
		}
	}
	if on == opening {
		v.Notices = append(v.Notices, absentPrograms(w.call, w.scoped(run.Only))...)
	}
	if on == resolving && len(v.Results) > 0 {
		v.Result = &v.Results[max(0, slices.IndexFunc(v.Results, func(e Entry) bool { return !e.advances() }))]
		if len(v.Results) == 1 {
			v.Results = nil
		}
	}
	if on == surveying {
		v.Since = run.Updated
	}

	result := results.Result{Status: results.Passed, Failures: objections(run, v, on), Value: v}
	if len(result.Failures) > 0 {
		result.Status = results.Failed
	}
	if v.State == Halted && (on == resolving || on == walking) {
		result.Status = results.Error
	}
	// The failures have the messages.
	if v.Result != nil && !v.Result.advances() {
		v.Result.Message = ""
	}
	return result, nil
}

func objections(run *Run, v View, on callKind) (failures []results.Failure) {
	for _, e := range run.atCursor() {
		row := results.Failure{ID: strconv.Itoa(len(failures) + 1), Message: e.ID + ": " + e.Message}
		switch e.Verdict {
		case Failed:
			failures = append(failures, row)
		case Errored:
			row.ID = string(fault.StepError)
			failures = slices.Insert(failures, 0, row)
		}
	}
	if v.State == Interrupted {
		failures = append(failures, results.Failure{ID: string(fault.Interrupted), Message: "The run was interrupted during a step, which has no verdict. next_step runs it again, and open_run starts anew."})
	}
	if v.Stale != "" {
		failures = append(failures, results.Failure{ID: string(fault.Stale), Message: v.Stale + " Start a new run."})
	}
	if run.Coverage != covered && v.State == Complete && on != opening {
		failures = append(failures, results.Failure{ID: string(fault.UnknownTag), Message: fmt.Sprintf("No step has the tag %q, so only the untagged steps ran.", run.Only)})
	}
	return failures
}
