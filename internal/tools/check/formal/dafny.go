package formal

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"probe/internal/base/display"
	"probe/internal/base/fault"
	"probe/internal/base/program"
	"probe/internal/tools/check"
	"probe/results"
)

var (
	dafnyError   = regexp.MustCompile(`^(.+?)\((\d+),-?\d+\): (?:Error(?: \w+)?: (.*)|(Verification .*))$`)
	dafnyContext = regexp.MustCompile(`^(?:.+?\(\d+,-?\d+\): Related |Execution trace:| +\(\d+,\d+\): | *\d* \|)`)
	dafnySummary = regexp.MustCompile(`verifier finished with (\d+) verified, (\d+) errors?(.*)`)
	dafnyRefusal = regexp.MustCompile(`\d+ (?:parse|resolution/type) errors? detected`)
	dafnyComment = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*|'"'|"(?:\\.|[^"\\])*"`)
	dafnyWaiver  = regexp.MustCompile(`\{\s*:(?:verify\s+false|only)\b`)
)

// prepareDafny uses the options that Dafny 2 to 4 share. With noCheating an `assume` must be proved, and with verifyAllModules all that is included.
func prepareDafny(s spec) ([]string, string, error) {
	return []string{"-compile:0", "-noCheating:1", "-verifyAllModules", "./" + filepath.Base(s.path)}, filepath.Dir(s.path), nil
}

func readDafny(s spec, out program.Output) (failures []results.Failure, checked int, readable bool) {
	refused := dafnyRefusal.MatchString(out.Stdout)
	for line := range strings.Lines(out.Stdout) {
		line = strings.TrimRight(line, "\r\n")
		if e := dafnyError.FindStringSubmatch(line); e != nil {
			number, _ := strconv.Atoi(e[2])
			failures = append(failures, check.Failure(e[3]+e[4], s.place(e[1]), number))
			if refused {
				failures[len(failures)-1].ID = string(fault.Syntax)
			}
		} else if len(failures) > 0 && dafnyContext.MatchString(line) {
			failures[len(failures)-1].Trace = append(failures[len(failures)-1].Trace, display.Printable(line))
		}
	}
	summary := dafnySummary.FindStringSubmatch(out.Stdout)
	if summary == nil {
		return failures, 0, refused
	}
	checked, _ = strconv.Atoi(summary[1])
	code := blank(s.text, dafnyComment)
	if at := dafnyWaiver.FindStringIndex(code); at != nil && len(failures) == 0 {
		failures = append(failures, check.Failure(code[at[0]:at[1]]+"} leaves something unverified", s.shown, 1+strings.Count(code[:at[0]], "\n")))
	}
	// After the errors come the proofs that ran out of time or memory.
	return failures, checked, len(failures) > 0 || summary[2] == "0" && strings.TrimSpace(summary[3]) == ""
}
