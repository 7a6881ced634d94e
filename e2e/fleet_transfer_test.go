package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// emptyFolder is all that a runner needs besides PHP.
func (p *project) emptyFolder() string {
	p.t.Helper()
	dir, err := os.MkdirTemp(p.sandbox, "empty")
	must(p.t, err)
	return dir
}

// listing has the name, size and ctime of everything in a folder.
func (p *project) listing(dir string) string {
	p.t.Helper()
	find := p.launch(p.command("find", dir, "-printf", "%p %s %C@\n"))
	find.ended(0)
	return find.stdout.String()
}

func TestRunnerWithAnEmptyFolderFollowsEdits(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "cart", "trace")
	p.write(".gitignore", p.read(".gitignore")+"/key.txt\n")
	p.write("key.txt", "secret")
	p.write("tests/KeyTest.php", `<?php class KeyTest extends PHPUnit\Framework\TestCase {
		function test_it() {
			Tests\Trace::add(__DIR__.' '.posix_getppid());
			$this->assertFileDoesNotExist('left.txt');
			$this->assertFileExists('key.txt');
			touch('left.txt');
		}
	}`)
	address, dir := p.freeAddress(), p.emptyFolder()
	p.launchService(p.command(p.coord, "serve", "--listen="+address, "--runners=0"))
	runner := p.launchService(p.remoteRunner("nats://"+address, dir, "--slots=1"))
	p.eventually("the runner has found the project", func() bool { return p.probe("passed", "status").number("value.runners.length") == 1 })

	answer := p.probe("failed", "run_affected", "--all")
	answer.want("failures.length", "=", "1")
	answer.want("value.notice", "~", `did not have key\.txt, .* fleet\.send`)
	p.takeTrace()

	p.write("probe.yaml", "fleet:\n  send: [key.txt]\n")
	p.probe("passed", "run_affected", "--all").want("value.ran", "=", "4")
	before := p.takeTrace()
	cart := p.read("app/Cart.php")
	p.write("app/Cart.php", strings.Replace(cart, "3 +", "2 +", 1))
	answer = p.probe("failed", "run_affected", "--all")
	if strings.Contains(answer.raw, "workspace-") || strings.Contains(answer.raw, "KeyTest") {
		t.Errorf("want only the cart's failures, with the coordinator's paths: %s", answer.raw)
	}
	p.takeTrace()
	p.write("app/Cart.php", cart)
	p.probe("passed", "run_affected", "--all")
	if after := p.takeTrace(); !slices.Equal(before, after) || len(after) != 1 {
		t.Errorf("want the same folder and PHP worker: %v, then %v", before, after)
	}

	// After a restart, the runner has all the files still.
	runner.terminate()
	runner = p.launchService(p.remoteRunner("nats://"+address, dir, "--slots=1", "--exit-when-done"))
	p.probe("passed", "run_affected", "--all")
	if log := runner.ended(0); strings.Contains(log, "fetching files") {
		t.Errorf("it fetched again: %s", log)
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("its folder has %v: %v", left, err)
	}
}

func TestRunnerAddsItsOwnFilesAndLeavesItsCheckoutAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "cart")
	p.write("tests/GoneTest.php", `<?php class GoneTest extends PHPUnit\Framework\TestCase { function test_it() { $this->fail(); } }`)
	address, dir := p.freeAddress(), p.checkout()
	must(t, os.Remove(p.path("tests/GoneTest.php")))
	p.write(dir+"/app/Cart.php", "<?php")
	p.write(dir+"/.env", "runner")
	p.write(".env", "coordinator")
	p.write("tests/OwnTest.php", `<?php class OwnTest extends PHPUnit\Framework\TestCase {
		function test_it() {
			$this->assertSame('runner', file_get_contents('.env'));
			file_put_contents('vendor/autoload.php', "\n", FILE_APPEND);
		}
	}`)
	before := p.listing(dir)
	runner := p.launchService(p.remoteRunner("nats://"+address, dir, "--slots=1", "--exit-when-done"))

	p.probe("passed", "run_affected", "--all", "--listen="+address, "--runners=0").want("value.ran", "=", "4")
	if log := runner.ended(0); !strings.Contains(log, `"files": 2,`) {
		t.Errorf("want only the cart and the new test fetched: %s", log)
	}
	if p.listing(dir) != before {
		t.Error("the runner wrote in its checkout")
	}
}

func TestWhatARunnerLacksMisleadsNoLaterRun(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit")
	p.write(".gitignore", p.read(".gitignore")+"/key.txt\nLocalTest.php\n")
	p.write("key.txt", "secret")
	p.write("tests/KeyTest.php", `<?php class KeyTest extends PHPUnit\Framework\TestCase { function test_it() { $this->assertFileExists('key.txt'); } }`)
	p.write("tests/LocalTest.php", `<?php class LocalTest extends PHPUnit\Framework\TestCase { function test_it() { $this->fail(); } }`)
	address, dir := p.freeAddress(), p.checkout()
	must(t, os.Remove(dir+"/tests/LocalTest.php"))
	must(t, os.Remove(dir+"/key.txt"))
	p.launchService(p.remoteRunner("nats://"+address, dir, "--slots=1"))
	onFleet := []string{"run_affected", "--listen=" + address, "--runners=0"}

	p.probe("failed", onFleet...).want("failures.0.message", "~", "KeyTest")
	p.write(dir+"/key.txt", "secret")
	p.probe("passed", onFleet...).want("value.notice", "~", `do not run tests/LocalTest\.php`)
	p.probe("passed", "flaky").want("value.total", "=", "0")
	p.probe("failed", "run_affected").want("failures.0.message", "~", "LocalTest")
}

func TestEditDuringARunOnASharedFolderReachesOnlyTheNext(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "gate", "meeting")
	address, g := p.freeAddress(), p.closeGate()
	p.launchService(p.remoteRunner("nats://"+address, p.root, "--slots=1"))
	run := p.start("run_affected", "--listen="+address, "--runners=0")
	first := g.next(run)
	p.write("tests/Gate.php", strings.Replace(p.read("tests/Gate.php"), "namespace Tests;", "namespace Tests; throw new \\Exception('edited');", 1))
	g.open()
	first.release()

	run.result("passed").want("value.ran", "=", "2")
	p.probe("failed", "run_affected", "--listen="+address, "--runners=0").want("failures.0.message", "~", "edited")
}
