package formal

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"probe/internal/base/display"
	"probe/internal/base/fault"
	"probe/internal/base/program"
	"probe/internal/tool"
	"probe/internal/tools/check"
	"probe/results"
)

var (
	tlaModule = regexp.MustCompile(`-{4,}\s*MODULE\s+(\w+)`)
	tlcStates = regexp.MustCompile(`(?m)^[\d,]+ states generated, ([\d,]+) distinct states found`)
	tlcError  = regexp.MustCompile(`(?ms)^Error: (.*?)(?:\n\n|\nError: |\n[\d,]+ states generated|\nFinished in |\z)`)
	sanyError = regexp.MustCompile(`(?ms)^(?:\*\*\*Parse Error\*\*\*|\*\*\* Errors: \d+|Lexical error)(.*?)(?:^Residual stack|^Starting\.\.\.|\z)`)
	tlcLine   = regexp.MustCompile(`(?i)\bline (\d+), col`)
)

// moduleName is the name that a file with this text must have under TLC. Any other prover takes any.
func moduleName(text string) string {
	if module := tlaModule.FindStringSubmatch(text); module != nil {
		return module[1]
	}
	return "Spec"
}

// tlc has the --config of a call.
type tlc struct {
	call   *tool.Call
	config string
}

// prepare runs TLC among links to the specification's neighbours, since it writes its states and traces beside them.
func (t tlc) prepare(s spec) ([]string, string, error) {
	dir, config := filepath.Join(s.scratch, "model"), t.config
	_, text, err := readGiven(t.call, cmp.Or(config, strings.TrimSuffix(s.path, ".tla")+".cfg"))
	switch {
	case err == nil:
		config = text
	case config == "":
		return nil, "", fault.New(fault.Usage, "TLC needs a configuration that says what to check. Put a .cfg of the same name beside the file, or give --config='SPECIFICATION Spec INVARIANT Safe'.")
	case !strings.ContainsAny(config, " \n"):
		return nil, "", err
	}
	neighbours, err := os.ReadDir(filepath.Dir(s.path))
	if err == nil {
		err = os.Mkdir(dir, 0o700)
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "probe-model.cfg"), []byte(config+"\n"), 0o600)
	}
	for _, neighbour := range neighbours {
		if name := neighbour.Name(); err == nil && name != "probe-model.cfg" {
			err = os.Symlink(filepath.Join(filepath.Dir(s.path), name), filepath.Join(dir, name))
		}
	}
	return []string{"-metadir", filepath.Join(s.scratch, "states"), "-config", "probe-model.cfg", filepath.Base(s.path)}, dir, err
}

// readTLC goes by the exit code: from 10 to 14 something is violated, and with 150 or 151 the input cannot be read.
func readTLC(s spec, out program.Output) (failures []results.Failure, checked int, readable bool) {
	if states := tlcStates.FindStringSubmatch(out.Stdout); states != nil {
		checked, _ = strconv.Atoi(strings.ReplaceAll(states[1], ",", ""))
	}
	at := tlcError.FindStringSubmatchIndex(out.Stdout)
	if at == nil {
		return nil, checked, strings.Contains(out.Stdout, "Model checking completed. No error has been found.")
	}
	message, trace := out.Stdout[at[2]:at[3]], out.Stdout[at[0]:]
	if parsing := sanyError.FindStringSubmatch(out.Stdout); parsing != nil {
		message, trace = parsing[1], parsing[0]
	}
	line := 0
	if place := tlcLine.FindStringSubmatch(message); place != nil {
		line, _ = strconv.Atoi(place[1])
	}
	row := check.Failure(display.Gist(message), s.shown, line)
	trace, _, _ = strings.Cut(trace, "\nFinished in ")
	row.Trace = traceOf(trace)
	switch {
	case out.Code == 150 || out.Code == 151:
		row.ID = string(fault.Syntax)
	case out.Code < 10 || out.Code > 14:
		row.ID = string(fault.ToolFailed)
	}
	return []results.Failure{row}, checked, true
}
