package e2e

import (
	"encoding/base64"
	"os"
	"slices"
	"strings"
	"testing"
)

// standbyProject has one runner, and waits for its warm-up before each call.
type standbyProject struct {
	*project
	args []string
	log  string
	// records is true of a call with no flags.
	records bool
}

func newStandbyProject(t *testing.T, flags ...string) *standbyProject {
	t.Helper()
	p := &standbyProject{project: newProject(t, "phpunit", "trace"), args: append([]string{"run_affected", "--runners=1"}, flags...)}
	p.records = len(flags) == 0
	p.unpack("standby")
	p.composer("dump-autoload")
	p.probe("passed", p.args...)
	p.log = p.probe("passed", "status").text("value.log")
	p.awaitWarmUp(p.log, 0)
	p.takeTrace()
	return p
}

// call checks where the test ran and what it saw each time, and returns the whole trace.
// It then waits until the next standby is ready, for which nothing may run.
func (p *standbyProject) call(status string, want ...string) []string {
	p.t.Helper()
	warmUps := strings.Count(p.read(p.log), warmedUp)
	p.probe(status, p.args...)
	trace := p.takeTrace()
	runs := slices.DeleteFunc(slices.Clone(trace), func(line string) bool { return line == "helpers" || line == "noisy" })
	if !slices.Equal(runs, want) {
		p.t.Fatalf("the test ran as %q, want %q", runs, want)
	}
	p.awaitWarmUp(p.log, warmUps)
	p.wantTrace()
	return trace
}

// inBothModes tests a call that names its file, and one that records.
func inBothModes(t *testing.T, test func(*standbyProject)) {
	t.Helper()
	for name, flags := range map[string][]string{"given": {"--tests=tests/GreeterTest.php"}, "recorded": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newStandbyProject(t, flags...))
		})
	}
}

func TestStandbyRunsTheEditAndGoesWithAPackagesClass(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(p *standbyProject) {
		p.edit("app/Greeter.php", "hello", "howdy")
		if trace := p.call("passed", "standby howdy one"); !slices.Equal(trace, []string{"helpers", "noisy", "standby howdy one"}) {
			p.t.Errorf("the call ran %q", trace)
		}

		// A call that records runs the test only if the standby's record has this file.
		p.edit("vendor/acme/words/Word.php", "one", "two")
		if trace := p.call("passed", "fork howdy two"); !slices.Equal(trace, []string{"helpers", "noisy", "fork howdy two"}) {
			p.t.Errorf("the project's code ran beside the old class: %q", trace)
		}

		// Only an autoloader minds the case of a name.
		p.edit("app/Greeter.php", `\Acme\`, `\acme\`)
		p.call("failed", "standby howdy two")
	})
}

func TestStandbyRunsNoOldScriptOfAPackage(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(p *standbyProject) {
		p.edit("app/Greeter.php", "hello", "howdy")
		p.call("passed", "standby howdy one")

		// The standby has left this script out. Opcache has it, and trusts its mtime.
		const script = "vendor/acme/words/Noisy.php"
		before, err := os.Stat(p.path(script))
		must(p.t, err)
		p.edit(script, "'noisy'", "'noise'")
		must(p.t, os.Chtimes(p.path(script), before.ModTime(), before.ModTime()))
		if trace := p.call("passed", "noise", "fork howdy one"); !slices.Equal(trace, []string{"helpers", "noise", "fork howdy one"}) {
			p.t.Errorf("the call ran %q", trace)
		}
	})
}

func TestRemoteRunnerKeepsAStandbyBetweenRuns(t *testing.T) {
	t.Parallel()
	p := &standbyProject{project: newProject(t, "phpunit", "trace"), args: []string{"run_affected", "--tests=tests/GreeterTest.php"}}
	p.unpack("standby")
	p.composer("dump-autoload")
	p.log = p.scratch("runner.log")
	log, err := os.Create(p.log)
	must(t, err)
	defer func() { must(t, log.Close()) }()
	address := p.freeAddress()
	p.launchService(p.command(p.coord, "serve", "--listen="+address, "--runners=0"))
	runner := p.remoteRunner("nats://"+address, p.emptyFolder(), "--slots=1")
	runner.Stderr = log
	p.launchService(runner)
	p.eventually("the runner has joined", func() bool { return p.probe("passed", "status").number("value.runners.length") == 1 })
	// Packages that have only just been fetched are too new for a standby.
	warmUps := 0
	p.eventually("a call runs on a standby", func() bool {
		p.probe("passed", p.args...)
		warmUps = p.awaitWarmUp(p.log, warmUps)
		return slices.Contains(p.takeTrace(), "standby hello one")
	})

	p.edit("app/Greeter.php", "hello", "howdy")
	p.call("passed", "standby howdy one")
	p.edit("vendor/acme/words/Word.php", "one", "two")
	p.call("passed", "fork howdy two")
}

func TestStandbyDecidesNoPassOfCodeThatCouldTell(t *testing.T) {
	t.Parallel()
	for name, code := range map[string]string{
		"computed name": `$name = 'word'; new ('Acme\\'.$name);`,
		"computed flag": `$load = (bool) ''; $this->assertTrue(class_exists(Acme\Word::class, $load));`,
		"removed script": `file_put_contents($script = sys_get_temp_dir().'/'.uniqid().'.php', base64_decode('` +
			base64.StdEncoding.EncodeToString([]byte(`<?php new acme\Word;`)) + `'));
			try { require $script; } finally { unlink($script); }`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newStandbyProject(t, "--tests=tests/GreeterTest.php")
			p.edit("tests/GreeterTest.php", "$deprecations = 0;", code+" $deprecations = 0;")
			p.call("failed", "standby hello one")
		})
	}
}

func TestStandbyIsPassedOverWhileSharedCodeCouldTell(t *testing.T) {
	t.Parallel()
	p := newStandbyProject(t, "--tests=tests/GreeterTest.php")
	p.write("tests/OtherTest.php", strings.Replace(p.read("tests/GreeterTest.php"), "GreeterTest", "OtherTest", 1))
	p.greetAfter(`false && tmpfile()`)
	p.call("passed", "standby hello one")
	p.edit("app/Greeter.php", "false &&", "")
	p.call("passed", "standby hello one", "fork hello one")

	p.args = []string{"run_affected", "--runners=1", "--tests=tests/OtherTest.php"}
	p.call("passed", "fork hello one")
	p.edit("app/Greeter.php", "tmpfile()", "")
	p.call("passed", "fork hello one")
	p.call("passed", "standby hello one")
}

func TestStandbyDecidesNoFailure(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(p *standbyProject) {
		p.edit("tests/GreeterTest.php", "nowhere", "standby")
		const standby, fork = "standby hello one", "fork hello one"
		want := []string{standby, fork, standby, fork, fork}
		if p.records {
			// The last one is for the record.
			want = append(want, fork)
		}
		p.call("passed", want...)

		p.edit("app/Greeter.php", "hello", "howdy")
		p.call("passed", "fork howdy one")
	})
}

func TestStandbyHidesNoClassOfTheProjectsOwn(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(p *standbyProject) {
		p.write("app/Patched.php", strings.Replace(p.read("vendor/acme/words/Word.php"), "one", "patched", 1))
		p.write("app/helpers.php", `<?php spl_autoload_register(static function (string $class): void {
			if ($class === Acme\Word::class) { require __DIR__.'/Patched.php'; }
		}, prepend: true);`)
		want := []string{"standby hello one", "fork hello patched"}
		if p.records {
			want = append(want, "fork hello patched")
		}
		p.call("passed", want...)
		if p.records {
			p.edit("app/Patched.php", "'patched'", "'again'")
			p.wantDue("Greeter")
		}
	})
}

func TestStandbyLearnsWhichClassesTheMigrationsRun(t *testing.T) {
	t.Parallel()
	p := newProject(t, "laravel")
	p.unpack("standby-image")
	args := []string{"run_affected", "--runners=1", "--tests=tests/NotesTest.php", "--profile"}
	p.probe("passed", args...)
	log := p.probe("passed", "status").text("value.log")
	p.awaitWarmUp(log, 0)
	editAndCall := func(file, old, edited, status string) *result {
		warmUps := strings.Count(p.read(log), warmedUp)
		p.edit(file, old, edited)
		answer := p.probe(status, args...)
		p.awaitWarmUp(log, warmUps)
		return answer
	}

	editAndCall("app/Idle.php", "one", "two", "passed").want("value.profile.prepared.database.built", "=", "1")
	editAndCall("app/Idle.php", "two", "three", "passed").want("value.profile.prepared.database.used", "=", "1")
	editAndCall("app/EnglishWords.php", "Hello", "Hi", "failed")
}
