package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// pastGrace is longer than Probe waits for a test when it is in a hurry.
const pastGrace = 3 * time.Second

// awaitStopRequest returns when a runner has asked the test's process to stop.
func (p *project) awaitStopRequest(test arrival) {
	p.t.Helper()
	_, worker := p.lineage(test)
	output, err := os.Readlink(filepath.Join("/proc", strconv.Itoa(worker.pid), "fd/1"))
	must(p.t, err)
	p.eventually("the test is asked to stop", func() bool {
		_, err := os.Stat(filepath.Join(filepath.Dir(output), "scratch/stop"))
		return err == nil
	})
}

// wantRestored checks the files of the rewriter layer.
func (p *project) wantRestored() {
	p.t.Helper()
	for _, name := range []string{"data/test.txt", "data/class.txt"} {
		if text := p.read(name); text != "mine\n" {
			p.t.Errorf("%s was left as %q", name, text)
		}
	}
	if _, err := os.Stat(p.path("data/later.txt")); err == nil {
		p.t.Error("a further test ran")
	}
}

// failBesideRewriter has one test fail while the rewriter waits, and returns when that one is asked to stop.
func (p *project) failBesideRewriter(g *gate, run *call) (rewriter arrival) {
	p.t.Helper()
	rewriter, failing := g.next(run), g.next(run)
	if failing.Note == "rewriter" {
		rewriter, failing = failing, rewriter
	}
	g.open()
	failing.release()
	p.awaitStopRequest(rewriter)
	return rewriter
}

func TestBailWaitsForTheRunningTest(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*project) *call{
		"run": func(p *project) *call { return p.start("run_affected", "--all", "--bail", "--runners=2") },
		"shard": func(p *project) *call {
			p.probe("passed", "plan", "--all", "--bail", "--shards=1", "--out=plan.json")
			return p.launch(p.command(filepath.Join(shared.bin, "probe-runner"), "--plan=plan.json", "--shard=1", "--slots=2", "--out=shard.json"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "phpunit", "gate", "waiter", "rewriter")
			p.env["VERDICT"] = "red"
			g := p.closeGate()
			run := start(p)
			rewriter := p.failBesideRewriter(g, run)

			if p.process(rewriter.PID).awaitExit(pastGrace) {
				t.Fatal("the running test was killed")
			}
			rewriter.release()
			run.result("failed").wantFailure("test_waits")
			p.wantRestored()
		})
	}
}

func TestCtrlCEndsTheWaitOfBail(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "gate", "waiter", "rewriter")
	p.env["VERDICT"] = "red"
	g := p.closeGate()
	run := p.startInForeground("run_affected", "--all", "--bail", "--runners=2")
	hanging := p.process(p.failBesideRewriter(g, run).PID)

	run.signalGroup(syscall.SIGINT)
	p.awaitExit(hanging)
	if run.exitCode() == 0 {
		t.Errorf("%s", run)
	}
}

func TestCtrlCLetsTheRunningTestEnd(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "gate", "rewriter")
	g := p.closeGate()
	run := p.startInForeground("run_affected", "--runners=1")
	rewriter := g.next(run)

	run.signalGroup(syscall.SIGINT)
	p.awaitStopRequest(rewriter)
	rewriter.release()
	run.wantCancelled()
	p.wantRestored()
}

func TestATimeoutLetsTheRunningTestEndAndStillFailsIt(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "gate", "rewriter")
	g := p.closeGate()
	run := p.start("run_affected", "--all", "--runners=1", "--timeout=5s")
	rewriter := g.next(run)

	p.awaitStopRequest(rewriter)
	rewriter.release()
	run.result("failed").wantFailure("test_rewrites", "timed out")
	p.wantRestored()
}

func TestWatchLetsABootstrapRestoreWhatItRewrote(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "cart", "gate")
	cart := p.read("app/Cart.php")
	p.edit("phpunit.xml", "vendor/autoload.php", "tests/bootstrap.php")
	p.write("tests/bootstrap.php", `<?php
		$cart = file_get_contents('app/Cart.php');
		register_shutdown_function(fn () => file_put_contents('app/Cart.php', $cart));
		file_put_contents('app/Cart.php', "$cart// rewritten");
		Tests\Gate::pass();`)
	// The list of tests is now known, so the watch's first fork is one that runs them.
	p.probe("passed", "run_affected", "--all", "--runners=1")
	g := p.closeGate()
	w := p.startWatch("--all", "--runners=1")
	bootstrap := g.next(w.call)

	w.awaitPause()
	g.open()
	bootstrap.release()
	w.round("passed")
	w.signalGroup(syscall.SIGINT)
	w.exitCode()
	if p.read("app/Cart.php") != cart {
		t.Error("the file was not restored")
	}
}
