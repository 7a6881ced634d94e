// Package static is static_check: PHPStan's report on the files that a change can break.
//
// Where its configuration lists paths, PHPStan always analyses its own paths, because naming files would turn its
// result cache off, and the scope only filters the report.
package static

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"probe/internal/base/fault"
	"probe/internal/base/program"
	"probe/internal/project/config"
	"probe/internal/tool"
	"probe/internal/tools/check"
	"probe/results"
)

// Input is the arguments of static_check.
type Input struct {
	Paths     tool.List `json:"paths,omitempty" argument:"PATHS" help:"the changed files or folders ('PATHS'; default: all that differs from git's HEAD)"`
	Scope     string    `json:"scope,omitempty" help:"report this 'SCOPE': affected (the default: the change and the files that refer to it), changed, or all"`
	Level     tool.Word `json:"level,omitempty" help:"analyse at this 'LEVEL', from 0 to 10 or max"`
	TimeoutMS *int      `json:"timeout_ms,omitempty" help:"give up after 'N' milliseconds; 0 for no limit"`
}

// Value is the value of a result.
type Value struct {
	Scope string `json:"scope"`
	// Errors counts those that are shown, and Total those of the whole report.
	Errors int `json:"errors"`
	Total  int `json:"total"`
	// Files counts the selected files that PHPStan analyses.
	Files  int    `json:"files"`
	Notice string `json:"notice,omitempty"`
}

// Check answers one call.
func Check(ctx context.Context, call *tool.Call, in Input) (results.Result, error) {
	neon := findNeon(call.Project)
	phpstan, err := in.program(call, neon)
	if err != nil {
		return results.Result{}, err
	}
	selected, err := choose(ctx, call, in, neon)
	if err != nil {
		return results.Result{}, err
	}
	// Only without paths of its own does PHPStan have to wait for the graph.
	var widening sync.WaitGroup
	widening.Go(func() { selected.widen(ctx, call) })
	out, err := analyse(ctx, call, phpstan, neon, func() []string {
		widening.Wait()
		return selected.arguments()
	})
	widening.Wait()
	if err != nil {
		return results.Result{}, err
	}
	analysed := slices.DeleteFunc(slices.Clone(selected.files), func(file string) bool { return !neon.analyses(file) })
	if len(analysed) == 0 && selected.scope != scopeAll {
		return results.Result{}, fault.New(fault.NothingChecked, "The paths of %s leave out all of the selected files. Add them there, or pass --scope=all.", neon.path)
	}
	if left := len(selected.files) - len(analysed); left > 0 && selected.scope != scopeAll {
		selected.notice = fmt.Sprintf("%s leaves out %d of the selected files.", neon.path, left)
	}
	return verdict(call, out, selected, len(analysed)), nil
}

// analyse runs PHPStan, and again with a level or with the files named if it asks for those.
// Only PHPStan can tell that a neon has none, since one may include PHP or a package's file.
func analyse(ctx context.Context, call *tool.Call, phpstan program.Call, neon neon, files func() []string) (program.Output, error) {
	addsLevel, namesFiles := false, !neon.mayListPaths()
	for {
		attempt := phpstan
		if addsLevel {
			attempt.Command = slices.Concat(attempt.Command, []string{"--level=" + call.Config.Checks.Static.Level})
		}
		if namesFiles {
			attempt.Command = slices.Concat(attempt.Command, []string{"--"}, files())
		}
		out, err := check.Run(ctx, call, attempt)
		switch {
		case err != nil || reportStart.MatchString(out.Stdout):
			return out, err
		case !addsLevel && strings.Contains(out.Stderr, "No rules detected"):
			addsLevel = true
		case !namesFiles && strings.Contains(out.Stderr, "At least one path must be specified"):
			namesFiles = true
		default:
			return out, nil
		}
	}
}

func verdict(call *tool.Call, out program.Output, selected *selection, analysed int) results.Result {
	findings, readable := read(out, call.Project, selected.files)
	if !readable {
		return check.NoVerdict(out)
	}
	var shown []results.Failure
	for _, f := range findings {
		if f.always || selected.scope == scopeAll || slices.ContainsFunc(f.files, selected.has) {
			shown = append(shown, f.Failure)
		}
	}
	return check.Verdict(shown, Value{Scope: selected.scope, Errors: len(shown), Total: len(findings), Files: analysed, Notice: selected.notice})
}

func (in Input) program(call *tool.Call, neon neon) (phpstan program.Call, err error) {
	settings := call.Config.Checks.Static
	// laravel/pao would rewrite the report when an agent is the caller.
	phpstan = program.Call{Name: "PHPStan", Variables: []string{"PAO_DISABLE=1"}}
	phpstan.Limit, err = check.LimitOf(in.TimeoutMS, "static.timeout_ms", settings.Timeout)
	if err != nil {
		return phpstan, err
	}
	level := strings.ToLower(string(in.Level))
	if level != "" && !config.IsLevel(level) {
		return phpstan, fault.New(fault.Usage, "--level is %q. Give a number from 0 to 10, or max.", in.Level)
	}
	phpstan.Command, err = binary(call)
	if err != nil {
		return phpstan, err
	}
	phpstan.Command = append(phpstan.Command, "analyse", "--error-format=json", "--no-progress", "--no-interaction", "--no-ansi")
	if neon.path == "" {
		level = cmp.Or(level, settings.Level)
	}
	if level != "" {
		phpstan.Command = append(phpstan.Command, "--level="+level)
	}
	if settings.MemoryLimit != "" {
		phpstan.Command = append(phpstan.Command, "--memory-limit="+settings.MemoryLimit)
	}
	return phpstan, nil
}

// binary has the project's PHP run a script, which need not be the one on PATH.
func binary(call *tool.Call) ([]string, error) {
	name := call.Config.Checks.Static.Binary
	if name == "" {
		packages, _ := call.Project.Packages(call.Env)
		name = cmp.Or(packages.Bin, "vendor/bin") + "/phpstan"
	}
	path := cmp.Or(check.Find(call, name), call.Project.Path(name))
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.New(fault.MissingTool, "PHPStan is missing (%s). Install it with `composer require --dev larastan/larastan`, or name it in PROBE_PHPSTAN.", name)
	}
	defer func() { _ = file.Close() }()
	start := make([]byte, 200)
	n, _ := file.Read(start)
	if !bytes.Contains(start[:n], []byte("<?php")) {
		return []string{path}, nil
	}
	php, err := call.Project.PHP(call.Config, call.Env, call.Cwd)
	return []string{php, path}, err
}
