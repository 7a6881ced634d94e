package formal

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"probe/internal/base/display"
	"probe/internal/base/fault"
	"probe/internal/base/program"
	"probe/internal/project/config"
	"probe/internal/tool"
	"probe/internal/tools/check"
	"probe/results"
)

type bridge struct {
	name, extension, title string
	binary                 string
	variable, install      string
	// jar has the arguments of java that come before and after the path of a .jar.
	jar [2][]string
	// prepare gives the arguments, and the folder to run in.
	prepare func(s spec) (arguments []string, dir string, err error)
	// read is not readable if the output has no verdict.
	read func(s spec, out program.Output) (failures []results.Failure, checked int, readable bool)
}

func bridges(settings config.Checks, tlc tlc) []bridge {
	return []bridge{
		{"alloy", ".als", "Alloy", settings.Formal.Alloy, "PROBE_ALLOY", "Get Alloy 6.2 or later from https://alloytools.org", [2][]string{{"-jar"}}, prepareAlloy, readAlloy},
		{"tla", ".tla", "TLC", settings.Formal.TLA, "PROBE_TLA", "Get tla2tools.jar from https://github.com/tlaplus/tlaplus/releases", [2][]string{{"-XX:+UseParallelGC", "-cp"}, {"tlc2.TLC"}}, tlc.prepare, readTLC},
		{"dafny", ".dfy", "Dafny", settings.Formal.Dafny, "PROBE_DAFNY", "Install it with `apt install dafny`, `brew install dafny` or `dotnet tool install --global dafny`", [2][]string{}, prepareDafny, readDafny},
		{"lean", ".lean", "Lean", settings.Formal.Lean, "PROBE_LEAN", "Install Lean 4 with elan (https://lean-lang.org/install) or `conda install -c conda-forge lean4`", [2][]string{}, prepareLean, readLean},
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

func (b bridge) command(call *tool.Call, scratch string) ([]string, error) {
	if jar := call.Project.Path(b.binary); strings.HasSuffix(jar, ".jar") && b.jar[0] != nil {
		java := check.Find(call, "java")
		if _, err := os.Stat(jar); err == nil && java == "" {
			return nil, fault.New(fault.MissingTool, "%s needs Java, which is not on PATH. Install it, as with `apt install default-jre-headless`.", b.title)
		} else if err == nil {
			return slices.Concat([]string{java, "-Djava.io.tmpdir=" + scratch}, b.jar[0], []string{jar}, b.jar[1]), nil
		}
	} else if path := check.Find(call, b.binary); path != "" {
		return []string{path}, nil
	}
	return nil, fault.New(fault.MissingTool, "%s is missing (%s). %s, and put it on PATH or name it in %s.", b.title, b.binary, b.install, b.variable)
}

func (b bridge) verdict(s spec, out program.Output) (results.Result, error) {
	switch failures, checked, readable := b.read(s, out); {
	case !readable || len(failures) == 0 && out.Code != 0:
		return check.NoVerdict(out), nil
	case len(failures) == 0 && checked == 0:
		return results.Result{}, fault.New(fault.NothingChecked, "%s found nothing to check in %s. Add a claim, and something for it to hold of.", b.title, s.shown)
	default:
		return check.Verdict(failures, Value{b.name, checked}), nil
	}
}

// traceOf bounds a prover's account of a failure.
func traceOf(text string) []string {
	const maxLines = 400
	text = display.Printable(text)
	if text == "" {
		return nil
	}
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(lines) > maxLines {
		lines = slices.Concat(lines[:maxLines/2], []string{"… [cut]"}, lines[len(lines)-maxLines/2:])
	}
	for i, line := range lines {
		lines[i] = display.Cut(line, 500)
	}
	return lines
}
