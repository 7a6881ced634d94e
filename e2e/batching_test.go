package e2e

import (
	"slices"
	"testing"
)

// These tests put twelve quick files on one runner, which is sure to batch some of them.

func TestFailureCausedByBatchDoesNotCount(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "trace", "leaky")
	p.multiply("tests/LeakyNNNTest.php", 12)

	r := p.probe("passed", "run_affected", "--all", "--runners=1", "--junit=junit.xml")
	victims := p.takeTrace()
	if len(victims) == 0 {
		t.Fatal("no two files shared a process")
	}
	r.want("value.ran", "=", "12")
	r.want("value.notice", "~", `tests/Leaky\d+Test\.php`)
	r.wantAbsent("value.flaky")
	if counts := tally(p.readProbeJUnit("junit.xml")); counts["pass"] != 12 || len(counts) != 1 {
		t.Errorf("the JUnit report has %v, want 12 passes", counts)
	}

	p.probe("passed", "stop")
	p.probe("passed", "run_affected", "--all", "--runners=1")
	for _, victim := range p.takeTrace() {
		if slices.Contains(victims, victim) {
			t.Errorf("%s was batched again", victim)
		}
	}
}

func TestCrashCausedByBatchDoesNotCount(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "clashing")
	p.multiply("tests/ClashNNNTest.php", 12)
	if together := p.plain(); together.status != "failed" {
		t.Fatalf("the files do not clash\n%s", together)
	}

	p.probe("passed", "run_affected", "--all", "--runners=1").want("value.ran", "=", "12")
}

func TestFailureThatDoesNotRepeatIsFlaky(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "trace", "flaky")
	p.multiply("tests/FlakyNNNTest.php", 12)

	r := p.probe("failed", "run_affected", "--all", "--runners=1")
	unlucky := p.takeTrace()[0] + "::test_is_lucky"
	r.want("value.ran", "=", "12")
	r.want("failures.length", "=", "1")
	r.wantFailure(unlucky)
	r.want("value.flaky.length", "=", "1")
	r.want("value.flaky.0", "~", unlucky)
}

func TestFileThatPassesOnlyAfterAnotherStaysRed(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit")
	p.write("tests/ATest.php", `<?php class ATest extends PHPUnit\Framework\TestCase { function test_it() { $this->assertTrue(define('READY', true)); } }`)
	p.write("tests/BTest.php", `<?php class BTest extends PHPUnit\Framework\TestCase { function test_it() { $this->assertTrue(defined('READY')); } }`)
	p.probe("passed", "run_affected", "--all", "--runners=1")

	p.probe("failed", "run_affected").want("value.notice", "~", `tests/BTest\.php passes only after other`)
	// An edited file runs first, as a red one does, and would share its fork.
	p.write("tests/ATest.php", p.read("tests/ATest.php")+" ")
	p.probe("failed", "run_affected", "--all", "--runners=1").want("value.notice", "~", `tests/BTest\.php passes only after other`)
}
