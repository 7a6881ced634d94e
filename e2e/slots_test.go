package e2e

import (
	"regexp"
	"strings"
	"testing"
)

// meeting runs the meeting layer's two files at the same time, and returns their tokens and random numbers.
func meeting(p *project) (tokens, numbers []string) {
	p.t.Helper()
	g := p.closeGate()
	run := p.start("run_affected", "--all", "--runners=2")
	for _, note := range g.meet(run, 2) {
		parts := regexp.MustCompile(`^([1-9]\d{0,2}) (?:1|true) (\d+)$`).FindStringSubmatch(note)
		if parts == nil {
			p.t.Fatalf("want a small TEST_TOKEN, LARAVEL_PARALLEL_TESTING and a number, got %q", note)
		}
		tokens, numbers = append(tokens, parts[1]), append(numbers, parts[2])
	}
	run.result("passed")
	return tokens, numbers
}

func wantDistinct(t *testing.T, what string, values ...string) {
	t.Helper()
	seen := map[string]bool{}
	for _, value := range values {
		if seen[value] {
			t.Fatalf("%s repeat: %q", what, values)
		}
		seen[value] = true
	}
}

func TestTokensDifferBetweenSlotsAndCheckouts(t *testing.T) {
	t.Parallel()
	first, _ := meeting(newProject(t, "phpunit", "gate", "meeting"))
	second, _ := meeting(newProject(t, "phpunit", "gate", "meeting"))
	wantDistinct(t, "tokens", append(first, second...)...)
}

// Both runs fork from the same two workers.
func TestForksDrawDifferentRandomNumbers(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "gate", "meeting")
	_, first := meeting(p)
	_, second := meeting(p)
	wantDistinct(t, "random numbers", append(first, second...)...)
}

func TestSlotsHaveTheirOwnDatabaseAndDisk(t *testing.T) {
	t.Parallel()
	p := newProject(t, "laravel", "gate", "one-sqlite-file")
	p.multiply("tests/WriterNNNTest.php", 2)
	oracle := p.plain()
	if oracle.status != "passed" {
		t.Fatalf("the fixture is red without Probe\n%s", oracle)
	}
	before := p.read("database/database.sqlite")

	g := p.closeGate()
	run := p.start("run_affected", "--all", "--runners=2")
	databases := g.meet(run, 2)
	run.result("passed").wantAbsent("value.notice")

	wantDistinct(t, "databases", append(databases, p.path("database/database.sqlite"))...)
	if p.read("database/database.sqlite") != before {
		t.Error("the project's own database changed")
	}
}

// A --no-daemon run shares the checkout with the daemon, so their slots must differ too.
func TestCoordinatorsOfOneCheckoutDoNotShareADatabase(t *testing.T) {
	t.Parallel()
	p := newProject(t, "laravel", "gate", "one-sqlite-file")
	p.multiply("tests/WriterNNNTest.php", 2)
	g := p.closeGate()

	first := p.start("run_affected", "--tests=tests/Writer1Test.php", "--runners=1")
	held := g.next(first)
	second := p.start("run_affected", "--tests=tests/Writer2Test.php", "--runners=1", "--no-daemon")
	other := g.next(second)
	wantDistinct(t, "databases", held.Note, other.Note)

	held.release()
	other.release()
	first.result("passed")
	second.result("passed")
}

func TestSlotsHaveTheirOwnFrameworkStorageAndTemporaryFolder(t *testing.T) {
	t.Parallel()
	p := newProject(t, "laravel", "gate")
	test := func(name, down string) {
		p.databaseTest(name, "", `$disk = Illuminate\Support\Facades\Storage::persistentFake('local');
			$disk->put('owner', '`+name+`');
			file_put_contents(sys_get_temp_dir().'/owner', '`+name+`');
			cache()->store('file')->put('owner', '`+name+`');
			`+down+` && $this->artisan('down');
			Tests\Gate::pass('');
			$this->assertSame(`+down+`, $this->app->isDownForMaintenance());
			$this->assertSame('`+name+`', file_get_contents(sys_get_temp_dir().'/owner'));
			$this->assertSame('`+name+`', cache()->store('file')->get('owner'));
			$this->assertSame('`+name+`', file_get_contents(storage_path('framework/testing/disks/local/owner')));`)
	}
	test("Down", "true")
	test("Up", "false")

	g := p.closeGate()
	run := p.start("run_affected", "--all", "--runners=2")
	g.meet(run, 2)
	run.result("passed").wantAbsent("value.notice")
}

func TestUnrecordedFilesThatCollideOnADiskRunAgainAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t, "laravel", "gate")
	for _, name := range []string{"Cat", "Dog"} {
		p.databaseTest(name, "", `Illuminate\Support\Facades\Storage::put('owner', '`+name+`');
			if (! is_file($met = getenv('SCRATCH').'/`+name+`')) { touch($met); Tests\Gate::pass(''); }
			$this->assertSame('`+name+`', Illuminate\Support\Facades\Storage::get('owner'));`)
	}

	g := p.closeGate()
	run := p.start("run_affected", "--all", "--runners=2")
	g.meet(run, 2)
	run.result("passed").want("value.notice", "~", "passes when nothing else runs.*both write storage/app/.*owner")
}

func TestFilesThatCollideThroughTheBootstrapRunAgainAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "gate")
	p.write("phpunit.xml", strings.Replace(p.read("phpunit.xml"), "vendor/autoload.php", "tests/bootstrap.php", 1))
	p.write("tests/bootstrap.php", `<?php require __DIR__.'/../vendor/autoload.php'; file_put_contents('owner', getmypid());`)
	for _, name := range []string{"Cat", "Dog"} {
		p.write("tests/"+name+"Test.php", `<?php class `+name+`Test extends PHPUnit\Framework\TestCase { function test_it() {
			if (! is_file($met = getenv('SCRATCH').'/`+name+`')) { touch($met); Tests\Gate::pass(''); }
			$this->assertEquals(getmypid(), file_get_contents('owner')); } }`)
	}

	g := p.closeGate()
	run := p.start("run_affected", "--all", "--runners=2")
	g.meet(run, 2)
	run.result("passed").want("value.notice", "~", "passes when nothing else runs.*both write owner")
}
