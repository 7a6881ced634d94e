// Package results turns runners' reports into a verdict: the compact JSON object that every tool
// prints, and one merged JUnit report.
//
// It is pure: no clock, disk or network. Its invariant is that nothing planned can vanish. A unit
// with no report, or a test with no verdict, is never counted as green.
package results

import (
	"bytes"
	"encoding/json"
)

// Status is a result's verdict.
type Status string

// The four verdicts. Failed means that the user's code is wrong; Error, that Probe could not tell.
const (
	Passed      Status = "passed"
	Failed      Status = "failed"
	Error       Status = "error"
	Unsupported Status = "unsupported"
)

// ExitCode is the process exit code that goes with the status.
func (s Status) ExitCode() int {
	switch s {
	case Passed:
		return 0
	case Failed:
		return 1
	default:
		return 2
	}
}

// Result is the one JSON object that a tool answers with.
type Result struct {
	Status     Status `json:"status"`
	DurationMS int64  `json:"duration_ms"`
	// Failures is never null in JSON once the result has passed through Limit.
	Failures []Failure `json:"failures"`
	// FailuresTotal is set only when there are more failures than rows.
	FailuresTotal int `json:"failures_total,omitempty"`
	Value         any `json:"value,omitempty"`
	// Forgiven are the failures that a retry made good, or that are in quarantine. They are stored with the run, and not printed.
	Forgiven []Failure `json:"-"`
	// Remarks are those of a run of tests. They go to its journal, and are not printed.
	Remarks []Remark `json:"-"`
	// Run names the stored run of a result that is not green, or that forgave a failure.
	Run string `json:"run,omitempty"`
	// Rerun is false when there was nothing to run again, and absent otherwise.
	Rerun *bool `json:"rerun,omitempty"`
	// Dumped is what dump() and dd() printed in a snippet.
	Dumped string `json:"dumped,omitempty"`
	// Recycled names the change for which the app was booted anew before a snippet.
	Recycled string `json:"recycled,omitempty"`
	// MigrateError says where and why the migrations stopped, if a snippet ran on a half-made database.
	MigrateError string `json:"migrate_error,omitempty"`
	// Spread repeats the fields of Value, which must be an object, at the top level.
	Spread bool `json:"-"`
}

// Failure is one row of a result. The ID is a number for a fault in the user's code and a stable
// word for an error. The other fields make up the detailed form.
type Failure struct {
	ID      string   `json:"id"`
	Message string   `json:"message"`
	Test    string   `json:"test,omitempty"`
	Type    string   `json:"type,omitempty"`
	File    string   `json:"file,omitempty"`
	Line    int      `json:"line,omitempty"`
	Trace   []string `json:"trace,omitempty"`
	// Output is what the test printed.
	Output string `json:"output,omitempty"`
	// Command repeats the failure with the plain runner, from the project's root. Seed is set if the order was random.
	Command string `json:"command,omitempty"`
	Seed    *int64 `json:"seed,omitempty"`
	// Detail is the whole message, when Message had to be cut.
	Detail string `json:"detail,omitempty"`
	// Forgiven means that this did not fail the run: the test is in Quarantine, or else a retry passed.
	Forgiven   bool        `json:"forgiven,omitempty"`
	Quarantine *Quarantine `json:"quarantine,omitempty"`

	// The compact form has the fields from here on too.

	// Code has the numbered lines around File and Line, with ">" before that line.
	Code string `json:"code,omitempty"`
	// Repeat runs the test again with Probe, from the project's root.
	Repeat string `json:"repeat,omitempty"`
	// Cause is equal for the failures of one cause. It is empty if a failure says too little to tell.
	Cause string `json:"cause,omitempty"`
	// Count and Tests are set on a row that stands for several failures. See Grouped.
	Count int      `json:"count,omitempty"`
	Tests []Member `json:"tests,omitempty"`

	// subject is the test or the file with which the message begins.
	subject string
}

// Limit returns the compact form of r: a row for each of the first limit causes.
func (r Result) Limit(limit int) Result {
	rows := Grouped(r.Failures, namedInCompact)
	rows = rows[:min(len(rows), limit)]
	for i, row := range rows {
		rows[i] = Failure{ID: row.ID, Message: row.Message, Code: row.Code, Repeat: row.Repeat, Count: row.Count, Tests: row.Tests}
		if row.Count > 0 {
			rows[i].Cause = row.Cause
		}
	}
	if len(rows) < len(r.Failures) {
		r.FailuresTotal = max(r.FailuresTotal, len(r.Failures))
	}
	r.Failures = rows
	return r
}

// JSON encodes the result on one line, leaving <, > and & as they are so that PHP stays readable.
func (r Result) JSON() ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(r); err != nil || !r.Spread {
		return bytes.TrimSpace(text.Bytes()), err
	}
	fields, err := json.Marshal(r.Value)
	whole := bytes.TrimSuffix(bytes.TrimSpace(text.Bytes()), []byte("}"))
	return append(append(whole, ','), bytes.TrimPrefix(fields, []byte("{"))...), err
}

// Parse decodes a result. Its Value, if it has one, is a json.RawMessage.
func Parse(text []byte) (Result, error) {
	var parsed struct {
		Result
		Value json.RawMessage `json:"value"`
	}
	err := json.Unmarshal(text, &parsed)
	if parsed.Value != nil {
		parsed.Result.Value = parsed.Value
	}
	return parsed.Result, err
}
