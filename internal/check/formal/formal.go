// Package formal is formal_check: bridges to Alloy, TLC, Dafny and Lean.
//
// A counterexample or a proof that does not hold is a failure. A specification that the prover cannot read is an error.
package formal

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"probe/internal/check"
	"probe/internal/config"
	"probe/internal/fault"
	"probe/internal/project"
	"probe/internal/tool"
	"probe/results"
)

const (
	syntaxFault = "syntax"
	largestSpec = 16 << 20
	// inline stands for the file of a specification that was given as code.
	inline = "spec"
)

// Input is the arguments of formal_check.
type Input struct {
	File      string `json:"file,omitempty" argument:"FILE" help:"the specification's 'FILE': .als, .tla, .dfy or .lean"`
	Code      string `json:"code,omitempty" help:"the specification's 'TEXT', in place of a file; it needs bridge"`
	Bridge    string `json:"bridge,omitempty" help:"the prover's 'NAME': alloy, tla, dafny or lean (default: by the file's extension)"`
	Config    string `json:"config,omitempty" help:"TLC's 'CONFIG', as a file or as text (default: the .cfg beside the file)"`
	TimeoutMS *int   `json:"timeout_ms,omitempty" help:"give up after 'N' milliseconds; 0 for no limit"`
}

// Value is the value of a result.
type Value struct {
	Bridge string `json:"bridge"`
	// Checked counts Alloy's commands, TLC's distinct states, Dafny's verified members or Lean's declarations.
	Checked int `json:"checked"`
}

// spec is a specification on disk.
type spec struct {
	// path is absolute, and shown is for messages.
	path, shown, text string
	// scratch is a folder of the call's own.
	scratch string
}

// place names a file that the prover names, from the specification's folder.
func (s spec) place(file string) string {
	if filepath.Base(file) == filepath.Base(s.path) {
		return s.shown
	}
	return project.Absolute(file, filepath.Dir(s.shown))
}

type bridge struct {
	name, extension, title string
	binary                 string
	variable, install      string
	// jar has the arguments of java that come before and after the path of a .jar.
	jar [2][]string
	// prepare gives the arguments, and the folder to run in.
	prepare func(s spec) (arguments []string, dir string, err error)
	// read is not readable if the output has no verdict.
	read func(s spec, out check.Output) (failures []results.Failure, checked int, readable bool)
}

func bridges(settings config.Checks, tlc tlc) []bridge {
	return []bridge{
		{"alloy", ".als", "Alloy", settings.Formal.Alloy, "PROBE_ALLOY", "Get Alloy 6.2 or later from https://alloytools.org", [2][]string{{"-jar"}}, prepareAlloy, readAlloy},
		{"tla", ".tla", "TLC", settings.Formal.TLA, "PROBE_TLA", "Get tla2tools.jar from https://github.com/tlaplus/tlaplus/releases", [2][]string{{"-XX:+UseParallelGC", "-cp"}, {"tlc2.TLC"}}, tlc.prepare, readTLC},
		{"dafny", ".dfy", "Dafny", settings.Formal.Dafny, "PROBE_DAFNY", "Install it with `apt install dafny`, `brew install dafny` or `dotnet tool install --global dafny`", [2][]string{}, prepareDafny, readDafny},
		{"lean", ".lean", "Lean", settings.Formal.Lean, "PROBE_LEAN", "Install Lean 4 with elan (https://lean-lang.org/install) or `conda install -c conda-forge lean4`", [2][]string{}, prepareLean, readLean},
	}
}

// Check answers one call.
func Check(ctx context.Context, call *tool.Call, in Input) (results.Result, error) {
	b, err := in.bridge(call)
	if err != nil {
		return results.Result{}, err
	}
	program := check.Program{Name: b.title}
	if program.Limit, err = check.LimitOf(in.TimeoutMS, "formal.timeout_ms", call.Config.Checks.Formal.Timeout); err != nil {
		return results.Result{}, err
	}
	scratch, err := os.MkdirTemp("", "probe-formal-")
	if err != nil {
		return results.Result{}, fault.New("state", "Probe cannot make a temporary folder: %v. Free some space there.", err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	s, err := in.spec(call, b, scratch)
	if err == nil {
		program.Command, err = b.command(call, scratch)
	}
	if err != nil {
		return results.Result{}, err
	}
	arguments, dir, err := b.prepare(s)
	if err != nil {
		return results.Result{}, err
	}
	program.Command, program.Dir = append(program.Command, arguments...), dir
	out, err := program.Run(ctx, call)
	if err != nil {
		return results.Result{}, err
	}
	return b.verdict(s, out)
}

func (b bridge) verdict(s spec, out check.Output) (results.Result, error) {
	switch failures, checked, readable := b.read(s, out); {
	case !readable || len(failures) == 0 && out.Code != 0:
		return out.NoVerdict(), nil
	case len(failures) == 0 && checked == 0:
		return results.Result{}, fault.New(check.NothingChecked, "%s found nothing to check in %s. Add a claim, and something for it to hold of.", b.title, s.shown)
	default:
		return check.Verdict(failures, Value{b.name, checked}), nil
	}
}

func (in Input) bridge(call *tool.Call) (bridge, error) {
	all := bridges(call.Config.Checks, tlc{call, in.Config})
	name := strings.Replace(strings.ToLower(in.Bridge), "tlc", "tla", 1)
	at := slices.IndexFunc(all, func(b bridge) bool {
		return b.name == name || name == "" && strings.EqualFold(filepath.Ext(in.File), b.extension)
	})
	switch {
	case (in.File == "") == (strings.TrimSpace(in.Code) == ""):
		return bridge{}, fault.New(fault.Usage, "formal_check needs either a file, or --code with --bridge.")
	case at < 0:
		return bridge{}, fault.New(fault.Usage, "There is no prover for %q. Give a .als, .tla, .dfy or .lean file, or --bridge with alloy, tla, dafny or lean.", cmp.Or(in.Bridge, in.File, "code"))
	case in.Config != "" && all[at].name != "tla":
		return bridge{}, fault.New(fault.Usage, "--config is for TLC alone. Leave it out.")
	}
	return all[at], nil
}

// spec writes a copy of one that is given as code, or whose extension the prover would refuse.
func (in Input) spec(call *tool.Call, b bridge, scratch string) (s spec, err error) {
	s = spec{shown: inline, text: in.Code, scratch: scratch}
	if in.File != "" {
		if s.path, s.text, err = readGiven(call, in.File); err != nil {
			return s, err
		}
		if s.shown = strings.TrimPrefix(s.path, call.Project.Root+"/"); filepath.Ext(s.path) == b.extension {
			return s, nil
		}
	}
	s.path = filepath.Join(scratch, moduleName(s.text)+b.extension)
	return s, os.WriteFile(s.path, []byte(s.text+"\n"), 0o600)
}

func readGiven(call *tool.Call, given string) (path, text string, err error) {
	path = project.Absolute(given, call.Cwd)
	info, err := os.Stat(path)
	if err != nil {
		path = call.Project.Path(given)
		info, err = os.Stat(path)
	}
	if err != nil || !info.Mode().IsRegular() || info.Size() > largestSpec {
		return "", "", fault.New(fault.Usage, "%s is not a file of at most %d MiB. Check the path.", given, largestSpec>>20)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", "", fault.New(fault.Usage, "%s cannot be read: %v. Check its permissions.", given, err)
	}
	return path, string(content), nil
}

func (b bridge) command(call *tool.Call, scratch string) ([]string, error) {
	if jar := call.Project.Path(b.binary); strings.HasSuffix(jar, ".jar") && b.jar[0] != nil {
		java := check.Find(call, "java")
		if _, err := os.Stat(jar); err == nil && java == "" {
			return nil, fault.New(check.MissingTool, "%s needs Java, which is not on PATH. Install it, as with `apt install default-jre-headless`.", b.title)
		} else if err == nil {
			return slices.Concat([]string{java, "-Djava.io.tmpdir=" + scratch}, b.jar[0], []string{jar}, b.jar[1]), nil
		}
	} else if path := check.Find(call, b.binary); path != "" {
		return []string{path}, nil
	}
	return nil, fault.New(check.MissingTool, "%s is missing (%s). %s, and put it on PATH or name it in %s.", b.title, b.binary, b.install, b.variable)
}

// traceOf bounds a prover's account of a failure.
func traceOf(text string) []string {
	const mostLines = 400
	if text = check.Printable(text); text == "" {
		return nil
	}
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(lines) > mostLines {
		lines = slices.Concat(lines[:mostLines/2], []string{"… [cut]"}, lines[len(lines)-mostLines/2:])
	}
	for i, line := range lines {
		lines[i] = check.Cut(line, 500)
	}
	return lines
}

// blank takes comments out of a text, and keeps its lines.
func blank(text string, comment *regexp.Regexp) string {
	return comment.ReplaceAllStringFunc(text, func(match string) string { return " " + strings.Repeat("\n", strings.Count(match, "\n")) })
}
