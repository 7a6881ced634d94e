package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

// install replaces the project's own copy of the binaries, as `make install` does.
func (p *project) install(from string) {
	p.t.Helper()
	for _, name := range []string{"probe", "probe-coord", "probe-runner"} {
		must(p.t, copyTree(filepath.Join(from, name), p.scratch("new")))
		must(p.t, os.Rename(p.scratch("new"), p.scratch(name)))
	}
	p.coord = p.scratch("probe-coord")
}

func TestUpgradedBinary(t *testing.T) {
	t.Parallel()
	// Other link flags give the same code another build id.
	upgrade := t.TempDir()
	must(t, build(upgrade, "-ldflags=-s -w"))

	p := newProject(t, "phpunit", "cart", "gate", "waiter")
	p.install(shared.bin)
	g := p.closeGate()
	before := p.start("run_affected", "--all")
	held := g.next(before)
	g.open()
	coordinator, runners := p.daemon()

	// The run in progress is not cut short, whether the new client waits for it or not.
	p.install(upgrade)
	during := p.start("run_affected", "--tests=tests/Unit")
	p.probe("passed", "status")
	held.release()
	before.result("passed").want("value.ran", "=", "4")
	during.result("passed").want("value.ran", "=", "2")

	p.probe("passed", "run_affected", "--all").want("value.ran", "=", "4")
	p.awaitExit(append(runners, coordinator)...)
	p.probe("passed", "status").want("value.running", "=", "true")
}
