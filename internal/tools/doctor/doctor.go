// Package doctor checks what a run needs, and says what to do about each thing that is missing.
// It starts no daemon and runs none of the project's code.
package doctor

import (
	"context"
	"os"
	"slices"

	"probe/internal/base/buildinfo"
	"probe/internal/base/fault"
	"probe/internal/project/config"
	"probe/internal/protocol/task"
	"probe/internal/runner/worker"
	"probe/internal/tool"
	"probe/results"
)

// Check is one finding. One that is not OK is an error only if no run could succeed.
type Check struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

// Value is the value of doctor's result.
type Value struct {
	Checks []Check `json:"checks"`
}

type exam struct {
	call     *tool.Call
	settings config.Config
	checks   []Check
	failures []results.Failure
}

// Examine makes every check that it can.
func Examine(ctx context.Context, call *tool.Call) results.Result {
	e := &exam{call: call}
	install, err := buildinfo.Current()
	if err == nil {
		err = install.CheckRunner()
	}
	e.require("probe", buildinfo.Version()+", with "+install.Runner, err)
	e.checkSettings()
	e.checkUnread()
	e.checkSail()
	e.checkPHP(ctx)
	e.checkProject()
	e.checkStore(ctx)
	e.require("state", call.Project.Home, call.Project.EnsureHome())
	if call.Env.LookPath("git", call.Cwd) == "" {
		e.advise("git", false, "git is not on PATH, so --base runs everything.")
	}

	result := results.Result{Status: results.Passed, Failures: e.failures, Value: Value{e.checks}}
	if len(e.failures) > 0 {
		result.Status = results.Error
	}
	return result
}

func (e *exam) advise(name string, ok bool, detail string) {
	e.checks = append(e.checks, Check{Name: name, OK: ok, Detail: detail})
}

func (e *exam) require(name, detail string, err error) bool {
	if err != nil {
		detail = err.Error()
		e.failures = append(e.failures, fault.Result(err).Failures...)
	}
	e.advise(name, err == nil, detail)
	return err == nil
}

func (e *exam) checkSettings() {
	source := config.File
	if _, err := os.Stat(e.call.Project.Path(config.File)); err != nil {
		source = "the defaults; there is no " + config.File
	}
	var err error
	e.settings, err = config.Load(e.call.Project.Root, e.call.Env)
	if err != nil {
		e.settings = config.Config{PHP: e.call.Env.Get("PROBE_PHP"), Mode: task.Fork, Opcache: true}
	}
	e.require("settings", source, err)
}

func (e *exam) checkPHP(ctx context.Context) {
	php, err := e.call.Project.PHP(e.settings, e.call.Env, e.call.Cwd)
	var runtime worker.Runtime
	if err == nil {
		runtime, err = e.startPHP(ctx, php)
	}
	if !e.require("php", runtime.Version+" at "+php, err) {
		return
	}
	switch {
	case e.settings.Mode == task.Process:
		e.advise("fork", true, "off, because selective.mode is process")
	case !runtime.CanFork:
		e.advise("fork", false, "This PHP lacks pcntl or posix, so each job starts a new process. Install both for warm runs.")
	case !e.settings.Opcache:
		e.advise("fork", true, "on, with opcache turned off in the settings")
	case !runtime.Opcache:
		e.advise("fork", false, "This PHP lacks opcache, so each fork compiles everything again. Install it for warm runs.")
	default:
		e.advise("fork", true, "on, with a shared opcache")
	}
	if slices.Contains(runtime.Extensions, "xdebug") && e.call.Env.Get("XDEBUG_MODE") != "off" {
		e.advise("xdebug", false, "Xdebug is loaded, and may slow every test. Set XDEBUG_MODE=off.")
	}
}

func (e *exam) startPHP(ctx context.Context, php string) (worker.Runtime, error) {
	runtimeDir, err := e.call.Project.EnsureRuntimeDir()
	if err != nil {
		return worker.Runtime{}, err
	}
	dir, err := os.MkdirTemp(runtimeDir, "doctor-")
	if err != nil {
		return worker.Runtime{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	w := worker.New(e.call.Project.Root, dir)
	defer w.Stop()
	return w.Start(ctx, worker.Spec{PHP: php, Env: e.call.Env, Fork: e.settings.Mode == task.Fork, Opcache: e.settings.Opcache})
}

func (e *exam) checkProject() {
	p := e.call.Project
	toolchain, err := p.Toolchain(e.settings, e.call.Env)
	packages := installedPackages(p, toolchain)
	e.require("runner", toolchain.Framework+describeVersions(packages), err)
	e.checkVersions(packages)
	configuration, err := p.FrameworkConfig(".")
	e.require("configuration", configuration.Path, err)
	e.checkReuse()
	if toolchain.Laravel {
		e.checkPrepared()
	}
	if _, err := os.Stat(p.Path("bootstrap/cache/config.php")); err == nil {
		e.advise("config cache", true, "bootstrap/cache/config.php exists. Probe bypasses it; a plain run would test with its settings.")
	}
}
