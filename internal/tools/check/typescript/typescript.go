// Package typescript is type_check: the diagnostics of vue-tsc or tsc.
package typescript

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"probe/internal/base/bounded"
	"probe/internal/base/fault"
	"probe/internal/base/program"
	"probe/internal/tool"
	"probe/internal/tools/check"
	"probe/results"
)

var (
	noCheck = regexp.MustCompile(`"noCheck"\s*:\s*true`)
	typed   = regexp.MustCompile(`\.(?:[cm]?ts|tsx|vue)$`)
)

// Input is the arguments of type_check.
type Input struct {
	Paths     tool.List `json:"paths,omitempty" argument:"PATHS" help:"show only the errors in these files or folders ('PATHS')"`
	TSConfig  string    `json:"tsconfig,omitempty" help:"check the project of this 'FILE' (default: tsconfig.json)"`
	TimeoutMS *int      `json:"timeout_ms,omitempty" help:"give up after 'N' milliseconds; 0 for no limit"`
}

// Value is the value of a result.
type Value struct {
	// Errors counts those that are shown, and Total all.
	Errors  int    `json:"errors"`
	Total   int    `json:"total"`
	Binary  string `json:"binary"`
	Project string `json:"project"`
	Notice  string `json:"notice,omitempty"`
}

// Check answers one call.
func Check(ctx context.Context, call *tool.Call, in Input) (results.Result, error) {
	limit, err := check.LimitOf(in.TimeoutMS, "types.timeout_ms", call.Config.Checks.Types.Timeout)
	if err != nil {
		return results.Result{}, err
	}
	paths, err := check.Given(call, in.Paths)
	if err != nil {
		return results.Result{}, err
	}
	binary, err := compiler(call)
	if err != nil {
		return results.Result{}, err
	}
	value := Value{Binary: filepath.Base(binary)}
	value.Project, err = tsconfig(call, in.TSConfig)
	if err != nil {
		return results.Result{}, err
	}
	command := []string{binary, "--noEmit", "--pretty", "false", "--listFiles", "-p", call.Project.Path(value.Project)}
	// Compilers before 5.6 refuse the flag.
	if text, _ := bounded.Written.ReadFile(call.Project.Path(value.Project)); noCheck.Match(text) {
		command = append(command, "--noCheck", "false")
	}
	out, err := check.Run(ctx, call, program.Call{Name: value.Binary, Limit: limit, Command: command})
	if err != nil {
		return results.Result{}, err
	}
	return verdict(out, read(out.Stdout, call.Project), paths, value)
}

func verdict(out program.Output, r report, paths []string, value Value) (results.Result, error) {
	if (out.Code == 0) != (len(r.diagnostics) == 0) || out.Code > 2 || len(r.diagnostics)+r.listed == 0 && strings.TrimSpace(out.Stdout+out.Stderr) != "" {
		return check.NoVerdict(out), nil
	}
	var shown []results.Failure
	for _, d := range r.diagnostics {
		if row := d.failure(); d.isAboutConfig() {
			shown = append(shown, check.AsError(fault.TSConfig, row))
		} else if len(paths) == 0 || d.stopsChecking() || check.Within(d.file, paths) {
			shown = append(shown, row)
		}
	}
	value.Errors, value.Total = len(shown), len(r.diagnostics)
	unchecked := slices.IndexFunc(paths, func(path string) bool { return typed.MatchString(path) && !slices.Contains(r.files, path) })
	switch {
	case len(shown) > 0:
	case len(r.files) == 0:
		return results.Result{}, fault.New(fault.NothingChecked, "%s has no source file of its own. If it only has references, name one of those in --tsconfig.", value.Project)
	case len(paths) > 0 && !slices.ContainsFunc(r.files, func(file string) bool { return check.Within(file, paths) }):
		return results.Result{}, fault.New(fault.NothingChecked, "%s checks no file of --paths with %s. Check its \"include\"; .vue files need vue-tsc.", value.Binary, value.Project)
	case unchecked >= 0:
		return results.Result{}, fault.New(fault.NothingChecked, "%s does not check %s with %s. Check its \"include\"; .vue files need vue-tsc.", value.Binary, paths[unchecked], value.Project)
	case value.Total > 0:
		value.Notice = fmt.Sprintf("--paths hides %d in other files.", value.Total)
	}
	return check.Verdict(shown, value), nil
}

func compiler(call *tool.Call) (string, error) {
	names := []string{"node_modules/.bin/vue-tsc", "node_modules/.bin/tsc"}
	if given := call.Config.Checks.Types.Binary; given != "" {
		names = []string{"node_modules/.bin/" + given, given}
	}
	for _, name := range names {
		if path := check.Find(call, name); path != "" {
			return path, nil
		}
	}
	return "", fault.New(fault.MissingTool, "%s is missing. Install it with `npm install --save-dev typescript@5 vue-tsc`, or name it in PROBE_TSC.", names[1])
}

func tsconfig(call *tool.Call, given string) (string, error) {
	cwd := call.Cwd
	if given == "" {
		given, cwd = cmp.Or(call.Config.Checks.Types.Project, "tsconfig.json"), call.Project.Root
	}
	path, err := call.Project.Relative(given, cwd)
	if info, missing := os.Stat(call.Project.Path(path)); missing == nil && info.IsDir() {
		path = filepath.Join(path, "tsconfig.json")
	}
	if _, missing := os.Stat(call.Project.Path(path)); err == nil && missing != nil {
		return "", fault.New(fault.TSConfig, "%s is missing. Create it with `npx tsc --init`, or name another in --tsconfig.", path)
	}
	return path, err
}
