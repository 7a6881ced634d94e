package e2e

import (
	"strings"
	"testing"
)

const testbenchVariable = "PROBE_TEST_TESTBENCH_PACKAGES"

func TestTestbenchPackages(t *testing.T) {
	t.Parallel()
	onEachInstalled(t, testbenchVariable, agreeOnOwnSuite)
}

func TestTestbenchSlotsHaveTheirOwnSQLiteFile(t *testing.T) {
	t.Parallel()
	const refreshes = `use \Illuminate\Foundation\Testing\RefreshDatabase;`
	onEachInstalled(t, testbenchVariable, func(t *testing.T, dir string) {
		s := stackWithPackagesOf(t, dir, "phpunit")
		for name, suite := range map[string]struct{ trait, file string }{
			"emptied":         {"", `file_put_contents($file = __DIR__.'/package.sqlite', '');`},
			"touched":         {"", `touch($file = __DIR__.'/package.sqlite');`},
			"refreshed":       {refreshes, `touch($file = __DIR__.'/package.sqlite');`},
			"in-the-skeleton": {refreshes, `touch($file = database_path('package.sqlite'));`},
			"temporary":       {"", `touch($file = sys_get_temp_dir().'/package.sqlite');`},
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				p := emptyProject(t, s, "project")
				p.lay("phpunit", "gate", "testbench")
				p.keepVendor()
				p.write("tests/TestCase.php", strings.NewReplacer("// TRAIT", suite.trait, "// FILE", suite.file).Replace(p.read("tests/TestCase.php")))
				p.multiply("tests/NotesNNNTest.php", 2)

				g := p.closeGate()
				run := p.start("run_affected")
				files := g.meet(run, 2)
				run.result("passed")
				if files[0] == files[1] {
					t.Fatalf("both slots opened %s", files[0])
				}
				p.probe("passed", "run_affected", "--all")
				p.agree(p.plain(), "--all").want("status", "=", "passed")
			})
		}
	})
}
