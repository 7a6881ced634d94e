package e2e

import (
	"os"
	"strings"
	"testing"
	"time"
)

const (
	quietClass = `<?php namespace App; final class Old { public static function add($first, $second) { return $first + $second; } }`
	sumTest    = `<?php final class SumTest extends PHPUnit\Framework\TestCase { public function test_it(): void { $this->assertSame(3, App\Old::add(1, 2)); } }`
)

// noisyClass raises a deprecation as it is compiled.
var noisyClass = strings.Replace(quietClass, "$first,", "$first = 1,", 1)

// newStrictProject fails on deprecations. It has no warm-up, so that the tests decide which fork compiles what.
func newStrictProject(t *testing.T, class string) *project {
	t.Helper()
	p := newProject(t, "phpunit")
	p.write("phpunit.xml", strings.Replace(p.read("phpunit.xml"), "<phpunit ", `<phpunit failOnDeprecation="true" `, 1))
	p.write("probe.yaml", "daemon:\n  warm: false\n")
	p.write("app/Old.php", class)
	p.write("tests/SumTest.php", sumTest)
	return p
}

func (p *project) runOnly(status, name string) {
	p.t.Helper()
	p.probe(status, "run_affected", "--runners=1", "--tests=tests/"+name+".php")
}

func otherTest(body string) string {
	return `<?php final class OtherTest extends PHPUnit\Framework\TestCase { public function test_it(): void { ` + body + ` } }`
}

func TestACompilersWarningIsHeardThoughAnotherRunCameAfterTheEdit(t *testing.T) {
	t.Parallel()
	p := newStrictProject(t, quietClass)
	p.write("tests/OtherTest.php", otherTest(`$this->assertTrue(true);`))
	p.runOnly("passed", "SumTest")

	p.write("app/Old.php", noisyClass)
	past := time.Now().Add(-time.Minute)
	must(t, os.Chtimes(p.path("app/Old.php"), past, past))
	p.runOnly("passed", "OtherTest")
	p.runOnly("failed", "SumTest")
}

func TestACompilersWarningIsHeardAfterATestHasDroppedTheScriptFromOpcache(t *testing.T) {
	t.Parallel()
	p := newStrictProject(t, noisyClass)
	p.write("tests/OtherTest.php", otherTest(`function_exists('opcache_invalidate') && opcache_invalidate(dirname(__DIR__).'/app/Old.php', true); $this->assertTrue(true);`))
	p.runOnly("failed", "SumTest")
	p.runOnly("passed", "OtherTest")
	p.runOnly("failed", "SumTest")
}
