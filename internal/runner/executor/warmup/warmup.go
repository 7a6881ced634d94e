// Package warmup fills an idle slot's opcache with the classes that other slots of the checkout have
// used, so that its next tests need not compile them.
package warmup

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"probe/internal/protocol/task"
	"probe/internal/runner/executor/fork"
)

// listSuffix names the file in which a slot lists the scripts that it has compiled. It lies beside
// the slot's folder, for the other slots and for the next daemon.
const listSuffix = ".hot"

// request names the scripts to compile.
type request struct {
	fork.Header
	Scripts []string `json:"scripts,omitempty"`
}

// Executor does one slot's warm-ups. The zero value is ready for use.
type Executor struct {
	// listed is the length of the slot's list, as last written.
	listed int
	// skipped has the scripts that the last warm-up could not compile.
	skipped []string
}

// Publish writes the slot's list of compiled scripts, if it has grown.
func (e *Executor) Publish(host *fork.Host) {
	if scripts := host.Worker.Scripts(); len(scripts) > e.listed {
		e.listed = len(scripts)
		_ = os.WriteFile(host.Dir+listSuffix, []byte(strings.Join(scripts, "\n")), 0o600)
	}
}

// Run compiles the classes that any slot has published, and that this one lacks. It has no answer.
func (e *Executor) Run(ctx context.Context, launcher fork.Launcher, setup task.Setup, _ task.Sink) error {
	runtime, err := launcher.Worker.Start(ctx, launcher.Spec(setup))
	if err != nil || !runtime.Opcache {
		return err
	}
	wanted := slices.DeleteFunc(published(filepath.Dir(launcher.Dir)), func(script string) bool {
		return !strings.HasPrefix(script, launcher.Project.Root+"/") || launcher.Worker.HasCompiled(script)
	})
	// What is left after a warm-up holds no class, and is not worth another fork.
	if len(wanted) == 0 || slices.Equal(wanted, e.skipped) {
		return nil
	}
	if _, err := launcher.Run(ctx, request{Header: launcher.Header(task.KindWarm, setup), Scripts: wanted}, fork.Listener{}); err != nil {
		return err
	}
	e.skipped = slices.DeleteFunc(wanted, launcher.Worker.HasCompiled)
	return nil
}

// published joins the lists in dir, with each script once and in order.
func published(dir string) (scripts []string) {
	lists, _ := filepath.Glob(filepath.Join(dir, "*"+listSuffix))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		scripts = append(scripts, strings.Split(string(text), "\n")...)
	}
	slices.Sort(scripts)
	return slices.Compact(scripts)
}
