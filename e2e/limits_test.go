package e2e

import "testing"

func TestTestsSnippetsAndStepsHaveTheCallersResourceLimits(t *testing.T) {
	t.Parallel()
	for _, binary := range []string{"probe-coord", "probe"} {
		t.Run(binary, func(t *testing.T) {
			t.Parallel()
			wantTheCallersLimits(t, binary)
		})
	}
}

func wantTheCallersLimits(t *testing.T, binary string) {
	p := newProject(t, "phpunit")
	const report = `trim(shell_exec('echo $(ulimit -Sn) $(ulimit -Hn) $(ulimit -St)'))`
	p.write("tests/LimitsTest.php", `<?php class LimitsTest extends PHPUnit\Framework\TestCase {
		function test_limits() { $this->assertSame(getenv('LIMITS'), `+report+`); }
	}`)
	p.write("probe.yaml", `pipelines: {pr: {steps: [{id: limits, phase: tests, run: 'test "$(ulimit -Sn) $(ulimit -Hn) $(ulimit -St)" = "$LIMITS"'}]}}`)
	under := func(soft, hard, cpu string, args ...string) *result {
		t.Helper()
		const script = `ulimit -Sn $1 && ulimit -Hn $2 && ulimit -St $3 && export LIMITS="$1 $2 $3" && shift 3 && exec "$@"`
		p.usedCLI = true
		return p.launch(p.command("/bin/sh", append([]string{"-c", script, "sh", soft, hard, cpu, p.binary(binary)}, args...)...)).result("passed")
	}

	under("300", "900", "unlimited", "run_affected", "--all", "--runners=1")
	first, _ := p.daemon()
	// Editors and agents raise this one, and share the terminal's daemon all the same.
	under("400", "900", "unlimited", "run_affected", "--runners=1").want("value.ran", "=", "1")
	under("500", "900", "unlimited", "return posix_getrlimit()['soft openfiles'];").want("value", "=", "500")
	under("600", "900", "unlimited", "pipeline", "run")
	p.wantDaemon(first)

	under("300", "1000", "5000", "run_affected", "--all", "--runners=1")
	p.probe("passed", "stop")

	// This one does not make way for a caller with other limits.
	serve := p.launchService(p.command("/bin/sh", "-c", `ulimit -Sn 300 && ulimit -Hn 900 && ulimit -St 7000 && exec "$0" serve`, p.coord))
	p.eventually("it serves", func() bool { return p.probe("passed", "status").text("value.running") == "true" })
	under("400", "900", "5000", "run_affected", "--all", "--runners=1")
	under("450", "900", "unlimited", "run_affected", "--runners=1").want("value.ran", "=", "1")
	serve.terminate()
}
