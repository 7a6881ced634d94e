package view

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"probe/internal/tool"
	"probe/internal/tools/check/contract"
	"probe/results"
)

// checkValue has the fields of the checks' values that get lines of their own.
type checkValue struct {
	Notice       string
	Skipped      []contract.Skipped
	SkippedTotal int `json:"skipped_total"`
	Console      []string
}

// Check is the view of every check.
func Check() tool.View { return of(page.check) }

func (p page) check(result results.Result, v checkValue) {
	p.Failures(result)
	if more := result.FailuresTotal - len(result.Failures); more > 0 {
		p.Printf("and %d more\n", more)
	}
	p.List("Console", v.Console, 0)
	var skipped []string
	for _, one := range v.Skipped {
		skipped = append(skipped, one.Operation+": "+one.Reason)
	}
	p.List("Skipped", skipped, v.SkippedTotal)
	p.notice(v.Notice)
	p.Printf("%s  %s %s\n", p.status(result), figures(valueOf[json.RawMessage](result)), p.Paint(tool.Faint, fmt.Sprintf("(%s)", time.Duration(result.DurationMS)*time.Millisecond)))
}

// figures has an object's short fields, in its order.
func figures(encoded []byte) string {
	var parts []string
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	for _, err := decoder.Token(); err == nil && decoder.More(); {
		var field json.RawMessage
		name, _ := decoder.Token()
		err = decoder.Decode(&field)
		if err == nil && field[0] != '[' && name != "notice" {
			parts = append(parts, fmt.Sprintf("%s %s", name, bytes.Trim(field, `"`)))
		}
	}
	return strings.Join(parts, ", ")
}
