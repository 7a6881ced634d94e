package term

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"probe/internal/tools/check/contract"
	"probe/results"
)

// checkValue knows a check's value by its first two fields, since a rerun does not say which tool it ran.
var checkValue = regexp.MustCompile(`^\{"(?:cases":\d+,"seed|rules":\d+,"files|scope":"\w+","errors|errors":\d+,"total|operations":\d+,"checked|engine":"\w+","persistent|bridge":"\w+","checked)":`)

// check shows the result of a check, and reports whether it was one.
func (s *Screen) check(command string, result results.Result, encoded []byte) bool {
	v := decoded[struct {
		Notice       string
		Skipped      []contract.Skipped
		SkippedTotal int `json:"skipped_total"`
		Console      []string
	}](encoded)
	if result.Value == nil || !strings.HasSuffix(command, "_check") && command != "probe_browser" && (command != "rerun_failed" || !checkValue.Match(encoded)) {
		return false
	}
	s.failures(result)
	if more := result.FailuresTotal - len(result.Failures); more > 0 {
		s.printf("and %d more\n", more)
	}
	s.list("Console", v.Console, 0)
	var skipped []string
	for _, one := range v.Skipped {
		skipped = append(skipped, one.Operation+": "+one.Reason)
	}
	s.list("Skipped", skipped, v.SkippedTotal)
	s.notice(v.Notice)
	s.printf("%s  %s %s\n", s.status(result), figures(encoded), s.paint(faint, fmt.Sprintf("(%s)", time.Duration(result.DurationMS)*time.Millisecond)))
	return true
}

// figures has an object's short fields, in its order.
func figures(encoded []byte) string {
	var parts []string
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	for _, err := decoder.Token(); err == nil && decoder.More(); {
		var field json.RawMessage
		name, _ := decoder.Token()
		if err = decoder.Decode(&field); err == nil && field[0] != '[' && name != "notice" {
			parts = append(parts, fmt.Sprintf("%s %s", name, bytes.Trim(field, `"`)))
		}
	}
	return strings.Join(parts, ", ")
}
