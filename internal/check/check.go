// Package check is what the checks share: the form of a result, their errors, and how a program is found and run.
//
// Each check is a package below it. None is green unless it looked at something, and understood what its program said.
package check

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"probe/results"
)

// The checks' error ids.
const (
	MissingTool    = "missing_tool"
	ToolFailed     = "tool_failed"
	Timeout        = "timeout"
	Unreadable     = "unreadable_output"
	NothingChecked = "nothing_checked"
)

const longestMessage = 8000

// Failure is a row with its place, if it has one, at the end of its message.
func Failure(message, file string, line int) results.Failure {
	row := results.Failure{Message: Printable(message), File: file, Line: line}
	if len(row.Message) > longestMessage {
		row.Message, row.Detail = Cut(row.Message, longestMessage), row.Message
	}
	if file != "" && line > 0 {
		row.Message += fmt.Sprintf(" at %s:%d", Printable(file), line)
	} else if file != "" {
		row.Message += " at " + Printable(file)
	}
	return row
}

// Verdict passes if there is no failure. A row with an id is an error: it comes first, and makes the result one.
func Verdict(failures []results.Failure, value any) results.Result {
	var errors, faults []results.Failure
	for _, row := range failures {
		if row.ID != "" {
			errors = append(errors, row)
		} else {
			row.ID = strconv.Itoa(len(faults) + 1)
			faults = append(faults, row)
		}
	}
	result := results.Result{Status: results.Passed, Failures: append(errors, faults...), Value: value}
	if len(errors) > 0 {
		result.Status = results.Error
	} else if len(faults) > 0 {
		result.Status = results.Failed
	}
	return result
}

// AsError gives a row an error's id.
func AsError(id string, row results.Failure) results.Failure {
	row.ID = id
	return row
}

// Printable keeps another program's text from steering a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\r' {
			return -1
		}
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.TrimSpace(text))
}

// Cut shortens text to about that many bytes.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

// Gist is the start of some text, on one line.
func Gist(text string) string {
	return cmp.Or(Cut(Printable(strings.Join(strings.Fields(Cut(text, 4000)), " ")), 400), "nothing")
}
