package pipeline

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"probe/internal/project/tree"
	"probe/internal/suite"
)

// The verdicts. Only Passed says that Probe saw the step hold.
const (
	Passed       = "passed"
	Failed       = "failed"
	Errored      = "error"
	Acknowledged = "acknowledged"
	// Skipped is what `pipeline run` leaves on a skill step.
	Skipped = "skipped"
)

// The states of a run.
const (
	Open        = "open"
	Running     = "running"
	Awaiting    = "awaiting"
	Blocked     = "blocked"
	Halted      = "halted"
	Interrupted = "interrupted"
	Complete    = "complete"
)

// The values of a run's Coverage.
const (
	covered   = "complete"
	uncovered = "incomplete"
)

// Run is one walk, as it is stored. It is also its own receipt. Nothing in this file reads a clock or a disk.
type Run struct {
	ID       string    `json:"id"`
	Pipeline string    `json:"pipeline"`
	Only     string    `json:"only,omitempty"`
	Digest   tree.Hash `json:"digest,omitempty"`
	// Coverage is uncovered if no step carries the tag in Only.
	Coverage string `json:"coverage"`
	// Tree is the code that the passes speak of, and Commit was HEAD when the run was opened.
	Tree   tree.Hash `json:"tree"`
	Commit string    `json:"commit,omitempty"`
	// Stale says why the passes do not speak of one tree. Nothing clears it.
	Stale string `json:"stale,omitempty"`

	Opened  time.Time `json:"opened"`
	Updated time.Time `json:"updated"`
	// Working is set from before a position runs until it has resolved.
	Working bool `json:"working,omitempty"`
	// Resolutions counts the times that a position has, and Last has the ids of the latest.
	Resolutions int      `json:"resolutions"`
	Last        []string `json:"last,omitempty"`
	Steps       []Entry  `json:"steps"`

	// interrupted means that nobody is working on it, though Working says so.
	interrupted bool
}

// Entry is a step of a run, and its result if it has one.
type Entry struct {
	ID    string `json:"id"`
	Phase string `json:"phase"`
	Kind  string `json:"kind"`
	Group string `json:"group,omitempty"`

	Verdict string `json:"verdict,omitempty"`
	// ServerRun says who gave the verdict, and not whether it is a pass.
	ServerRun bool  `json:"server_run"`
	ExitCode  *int  `json:"exit_code,omitempty"`
	Millis    int64 `json:"duration_ms,omitempty"`
	// Inspected counts the lines of the step's inspecting command.
	Inspected *int `json:"inspected,omitempty"`
	// Message is Probe's own word, and Summary the agent's.
	Message string `json:"message,omitempty"`
	Summary string `json:"summary,omitempty"`
	// Log is relative to the project, where it lies in it.
	Log string `json:"log,omitempty"`
	// Run is a tool's own, for get_failures.
	Run   string         `json:"run,omitempty"`
	Tests *suite.Account `json:"tests,omitempty"`
	// Outrun names the mutating step that changed the code after this one had checked it. It must then run again.
	Outrun   string `json:"outrun,omitempty"`
	Mutating bool   `json:"mutating,omitempty"`
}

func entryOf(s Step) Entry {
	return Entry{ID: s.ID, Phase: s.Phase, Kind: s.Kind, Group: s.Group, Mutating: s.Mutating}
}

func (e Entry) advances() bool {
	return e.Verdict == Passed || e.Verdict == Acknowledged || e.Verdict == Skipped
}

// verified means that Probe saw the step pass, and that no mutating step has changed the code since.
func (e Entry) verified() bool { return e.Verdict == Passed && e.Outrun == "" }

// cursor gives the steps at the first position that holds, from and up to. Both are the number of steps once none does.
//
// Steps that were outrun come last, so that each runs again only once, however many mutating steps follow it.
func (r *Run) cursor() (from, to int) {
	from = slices.IndexFunc(r.Steps, func(e Entry) bool { return !e.advances() })
	if from < 0 {
		from = slices.IndexFunc(r.Steps, func(e Entry) bool { return e.Outrun != "" })
	}
	if from < 0 {
		return len(r.Steps), len(r.Steps)
	}
	group := r.Steps[from].Group
	for to = from + 1; group != "" && to < len(r.Steps) && r.Steps[to].Group == group; to++ {
	}
	for group != "" && from > 0 && r.Steps[from-1].Group == group {
		from--
	}
	return from, to
}

func (r *Run) atCursor() []Entry {
	from, to := r.cursor()
	return r.Steps[from:to]
}

func withVerdict(entries []Entry, verdict string) (ids []string) {
	for _, e := range entries {
		if e.Verdict == verdict {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

func (r *Run) state() string {
	switch here := r.atCursor(); {
	case r.interrupted:
		return Interrupted
	case r.Working:
		return Running
	case len(here) == 0:
		return Complete
	case withVerdict(here, Errored) != nil:
		return Halted
	case withVerdict(here, Failed) != nil:
		return Blocked
	case here[0].Kind == Skill:
		return Awaiting
	}
	return Open
}

// position counts steps, so a group has a range.
func (r *Run) position() string {
	from, to := r.cursor()
	if to-from > 1 {
		return fmt.Sprintf("%d-%d/%d", from+1, to, len(r.Steps))
	}
	return fmt.Sprintf("%d/%d", to, len(r.Steps))
}

// resolve takes the verdicts of the position that starts at from, and the tree before and after it.
//
// Only a pass ties the run to a tree, so fixing a step that failed is no tampering. What a mutating step
// writes is explained by its declaration. Any other change is not.
func (r *Run) resolve(from int, verdicts []Entry, before, after tree.Hash) {
	others := slices.Concat(r.Steps[:from], r.Steps[from+len(verdicts):])
	first, passes := verdicts[0], !slices.ContainsFunc(verdicts, func(e Entry) bool { return e.Verdict != Passed })
	if withVerdict(others, Passed) == nil {
		r.Tree = before
	}
	r.Last = nil
	for _, e := range verdicts {
		r.Last = append(r.Last, e.ID)
	}
	switch names := strings.Join(r.Last, ", "); {
	case r.Stale != "":
	case passes && before != r.Tree:
		r.Stale = fmt.Sprintf("The code changed before %s ran, so the steps before it checked other code.", names)
	case passes && after != before && !first.Mutating:
		r.Stale = fmt.Sprintf("The code changed while %s ran. If the step writes files, declare it `mutating` or have git ignore them.", names)
	case first.Mutating && before == r.Tree && after != before:
		r.Tree = after
		for i, e := range r.Steps {
			if e.Verdict == Passed && !e.Mutating {
				r.Steps[i].Outrun = first.ID
			}
		}
	}
	copy(r.Steps[from:], verdicts)
	r.Working, r.Resolutions = false, r.Resolutions+1
}

// staleness says why the run does not speak of this code and this declaration, if it does not.
func (r *Run) staleness(now, digest tree.Hash) string {
	switch {
	case r.Stale != "":
		return r.Stale
	case r.Tree != now && withVerdict(r.Steps, Passed) != nil:
		return "The code has changed since its steps passed."
	case r.Digest != digest:
		return "The pipeline is now declared otherwise."
	}
	return ""
}
