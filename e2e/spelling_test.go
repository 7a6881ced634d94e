package e2e

import (
	"encoding/hex"
	"fmt"
	"os"
	"strings"
	"testing"
)

// computedNames are the ways in which a package's Factory makes a class's name of $name.
func computedNames() map[string]string {
	return map[string]string{
		"sprintf":       `sprintf('Acme\\Drivers\\%s', ucfirst($name))`,
		"namespace":     `__NAMESPACE__.'\\Drivers\\'.ucfirst($name)`,
		"interpolation": `"Acme\\Drivers\\{$name}"`,
	}
}

// dataSource is a place outside the code that can hold a class's name.
type dataSource struct {
	// code is PHP that reads the name.
	code  string
	write func(p *project, class string)
}

func dataSources() map[string]dataSource {
	return map[string]dataSource{
		"variable": {`getenv('DRIVER')`, func(p *project, class string) { p.env["DRIVER"] = class }},
		"dotenv":   {`trim(substr(file_get_contents('.env'), 7))`, func(p *project, class string) { p.write(".env", "DRIVER="+class+"\n") }},
		"fixture": {`json_decode(file_get_contents('tests/fixtures/driver.json'))->driver`, func(p *project, class string) {
			p.write("tests/fixtures/driver.json", fmt.Sprintf(`{"driver": %q}`, class))
		}},
		"configuration": {`DRIVER`, func(p *project, class string) {
			head, _, _ := strings.Cut(p.read("phpunit.xml"), "</testsuites>")
			p.write("phpunit.xml", head+`</testsuites><php><const name="DRIVER" value="`+class+`"/></php></phpunit>`)
		}},
	}
}

// addDrivers gives the package of the standby layer a driver, a class that extends it, and a factory with that expression.
func (p *project) addDrivers(computed string) {
	p.write("vendor/acme/words/Drivers/Gd.php", `<?php namespace Acme\Drivers; class Gd {}`)
	p.write("vendor/acme/words/Painter.php", `<?php namespace Acme; class Painter extends Drivers\Gd {}`)
	p.write("vendor/acme/words/Factory.php", `<?php namespace Acme; class Factory { static function make($name) { return new (`+computed+`); } }`)
}

// greetAfter has the greeter run that code first.
func (p *project) greetAfter(code string) {
	p.write("app/Greeter.php", `<?php namespace App; class Greeter { static function greet() { `+code+`; return 'hello '.\Acme\Word::TEXT; } }`)
}

// newForkServerProject has three test files, which get a fork server. That of the second call has the classes which they used.
func newForkServerProject(t *testing.T) *project {
	t.Helper()
	p := newProject(t, "phpunit", "trace")
	p.unpack("standby")
	p.composer("dump-autoload")
	for _, name := range []string{"GreeterTest", "SecondTest", "ThirdTest"} {
		p.write("tests/"+name+".php", `<?php class `+name+` extends PHPUnit\Framework\TestCase { function test_it() {
			$exists = 'class'.'_exists';
			Tests\Trace::add($exists(Acme\Word::class, false) ? 'ahead' : 'fork');
			$this->assertIsString(App\Greeter::greet());
		} }`)
	}
	return p
}

// wantEachAheadOnce checks that the fork server ran the three files with their class declared, and that none was confirmed.
func (p *project) wantEachAheadOnce() {
	p.t.Helper()
	p.takeTrace()
	p.probe("passed", "run_affected", "--runners=1")
	if trace := strings.Join(p.takeTrace(), " "); strings.Count(trace, "ahead") != 3 || strings.Contains(trace, "fork") {
		p.t.Errorf("the tests ran as %q", trace)
	}
}

func TestStandbyHidesNoNameThatAPackageComputes(t *testing.T) {
	t.Parallel()
	for name, computed := range computedNames() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inBothModes(t, func(p *standbyProject) {
				p.addDrivers(computed)
				p.greetAfter(`\Acme\Factory::make('Gd'); new \Acme\Painter`)
				p.call("passed", "standby hello one")
				p.edit("app/Greeter.php", "hello", "howdy")
				p.call("passed", "standby howdy one")

				p.edit("app/Greeter.php", "'Gd'", "'GD'")
				p.probe("failed", p.args...).wantFailure("not found")
			})
		})
	}
}

func TestStandbyDoubtsANewScriptThatComputesADeclaredName(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(p *standbyProject) {
		p.addDrivers(computedNames()["sprintf"])
		p.greetAfter(`new \Acme\Drivers\Gd`)
		p.call("passed", "standby hello one")
		p.greetAfter(`\Acme\Factory::make('GD')`)
		p.call("failed", "standby hello one")
	})
}

func TestStandbyIsTrustedAgainWithoutTheClassInDoubt(t *testing.T) {
	t.Parallel()
	p := newStandbyProject(t, "--tests=tests/GreeterTest.php")
	p.addDrivers(computedNames()["sprintf"])
	p.greetAfter(`new \Acme\Drivers\Gd`)
	p.call("passed", "standby hello one")
	p.greetAfter(`\Acme\Factory::make('Gd')`)
	p.call("passed", "standby hello one", "fork hello one")
	p.call("passed", "standby hello one")
}

func TestStandbyHidesNoNameInData(t *testing.T) {
	t.Parallel()
	for name, data := range dataSources() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inBothModes(t, func(p *standbyProject) {
				data.write(p.project, `Acme\Word`)
				p.greetAfter(`new (` + data.code + `)`)
				p.call("passed", "standby hello one")

				data.write(p.project, `Acme\word`)
				p.probe("failed", p.args...).wantFailure("not found")
			})
		})
	}
}

func TestForkServerHidesNoMisspeltName(t *testing.T) {
	t.Parallel()
	p := newForkServerProject(t)
	p.probe("passed", "run_affected", "--runners=1")
	p.edit("app/Greeter.php", "namespace App;", `namespace App; use Acme\{word};`)
	p.edit("app/Greeter.php", `\Acme\Word::`, "word::")
	p.probe("failed", "run_affected", "--runners=1").wantFailure("not found")
}

func TestForkServerReadsAScriptThatATestRemoves(t *testing.T) {
	t.Parallel()
	p := newForkServerProject(t)
	runsAndRemoves := func(class string) {
		p.greetAfter(`$script = tempnam(sys_get_temp_dir(), 'made');
			file_put_contents($script, '<?php new '.hex2bin('` + hex.EncodeToString([]byte(class)) + `').';');
			require $script;
			unlink($script)`)
	}
	runsAndRemoves(`Acme\Word`)
	p.probe("passed", "run_affected", "--runners=1")
	p.edit("app/Greeter.php", "hello", "howdy")
	p.wantEachAheadOnce()

	runsAndRemoves(`Acme\word`)
	p.probe("failed", "run_affected", "--runners=1").wantFailure("not found")
}

func TestForkServerHidesNoNameInAScriptThatATestWrites(t *testing.T) {
	t.Parallel()
	for name, afterwards := range map[string]string{
		"left":    ``,
		"written": `file_put_contents($script, '<?php')`,
		"renamed": `rename(tempnam(sys_get_temp_dir(), 'next'), $script); unlink($script)`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newForkServerProject(t)
			runs := func(class string) {
				p.greetAfter(`$script = tempnam(sys_get_temp_dir(), 'made');
					file_put_contents($script, '<?php new '.hex2bin('` + hex.EncodeToString([]byte(class)) + `').';');
					require $script;
					` + afterwards)
			}
			runs(`Acme\Word`)
			p.probe("passed", "run_affected", "--runners=1")
			runs(`Acme\word`)
			p.probe("failed", "run_affected", "--runners=1").wantFailure("not found")
		})
	}
}

func TestForkServerHidesNoNameThatAPackageComputes(t *testing.T) {
	t.Parallel()
	for name, first := range map[string]string{"known script": `\Acme\Factory::make('Gd'); new \Acme\Painter`, "new script": `new \Acme\Drivers\Gd`} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newForkServerProject(t)
			p.addDrivers(computedNames()["sprintf"])
			p.greetAfter(first)
			p.probe("passed", "run_affected", "--runners=1")
			p.edit("app/Greeter.php", "hello", "howdy")
			p.wantEachAheadOnce()

			p.greetAfter(`\Acme\Factory::make('GD')`)
			p.probe("failed", "run_affected", "--runners=1").wantFailure("not found")
			p.wantDue("Greeter", "Second", "Third")
		})
	}
}

func TestForkServerHidesNoNameInData(t *testing.T) {
	t.Parallel()
	for name, data := range dataSources() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newForkServerProject(t)
			data.write(p, `Acme\Word`)
			p.greetAfter(`new (` + data.code + `)`)
			p.probe("passed", "run_affected", "--runners=1")
			p.edit("app/Greeter.php", "hello", "howdy")
			p.wantEachAheadOnce()

			data.write(p, `Acme\word`)
			p.probe("failed", "run_affected", "--runners=1").wantFailure("not found")
			p.wantDue("Greeter", "Second", "Third")
		})
	}
}

func TestForkServerSavesNoMutantThatMisspellsAName(t *testing.T) {
	t.Parallel()
	for name, misspelling := range map[string]string{
		"package": `\Acme\Factory::make('GD')`,
		"data":    `new (json_decode(file_get_contents('tests/fixtures/driver.json')))`,
		"project": `new \Acme\Drivers\GD`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newForkServerProject(t)
			p.env["PROBE_SELECTIVE_WORKERS"] = "1"
			p.addDrivers(computedNames()["sprintf"])
			if name == "data" {
				p.write("tests/fixtures/driver.json", `"Acme\\Drivers\\GD"`)
			}
			p.write("app/Flag.php", `<?php namespace App; class Flag { const ON = true; }`)
			p.greetAfter(`Flag::ON ? new \Acme\Drivers\Gd : ` + misspelling)
			// The second call's fork server knows the driver from the first.
			for range 2 {
				must(t, os.RemoveAll(p.path(".probe/cache/mutants")))
				answer := p.probe("passed", "mutate_check", "app/Flag.php")
				answer.want("value.killed", "=", "1")
				answer.want("value.reused", "=", "0")
			}
		})
	}
}
