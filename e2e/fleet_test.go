package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// ended checks a runner's exit code, and returns its log.
func (c *call) ended(code int) string {
	c.p.t.Helper()
	if c.exitCode() != code {
		c.p.t.Fatalf("want exit code %d\n%s", code, c)
	}
	return c.stderr.String()
}

func TestRunnerComesFirstAndLeavesWithTheRun(t *testing.T) {
	t.Parallel()
	p := newMixedProject(t)
	oracle, address, dir := p.plain(), p.freeAddress(), p.checkout()
	// On loopback, the same user's runner needs no token.
	delete(p.env, "PROBE_TOKEN")
	runner := p.launchService(p.remoteRunner("nats://"+address, dir, "--slots=2", "--exit-when-done"))

	p.env["PROBE_PHP"] = "no-php-here"
	p.agree(oracle, "--listen="+address, "--runners=0")
	runner.ended(0)

	// What the runner recorded in its folder holds in this one.
	delete(p.env, "PROBE_PHP")
	p.probe("passed", "run_affected", "--dry-run", "--no-daemon").want("value.reused", ">", "5")
}

func TestRemoteRunnerHasItsOwnEnvironment(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "trace")
	p.write("tests/SeesTest.php", `<?php class SeesTest extends PHPUnit\Framework\TestCase {
		function test_it() { $this->assertNull(Tests\Trace::add(json_encode([getenv('SIDE'), getenv('PRIVATE'), getenv('PROBE_TOKEN')]))); }
	}`)
	address, dir := p.freeAddress(), p.checkout()
	p.env["PROBE_TOKEN"] = fleetToken
	for _, side := range []string{"first", "second"} {
		p.env["SIDE"] = side
		delete(p.env, "PRIVATE")
		runner := p.launchService(p.remoteRunner("nats://"+address, dir, "--slots=1", "--exit-when-done"))
		p.env["SIDE"], p.env["PRIVATE"] = "coordinator", "secret"

		// The second runner's variables differ, so the first one's record does not hold.
		p.probe("passed", "run_affected", "--listen="+address, "--runners=0")
		runner.ended(0)
		if got, want := p.takeTrace(), []string{`["` + side + `",false,false]`}; !slices.Equal(got, want) {
			t.Errorf("the test saw %v, want %v", got, want)
		}
	}
}

func TestServeShowsItsRunnersAndQueue(t *testing.T) {
	t.Parallel()
	p := newMixedProject(t)
	address, dir := p.freeAddress(), p.checkout()
	server := p.launchService(p.command(p.coord, "serve", "--listen="+address, "--runners=0"))
	runner := p.launchService(p.remoteRunner("nats://"+address, dir, "--slots=2", "--name=far"))
	p.eventually("the runner has joined", func() bool { return p.probe("passed", "status").number("value.runners.length") == 1 })
	p.probe("error", "serve").want("failures.0.message", "~", "served already")
	p.probe("passed", "cold").want("value.stopped", "=", "false")

	p.env["CI"] = "true"
	g := p.closeGate()
	run := p.start("run_affected", "--all")
	held := []arrival{g.next(run), g.next(run)}
	var status *result
	p.eventually("both jobs show", func() bool {
		status = p.probe("passed", "status")
		return status.number("value.runners.0.jobs.length") == 2
	})
	status.want("value.broker", "=", address)
	status.want("value.queue", ">", "1")
	status.want("value.runners.0.id", "~", "^far-")
	status.want("value.runners.0.pid", "=", fmt.Sprint(runner.cmd.Process.Pid))
	status.want("value.runners.0.jobs.0.about", "~", `^tests/\w+Test\.php`)

	// A runner that is told to stop gives its jobs back, and a later one takes them.
	runner.terminate()
	g.open()
	held[0].release()
	held[1].release()
	p.launchService(p.remoteRunner("nats://"+address, dir, "--slots=1"))
	run.result("failed").want("value.ran", "=", fmt.Sprint(mixedTests))
	p.probe("passed", "stop")
	if log := server.ended(0) + runner.ended(0) + status.raw; strings.Contains(log, fleetToken) {
		t.Errorf("the token shows in %s", log)
	}
}

func TestDevelopersAndRunsShareARunner(t *testing.T) {
	t.Parallel()
	red, green := newProject(t, "phpunit", "cart"), newProject(t, "phpunit", "cart")
	// The two have one name, as two branches do, and differ in their code.
	red.write("app/Cart.php", strings.Replace(red.read("app/Cart.php"), "3 +", "2 +", 1))
	url := "nats://" + red.startBroker().address
	var runs []*call
	for _, p := range []*project{red, green} {
		p.env["PROBE_TOKEN"] = fleetToken
		runs = append(runs, p.start("run_affected", "--all", "--nats="+url, "--runners=0"), p.start("run_affected", "--all", "--nats="+url, "--runners=1"))
	}
	red.launchService(red.remoteRunner(url, red.checkout(), "--slots=2"))
	for i, status := range []string{"failed", "failed", "passed", "passed"} {
		runs[i].result(status).want("value.ran", "=", "3")
	}
}

func TestFleetFlagMistakes(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "cart")
	for flags, id := range map[string]string{
		"--listen=0.0.0.0:0": "no_token", "--listen=4222": "usage", "--listen=:1 --nats=a": "usage", "--nats=http://a": "usage",
		"--runners=0": "usage", "--wait=1s": "usage", "--listen=127.0.0.1:0 --tls-cert=composer.json": "usage", "--tls-ca=composer.json": "usage",
		"--listen=127.0.0.1:0 --tls-ca=composer.json": "usage", "--nats=,": "usage",
		"--nats=a --creds=missing": "usage", "--wait=1s --nats=" + p.freeAddress(): "broker", "--listen=" + p.startBroker().address: "broker",
		"--listen=127.0.0.1:0 --runners=0 --wait=1s": "no_fit_runner",
	} {
		p.probe("error", append([]string{"run_affected"}, strings.Fields(flags)...)...).want("failures.0.id", "=", id)
	}
	for _, flags := range []string{"", "--nats=a --slots=0", "--nats=a --name=a@b", "--health", "--exit-when-done --wait=1s --nats=" + p.freeAddress()} {
		p.launch(p.command(filepath.Join(shared.bin, "probe-runner"), strings.Fields(flags)...)).ended(2)
	}
}

func TestCheckoutsAreComparedByWhatGitTracks(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "cart")
	p.write("openapi.yaml", "one")
	p.write("data/rates.json", "1")
	for _, command := range []string{"init", "add .", "commit -m start"} {
		p.tool("git", strings.Fields(command)...)
	}
	dir := p.checkout()
	p.write("build/result.json", "a job's own")
	p.write(dir+"/.composer-cache/a/b.php", "<?php")
	runShard := func() *call {
		p.probe("passed", "plan", "--all", "--shards=1", "--out="+p.scratch("plan.json"))
		return p.launch(p.command(filepath.Join(shared.bin, "probe-runner"), "--project="+dir, "--plan="+p.scratch("plan.json"), "--shard=1", "--out="+p.scratch("1.json")))
	}
	runShard().result("passed")

	p.write("openapi.yaml", "two")
	p.tool("git", "rm", "data/rates.json")
	runShard().result("error").want("failures.0.message", "~", ": data/rates.json is extra, openapi.yaml differs\\.")
}

func TestRunnerKillerTakesNoOtherSlotsTestWithIt(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "gate", "meeting")
	address, dir, g := p.freeAddress(), p.checkout(), p.closeGate()
	run := p.start("run_affected", "--all", "--listen="+address, "--runners=0")
	for range 2 {
		runner := p.launchService(p.remoteRunner("nats://"+address, dir, "--slots=2"))
		g.next(run)
		g.next(run)
		must(t, runner.cmd.Process.Kill())
	}
	// The last tries come one at a time, so this death is one test's.
	runner := p.launchService(p.remoteRunner("nats://"+address, dir, "--slots=2"))
	g.next(run)
	must(t, runner.cmd.Process.Kill())
	g.open()
	p.launchService(p.remoteRunner("nats://"+address, dir, "--slots=2"))

	answer := run.result("failed")
	answer.want("failures.length", "=", "1")
	answer.want("value.ran", "=", "2")
}

func TestCoordinatorWithoutPHPReusesALaravelSuite(t *testing.T) {
	t.Parallel()
	p := newProject(t, "laravel", "pages")
	address, dir := p.freeAddress(), p.checkout()
	must(t, os.Remove(p.path(".env")))
	p.launchService(p.remoteRunner("nats://"+address, dir, "--slots=1"))
	for _, reused := range []string{"0", "2"} {
		p.probe("passed", "run_affected", "--listen="+address, "--runners=0").want("value.reused", "=", reused)
	}
}
