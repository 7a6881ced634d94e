package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"
)

const warmedUp = "warmed up"

// awaitWarmUp waits until the daemon's log tells of more warm-ups than before, and returns their number.
func (p *project) awaitWarmUp(log string, before int) int {
	p.t.Helper()
	poll, limit := time.NewTicker(20*time.Millisecond), time.After(hangLimit/6)
	defer poll.Stop()
	for {
		if count := strings.Count(p.read(log), warmedUp); count > before {
			return count
		}
		select {
		case <-poll.C:
		case <-limit:
			p.t.Fatalf("the daemon did not warm up:\n%s", excerpt(p.read(log)))
		}
	}
}

func TestIdleDaemonCompilesAnEditedClass(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "trace", "cache-witness")
	p.probe("passed", "run_affected", "--all")
	p.takeTrace()
	log := p.probe("passed", "status").text("value.log")
	count := p.awaitWarmUp(log, 0)

	p.write("app/Greeter.php", strings.ReplaceAll(p.read("app/Greeter.php"), "hello", "howdy"))
	p.awaitWarmUp(log, count)
	if ran := p.takeTrace(); len(ran) > 0 {
		t.Errorf("warming up ran %v", ran)
	}

	p.probe("failed", "run_affected", "--all")
	if trace := p.takeTrace(); !slices.Contains(trace, "warm howdy") || slices.Contains(trace, "cold howdy") {
		t.Errorf("the edited class was not compiled beforehand: %v", trace)
	}
}

func TestIdleDaemonRunsNothingOfAnotherBranch(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "trace", "cache-witness")
	p.write("app/helpers.php", "<?php\n")
	p.write("composer.json", strings.Replace(p.read("composer.json"), `"autoload": {`, `"autoload": {"files": ["app/helpers.php"],`, 1))
	p.composer("dump-autoload")
	p.probe("passed", "run_affected", "--all")
	p.takeTrace()
	log := p.probe("passed", "status").text("value.log")
	count := p.awaitWarmUp(log, 0)

	p.write("app/helpers.php", `<?php Tests\Trace::add('helpers');`)
	p.write("app/Greeter.php", p.read("app/Greeter.php")+`\Tests\Trace::add('beside a class');`)
	p.awaitWarmUp(log, count)
	if ran := p.takeTrace(); len(ran) > 0 {
		t.Errorf("warming up ran %v", ran)
	}
	p.probe("passed", "run_affected", "--all")
	if ran := p.takeTrace(); !slices.Contains(ran, "helpers") || !slices.Contains(ran, "beside a class") {
		t.Errorf("a call ran only %v", ran)
	}
}

// A second project, which starts later and does warm up, shows that the first had time to.
func TestWarmUpCanBeSwitchedOff(t *testing.T) {
	t.Parallel()
	off, on := newProject(t, "phpunit", "trace", "cache-witness"), newProject(t, "phpunit", "trace", "cache-witness")
	off.env["PROBE_DAEMON_WARM"] = "false"
	off.probe("passed", "run_affected", "--all")
	on.probe("passed", "run_affected", "--all")
	on.awaitWarmUp(on.probe("passed", "status").text("value.log"), 0)

	if log := off.read(off.probe("passed", "status").text("value.log")); strings.Contains(log, warmedUp) {
		t.Errorf("the daemon warmed up:\n%s", excerpt(log))
	}
}
