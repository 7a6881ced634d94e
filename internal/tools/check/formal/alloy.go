package formal

import (
	"cmp"
	"fmt"
	"os"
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
	// alloyCommand is a line of progress, which says so where the outcome is not the one that the command expects.
	alloyCommand = regexp.MustCompile(`(?m)^\d+\. (check|run) +(\S+) .*?\b(UNSAT|SAT)\b(?: expects=(\d))?`)
	alloyError   = regexp.MustCompile(`(?s)(?:Syntax|Type) error(?: in (.*?))? at line (\d+) column \d+:\s*(.*?)(?:\n(?:Syntax|Type) error|\n\tat |\z)`)
)

func prepareAlloy(s spec) ([]string, string, error) {
	return []string{"exec", "-f", "-t", "text", "-o", filepath.Join(s.scratch, "solutions"), s.path}, s.scratch, nil
}

// readAlloy fails a check with a counterexample and a run with no instance, unless the command expects that.
func readAlloy(s spec, out program.Output) (failures []results.Failure, checked int, readable bool) {
	printed := out.Stderr + "\n" + out.Stdout
	if e := alloyError.FindStringSubmatch(printed); e != nil {
		line, _ := strconv.Atoi(e[2])
		return []results.Failure{check.AsError(fault.Syntax, check.Failure(display.Gist(e[3]), s.place(cmp.Or(e[1], s.path)), line))}, 0, true
	}
	commands := alloyCommand.FindAllStringSubmatch(printed, -1)
	written := alloyCommandsIn(s.text)
	if len(written) == 0 {
		// Alloy makes up a command for a model that has none.
		return nil, 0, len(commands) > 0
	}
	for i, c := range commands {
		kind, name, found := c[1], c[2], c[3] == "SAT"
		var own writtenCommand
		if len(written) == len(commands) {
			own = written[i]
		}
		if c[4] == "" && (own.expects || found == (kind == "run")) {
			continue
		}
		outcome := map[string]string{"checkSAT": "has a counterexample", "checkUNSAT": "has no counterexample, and expects one", "runSAT": "has an instance, and expects none", "runUNSAT": "has no instance"}
		row := check.Failure(fmt.Sprintf("%s %s %s", kind, name, outcome[kind+c[3]]), s.shown, own.line)
		if instance, err := os.ReadFile(filepath.Join(s.scratch, "solutions", filepath.Base(name)+"-solution-0.txt")); err == nil && found {
			row.Trace = traceOf(string(instance))
		}
		failures = append(failures, row)
	}
	return failures, len(commands), len(commands) > 0
}

type writtenCommand struct {
	line    int
	expects bool
}

var (
	alloyComment = regexp.MustCompile(`(?s)/\*.*?\*/|(?://|--)[^\n]*|"[^"\n]*"`)
	alloyKeyword = regexp.MustCompile(`(?:^|[^\w$/'"])(check|run|expect)\b`)
)

func alloyCommandsIn(text string) (commands []writtenCommand) {
	text = blank(text, alloyComment)
	for _, at := range alloyKeyword.FindAllStringSubmatchIndex(text, -1) {
		if text[at[2]:at[3]] != "expect" {
			commands = append(commands, writtenCommand{line: 1 + strings.Count(text[:at[2]], "\n")})
		} else if len(commands) > 0 {
			commands[len(commands)-1].expects = true
		}
	}
	return commands
}
