// Package check is what the checks share: the form of a result, and how a program is found and run.
//
// Each check is a package below it. None is green unless it looked at something, and understood what its program said.
package check

import (
	"fmt"
	"strconv"

	"probe/internal/base/display"
	"probe/internal/base/fault"
	"probe/results"
)

const maxMessageLength = 8000

// Failure is a row with its place, if it has one, at the end of its message.
func Failure(message, file string, line int) results.Failure {
	row := results.Failure{Message: display.Printable(message), File: file, Line: line}
	if len(row.Message) > maxMessageLength {
		row.Message, row.Detail = display.Cut(row.Message, maxMessageLength), row.Message
	}
	if file != "" && line > 0 {
		row.Message += fmt.Sprintf(" at %s:%d", display.Printable(file), line)
	} else if file != "" {
		row.Message += " at " + display.Printable(file)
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
func AsError(id fault.ID, row results.Failure) results.Failure {
	row.ID = string(id)
	return row
}
