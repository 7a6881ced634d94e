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

func TestACompilersWarningIsHeardThoughALaterTestRemovesOrRewritesTheScript(t *testing.T) {
	t.Parallel()
	const noisy = `<?php return function ($first = 1, $second) {};`
	for name, afterwards := range map[string]string{
		"removes":  `unlink($script);`,
		"rewrites": `file_put_contents($script, file_get_contents($script)); require $script;`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "phpunit")
			p.write("made/script.php", noisy)
			p.write("tests/OtherTest.php", otherTest(`$script = dirname(__DIR__).'/made/script.php';
				is_file($script) || file_put_contents($script, '`+noisy+`');
				$heard = false;
				set_error_handler(function () use (&$heard) { return $heard = true; });
				require $script;
				$wasHeard = $heard;
				`+afterwards+`
				restore_error_handler();
				$this->assertFalse($wasHeard);`))
			p.runOnly("failed", "OtherTest")
		})
	}
}

func TestADeprecationThatOpcachePrintsFailsNoTest(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit")
	p.write("app/Old.php", noisyClass)
	// The computed name stands for a package's handler, such as Laravel's, of which the project's source shows no sign.
	p.write("tests/OtherTest.php", otherTest(`('set_error_'.'handler')(fn () => true); ini_set('display_errors', '1'); error_reporting(E_ALL);
		ob_start(); class_exists(App\Old::class); restore_error_handler(); $this->assertSame('', ob_get_clean());`))
	p.tool(p.stack.php, "vendor/bin/phpunit")
	if r := p.probe("passed", "run_affected", "--runners=1", "--tests=tests/OtherTest.php"); strings.Contains(r.raw, "flaky") {
		t.Errorf("the test counts as flaky: %s", r.raw)
	}
}

func TestACompilersWarningIsHeardThoughTheForkDropsTheScript(t *testing.T) {
	t.Parallel()
	const (
		noisy = `<?php return function ($first = 1, $second) {};`
		load  = `require $script;`
		drop  = `function_exists('opcache_invalidate') && opcache_invalidate($script, true);`
	)
	// Each case has the steps of an earlier fork, and those of the fork that must hear the warning.
	for name, steps := range map[string][2]string{
		"and loads it again": {load, drop + load},
		"and deletes it":     {``, load + drop + `unlink($script);`},
		"for a second time":  {load + drop, load + drop},
		"that it makes anew": {``, `touch($script, time() - 100);` + load + drop + `unlink($script);`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "phpunit")
			p.write("probe.yaml", "daemon:\n  warm: false\n")
			p.write("made/script.php", noisy)
			writeTest := func(steps, assertion string) {
				p.write("tests/OtherTest.php", otherTest(`$script = dirname(__DIR__).'/made/script.php';
					is_file($script) || file_put_contents($script, '`+noisy+`');
					$heard = false;
					set_error_handler(function () use (&$heard) { return $heard = true; });
					`+steps+`
					restore_error_handler();
					`+assertion))
			}
			writeTest(steps[0], `$this->assertFileExists($script);`)
			p.runOnly("passed", "OtherTest")
			writeTest(steps[1], `$this->assertFalse($heard);`)
			p.runOnly("failed", "OtherTest")

			// A plain run hears the warning.
			writeTest(steps[1], `$this->assertTrue($heard);`)
			p.tool(p.stack.php, "vendor/bin/phpunit")
		})
	}
}

func TestAForkThatDeletesAHarmlessScriptRunsOnlyOnceMore(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "trace")
	p.write("tests/OtherTest.php", otherTest(`Tests\Trace::add('ran');
		file_put_contents($script = dirname(__DIR__).'/made.php', '<?php return 1;');
		touch($script, time() - 100);
		$this->assertSame(1, require $script);
		function_exists('opcache_invalidate') && opcache_invalidate($script, true);
		unlink($script);`))
	for range 2 {
		p.runOnly("passed", "OtherTest")
		if runs := len(p.takeTrace()); runs < 1 || runs > 2 {
			t.Errorf("the test ran %d times", runs)
		}
	}
}

func TestACompilersWarningIsHeardThoughARecordingForkReloadsAPackagesScript(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit")
	p.write("probe.yaml", "daemon:\n  warm: false\n")
	p.write("vendor/acme/old/script.php", `<?php return function ($first = 1, $second) {};`)
	writeTest := func(first, assertion string) {
		p.write("tests/OtherTest.php", otherTest(`$script = dirname(__DIR__).'/vendor/acme/old/script.php';
			$heard = false;
			set_error_handler(function () use (&$heard) { return $heard = true; });
			`+first+`
			require $script;
			restore_error_handler();
			`+assertion))
	}
	const drop = `function_exists('opcache_invalidate') && opcache_invalidate($script, true);`
	writeTest(``, `$this->assertFileExists($script);`)
	p.probe("passed", "run_affected", "--runners=1")
	writeTest(drop, `$this->assertFalse($heard);`)
	p.probe("failed", "run_affected", "--runners=1")

	// A plain run hears the warning.
	writeTest(drop, `$this->assertTrue($heard);`)
	p.tool(p.stack.php, "vendor/bin/phpunit")
}
