package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

// fleetToken is the secret of every broker in these tests.
const fleetToken = "a-token-for-tests"

// mixedTests counts the tests of newMixedProject.
const mixedTests = 21

// newMixedProject has nine files, whose tests pass, fail, throw and skip.
func newMixedProject(t testing.TB, more ...string) *project {
	t.Helper()
	p := emptyProject(t, defaultStack(t), "project")
	p.layMixed(more...)
	return p
}

func (p *project) layMixed(more ...string) {
	p.t.Helper()
	p.lay(append([]string{"phpunit", "gate", "mixed"}, more...)...)
	p.multiply("tests/GreenNNNTest.php", 6)
	p.env["PROBE_TOKEN"] = fleetToken
}

// checkout copies the project to a new folder, as another machine would have it.
func (p *project) checkout() string {
	p.t.Helper()
	dir := p.copySources()
	p.t.Cleanup(p.lendVendor(dir))
	return dir
}

// copySources leaves out the packages and Probe's state.
func (p *project) copySources() string {
	p.t.Helper()
	dir, err := os.MkdirTemp(p.sandbox, "checkout")
	must(p.t, err)
	entries, err := os.ReadDir(p.root)
	must(p.t, err)
	for _, entry := range entries {
		if name := entry.Name(); name != "vendor" && name != ".probe" {
			must(p.t, copyTree(p.path(name), filepath.Join(dir, name)))
		}
	}
	return dir
}

// lendVendor installs the project's packages in another folder.
func (p *project) lendVendor(dir string) (takeBack func()) {
	p.t.Helper()
	source, vendor := p.borrowed, filepath.Join(dir, "vendor")
	must(p.t, shared.vendors.lend(source, vendor))
	return func() { must(p.t, shared.vendors.takeBack(source, vendor)) }
}

func (p *project) remoteRunner(url, dir string, args ...string) *exec.Cmd {
	return p.command(filepath.Join(shared.bin, "probe-runner"), append([]string{"--nats=" + url, "--project=" + dir}, args...)...)
}

// launchService starts a process that runs until it is told to stop, and tells it when the test ends.
func (p *project) launchService(cmd *exec.Cmd) *call {
	p.t.Helper()
	c := p.launch(cmd)
	p.t.Cleanup(func() {
		c.terminate()
		if p.t.Failed() {
			p.t.Logf("%s", c)
		}
	})
	return c
}

// terminate sends SIGTERM and waits for the call to end.
func (c *call) terminate() {
	_ = c.cmd.Process.Signal(syscall.SIGTERM)
	<-c.done
}

// lineage returns the runner that a PHP test belongs to, and that runner's warm worker.
func (p *project) lineage(test arrival) (runner, worker process) {
	p.t.Helper()
	all := p.processes()
	for pid := test.PID; ; pid, worker = runner.parent, runner {
		i := slices.IndexFunc(all, func(proc process) bool { return proc.pid == pid })
		if i < 0 {
			p.t.Fatalf("no runner is an ancestor of %d: %v", test.PID, all)
		}
		runner = all[i]
		if runner.name == "probe-runner" {
			return runner, worker
		}
	}
}

// serve hands each test that arrives to visit, and then lets it through, until the run ends.
func (g *gate) serve(run *call, visit func(arrival)) {
	for {
		select {
		case a := <-g.arrivals:
			visit(a)
			a.release()
		case <-run.done:
			g.open()
			return
		}
	}
}
