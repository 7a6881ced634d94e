package formal

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"

	"probe/internal/base/display"
	"probe/internal/base/fault"
	"probe/internal/base/program"
	"probe/internal/tools/check"
	"probe/results"
)

var (
	// leanRefusal matches what the parser and the resolution of names say. Any other error is a proof that fails.
	leanRefusal = regexp.MustCompile(`(?i)^(?:unexpected (?:token|identifier|end of input|syntax)|expected |unterminated|missing end of|invalid escape|tabs are not allowed|` +
		`unknown (?:tactic|module|package|identifier|constant|namespace)|object file|invalid 'import'|using 'exit')|The identifier .* is unknown`)
	leanComment     = regexp.MustCompile(`(?s)/-.*?-/|--[^\n]*|'"'|"(?:\\.|[^"\\])*"|«[^»]*»`)
	leanHole        = regexp.MustCompile(`(?:^|[^\w.'])(sorry|sorryAx|admit|warn\.sorry\s+false)(?:$|[^\w'])`)
	leanDeclaration = regexp.MustCompile(`(?:^|\s)(?:theorem|lemma|example|def|instance|#guard)\s`)
)

func prepareLean(s spec) ([]string, string, error) {
	return []string{"--json", s.path}, filepath.Dir(s.path), nil
}

func readLean(s spec, out program.Output) (failures []results.Failure, checked int, readable bool) {
	for line := range strings.Lines(out.Stdout) {
		var m struct {
			Data, FileName, Severity, Kind string
			Pos                            struct{ Line int }
		}
		if json.Unmarshal([]byte(line), &m) != nil {
			return nil, 0, false
		}
		headline, _, _ := strings.Cut(m.Data, "\n")
		isHole := m.Kind == "hasSorry" || strings.HasPrefix(headline, "declaration uses")
		if m.Severity != "error" && !isHole && !strings.HasPrefix(headline, "using 'exit'") {
			continue
		}
		row := check.Failure(display.Gist(m.Data), s.place(m.FileName), m.Pos.Line)
		row.Trace = traceOf(m.Data)
		if leanRefusal.MatchString(m.Data) {
			row.ID = string(fault.Syntax)
		}
		failures = append(failures, row)
	}
	code := blank(s.text, leanComment)
	// An option or #guard_msgs can silence Lean's own warning.
	if hole := leanHole.FindStringSubmatchIndex(code); hole != nil && len(failures) == 0 {
		failures = append(failures, check.Failure("declaration uses `"+code[hole[2]:hole[3]]+"`", s.shown, 1+strings.Count(code[:hole[2]], "\n")))
	}
	return failures, len(leanDeclaration.FindAllString(code, -1)), true
}
