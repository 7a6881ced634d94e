package e2e

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"probe/internal/testkit/dbserver"
)

const (
	freshTest     = "--tests=tests/FreshTest.php"
	tagsMigration = "database/migrations/2024_01_02_000000_create_tags_table.php"
)

// databaseTest writes tests/NAMETest.php, with one test on a Laravel app.
func (p *project) databaseTest(name, members, body string) string {
	p.t.Helper()
	p.write("tests/"+name+"Test.php", `<?php use Illuminate\Support\Facades\DB; use Illuminate\Foundation\Testing\RefreshDatabase;
		class `+name+`Test extends Tests\TestCase { `+members+` function test_it() { `+body+` } }`)
	return "--tests=tests/" + name + "Test.php"
}

func (p *project) wantTrace(want ...string) {
	p.t.Helper()
	if got := p.takeTrace(); !slices.Equal(got, want) {
		p.t.Fatalf("the tests traced %q, want %q", got, want)
	}
}

// wantFresh runs the test that needs a newly migrated database.
func (p *project) wantFresh(how string) {
	p.t.Helper()
	p.probe("passed", "run_affected", freshTest)
	p.wantTrace(how)
}

// wantRecorded edits that test, so that a call with no flags runs and records it.
func (p *project) wantRecorded(how string) {
	p.t.Helper()
	p.write("tests/FreshTest.php", p.read("tests/FreshTest.php")+"// again\n")
	p.probe("passed", "run_affected")
	p.wantTrace(how)
}

func TestServerDatabaseIsMigratedOnceAndRebuilt(t *testing.T) {
	t.Parallel()
	onEachServer(t, func(t *testing.T, kind string) {
		d := newDatabase(t, kind, "")
		p := d.project(defaultStack(t).aboutPHP())
		p.env["PROBE_SELECTIVE_WORKERS"] = "1"
		oracle := p.plain()
		p.wantTrace("migrated")
		d.guard()

		p.agree(oracle, "--all")
		p.wantTrace("migrated")
		p.agree(oracle, "--all")
		p.wantTrace("spared")
		p.wantRecorded("migrated")
		p.wantRecorded("spared")

		for name, harm := range map[string]string{
			"Row":     `DB::connection('second')->table('tags')->update(['name' => 'leaked']);`,
			"Count":   `DB::statement(DB::getDriverName() === 'pgsql' ? "select setval('notes_id_seq', 50, false)" : 'alter table notes auto_increment = 50');`,
			"Setting": `DB::commit(); DB::statement('alter database '.DB::getDatabaseName().(DB::getDriverName() === 'pgsql' ? " set timezone = 'Asia/Tokyo'" : ' collate latin1_bin'));`,
			"Grant":   `DB::commit(); DB::getDriverName() === 'pgsql' && DB::statement('alter default privileges grant select on tables to public');`,
			"Schema":  `DB::commit(); DB::statement('create table stray (id int)'); DB::statement('alter table notes drop column body');`,
		} {
			p.probe("passed", "run_affected", p.databaseTest(name, "use RefreshDatabase;", harm+`$this->assertTrue(true);`))
			p.wantFresh("spared")
			must(t, os.Remove(p.path("tests/"+name+"Test.php")))
		}
		p.probe("failed", "run_affected", p.databaseTest("Killed", "use RefreshDatabase;", `DB::table('notes')->insert(['body' => 'x']); DB::commit(); posix_kill(getmypid(), SIGKILL);`))
		p.wantFresh("spared")
		must(t, os.Remove(p.path("tests/KilledTest.php")))

		const transactions = `use Illuminate\Foundation\Testing\DatabaseTransactions;`
		leaky := p.databaseTest("Leaky", transactions, `$this->assertSame(0, DB::table('notes')->count());
			DB::table('notes')->insert(['body' => 'x']); DB::unprepared(DB::getDriverName() === 'pgsql' ? 'commit' : 'truncate tags');`)
		p.probe("passed", "run_affected", leaky)
		p.probe("passed", "run_affected", leaky)
		must(t, os.Remove(p.path("tests/LeakyTest.php")))

		// This one finds nothing to migrate, before the edit and after it.
		kept := p.databaseTest("Kept", transactions, `$this->assertSame("it's", DB::table('tags')->value('name'));`)
		p.probe("passed", "run_affected")
		p.wantDue()
		p.write(tagsMigration, strings.Replace(p.read(tagsMigration), `"it's"`, `'other'`, 1))
		p.wantDue("Fresh", "Kept")
		p.probe("failed", "run_affected", kept).wantFailure("KeptTest")
		p.probe("failed", "run_affected", freshTest).wantFailure("FreshTest")

		if kind == dbserver.Postgres {
			p.write(tagsMigration, strings.Replace(p.read(tagsMigration), `->delete();`, `->delete();
				DB::unprepared("alter table notes enable row level security, force row level security; create policy own on notes using (body = current_setting('app.tenant', true))");`, 1))
			hidden := p.databaseTest("Hidden", "use RefreshDatabase;", `DB::statement("set app.tenant = 'x'");
				$this->assertSame(0, DB::table('notes')->count()); DB::table('notes')->insert(['body' => 'x']); DB::commit();`)
			p.probe("passed", "run_affected", hidden)
			p.probe("passed", "run_affected", hidden)
		}
	})
}

func TestServerTraitsAgreeWithThePlainRunThroughAURL(t *testing.T) {
	t.Parallel()
	onEachServer(t, func(t *testing.T, kind string) {
		d := newDatabase(t, kind, "_"+strings.Repeat("long", 13))
		p := d.project(defaultStack(t).aboutPHP(), "server-traits")
		p.write(".env", regexp.MustCompile(`DB_DATABASE=.*`).ReplaceAllString(p.read(".env"), `DB_URL="`+d.server.URL(d.name)+`"`))
		// A process that a test without a database trait starts.
		child := p.databaseTest("Child", "", `DB::connection()->getPdo();
			exec(PHP_BINARY.' artisan migrate:fresh --force', $output, $code);
			$this->assertSame([0, 1], [$code, DB::table('tags')->count()]);`)
		oracle := p.plain("--filter=Migrations|Truncation")
		d.guard()

		p.env["PROBE_SELECTIVE_WORKERS"] = "1"
		p.probe("passed", "run_affected", p.databaseTest("Isolated", "#[PHPUnit\\Framework\\Attributes\\RunInSeparateProcess]", `$this->assertTrue(DB::table('notes')->insert(['body' => 'isolated']));`))
		p.probe("passed", "run_affected", child)
		p.agree(oracle, "--all", "--filter=Migrations|Truncation").want("status", "=", "passed")
		p.wantFresh("spared")
		p.probe("passed", "run_affected", "--tests=tests/MigrationsTest.php", "--profile").want("value.profile.prepared.database.used", "=", "2")
	})
}

func TestServerSlotsHaveTheirOwnDatabaseAndPruneDropsOnlyThose(t *testing.T) {
	t.Parallel()
	onEachServer(t, func(t *testing.T, kind string) {
		d := newDatabase(t, kind, "")
		d.guard()
		foreign := d.name + "_test_1234567001"
		must(t, d.server.Create(t.Context(), foreign))
		p, gone := d.project(defaultStack(t).aboutPHP()), d.project(defaultStack(t).aboutPHP())
		meet := `DB::table('notes')->insert(['body' => 'x']); Tests\Gate::pass(DB::connection('second')->getDatabaseName()); $this->assertSame(1, DB::table('notes')->count());`
		tests := p.databaseTest("One", "use RefreshDatabase;", meet) + strings.Replace(p.databaseTest("Two", "use RefreshDatabase;", meet), "--tests=", ",", 1)
		g := p.closeGate()
		run := p.start("run_affected", tests)
		slots := g.meet(run, 2)
		run.result("passed")
		ours := d.others()
		gone.probe("passed", "run_affected", freshTest, "--no-daemon")
		theirs := slices.DeleteFunc(d.others(), func(name string) bool { return slices.Contains(ours, name) })
		slices.Sort(slots)
		if slots[0] == slots[1] || !slices.Contains(ours, slots[0]) || len(theirs) == 0 {
			t.Fatalf("the slots used %q of %q, and another checkout made %q", slots, ours, theirs)
		}

		p.probe("passed", "prune")
		if left := d.others(); difference(append(slices.Clone(slots), theirs...), slices.DeleteFunc(left, func(name string) bool {
			return !slices.Contains(slots, name) && !slices.Contains(theirs, name)
		})) != "" {
			t.Fatalf("prune dropped a database that is needed, and left %q", d.others())
		}
		must(t, os.Rename(gone.root, gone.root+".away"))
		p.probe("passed", "prune", "--dry-run").wantList("value.dropped", theirs...)
		p.probe("passed", "prune").wantList("value.dropped", theirs...)
		must(t, os.Rename(gone.root+".away", gone.root))
		p.probe("passed", "prune", "--all").wantList("value.kept")
		if left := d.others(); !slices.Equal(left, []string{foreign}) {
			t.Fatalf("prune --all left %q, want only %s", left, foreign)
		}
	})
}

func TestParallelTestingHooksFire(t *testing.T) {
	t.Parallel()
	d := newDatabase(t, dbserver.Postgres, "")
	d.guard()
	p := d.project(defaultStack(t).aboutPHP(), "server-hooks")
	p.env["PROBE_SELECTIVE_WORKERS"] = "1"
	const only = "--tests=tests/TransactionsTest.php"
	wantHooks := func(hooks ...string) {
		t.Helper()
		p.probe("passed", "run_affected", only)
		got := p.takeTrace()
		if diff := difference(hooks, got); diff != "" || got[0] != "setUpProcess" || got[len(got)-1] != "tearDownProcess" {
			t.Fatalf("the hooks fired as %q\n%s", got, diff)
		}
	}
	always := []string{"setUpProcess", "setUpTestCase", "tearDownTestCase", "tearDownProcess"}
	wantHooks(append(always, "setUpTestDatabase")...)
	wantHooks(always...)

	p.env["DIE"] = "1"
	p.probe("failed", "run_affected", only)
	p.takeTrace()
	delete(p.env, "DIE")
	wantHooks(append(always, "setUpTestDatabase")...)

	p.write("database/seeders/NoteSeeder.php", "<?php")
	wantHooks(append(always, "setUpTestDatabase")...)

	// This run finds the hook's rows, and does not enter the hook. The other test would wipe them.
	if err := os.Remove(p.path("tests/FreshTest.php")); err != nil {
		t.Fatal(err)
	}
	p.probe("passed", "run_affected")
	p.write("app/HookProvider.php", strings.Replace(p.read("app/HookProvider.php"), "from the hook", "edited", 1))
	p.probe("failed", "run_affected")
}

func TestServerSchemaDumpIsAnInputAndRecordsMoveBetweenCheckouts(t *testing.T) {
	t.Parallel()
	onEachServer(t, func(t *testing.T, kind string) {
		d := newDatabase(t, kind, "")
		const dump = "database/schema/main-schema.sql"
		checkout := func() *project {
			p := d.project(defaultStack(t).aboutPHP())
			p.write(dump, "create table migrations (id serial, migration varchar(255), batch int);\n")
			p.write("app/Unused.php", "<?php namespace App; class Unused {}")
			return p
		}
		p, other := checkout(), checkout()
		other.env["SCRATCH"], other.env["GORACE"] = p.env["SCRATCH"], p.env["GORACE"]
		p.wantRecorded("migrated")
		p.wantRecorded("spared")
		other.write("tests/FreshTest.php", p.read("tests/FreshTest.php"))
		must(t, os.CopyFS(other.path(".probe/cache"), os.DirFS(p.path(".probe/cache"))))
		other.write("app/Unused.php", "<?php namespace App; class Unused { const EDITED = true; }")
		other.wantDue()

		p.write(dump, p.read(dump)+"create table stray (id int);\n")
		p.probe("failed", "run_affected").wantFailure("FreshTest")
	})
}

func TestServersOnOlderLaravel(t *testing.T) {
	leaveOutIfShort(t)
	t.Parallel()
	for suite, kind := range map[string]string{"trixie": dbserver.MariaDB, "bookworm": dbserver.Postgres} {
		t.Run(suite, func(t *testing.T) {
			t.Parallel()
			d := newDatabase(t, kind, "")
			d.guard()
			p := d.project(debianStack(t, suite).aboutPHP())
			p.wantFresh("migrated")
			p.wantFresh("spared")
			p.probe("passed", "run_affected", p.databaseTest("Isolated", "/** @runInSeparateProcess */", `$this->assertTrue(DB::table('notes')->insert(['body' => 'isolated']));`))
		})
	}
}

// Laravel's own configuration names a collation, which MySQL then shows on each column of text.
func TestServerRestoresATableWithItsDefinition(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{dbserver.MariaDB, dbserver.MySQL} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			p := newDatabase(t, kind, "").project(defaultStack(t).aboutPHP())
			p.env["PROBE_SELECTIVE_WORKERS"] = "1"
			p.write("config/database.php", strings.Replace(p.read("config/database.php"), `'utf8'`, `'utf8mb4', 'collation' => 'utf8mb4_unicode_ci'`, 1))
			p.write(tagsMigration, strings.Replace(p.read(tagsMigration), `->delete();`, `->delete();
				Schema::create('columns', function (Blueprint $table) {
					$table->string('inherited')->default("it's COLLATE utf8mb4_unicode_ci")->comment('a COLLATE utf8mb4_unicode_ci');
					$table->string('named')->collation('utf8mb4_unicode_ci')->nullable();
					$table->string('exact')->collation('utf8mb4_bin')->nullable();
					$table->string('western')->charset('latin1')->nullable();
					$table->enum('choice', ['a) COLLATE utf8mb4_unicode_ci', 'b'])->nullable();
					$table->string('loud')->storedAs('upper(inherited)');
					$table->text('long')->nullable();
					$table->json('data');
					$table->binary('bytes');
				});
				DB::unprepared("create table older (id serial, body text) charset latin1; alter table older default charset utf8mb4; insert into older (body) values ('x')");
				DB::table('columns')->insert(['data' => '{"b": [1, 2.5], "a": "é"}', 'bytes' => "\xff\0"]);`, 1))
			leak := p.databaseTest("Leak", "use RefreshDatabase;", `Tests\Trace::add(json_encode(DB::select('show create table columns')));
				$this->assertSame([1, 1], [DB::table('columns')->delete(), DB::table('older')->delete()]); DB::commit();`)
			p.wantFresh("migrated")
			p.probe("passed", "run_affected", leak)
			migrated := p.takeTrace()
			p.wantFresh("spared")
			p.probe("passed", "run_affected", leak)
			p.wantTrace(migrated...)
		})
	}
}

func TestServerImageGivesWayToChanceInARow(t *testing.T) {
	t.Parallel()
	p := newDatabase(t, dbserver.MariaDB, "").project(defaultStack(t).aboutPHP())
	p.write(tagsMigration, strings.Replace(p.read(tagsMigration), `->delete();`, `->delete(); DB::update('update notes set body = uuid()');`, 1))
	p.wantFresh("migrated")
	p.wantFresh("migrated")
}

func TestServerSlotMigratesOnceInACallThatCanHaveNoImage(t *testing.T) {
	t.Parallel()
	onEachServer(t, func(t *testing.T, kind string) {
		p := newDatabase(t, kind, "").project(defaultStack(t).aboutPHP())
		p.env["PROBE_SELECTIVE_WORKERS"] = "1"
		p.write(tagsMigration, strings.Replace(p.read(tagsMigration), `->delete();`, `->delete(); exec('true');`, 1))
		p.write("tests/AgainTest.php", strings.Replace(p.read("tests/FreshTest.php"), "FreshTest", "AgainTest", 1))
		p.probe("passed", "run_affected")
		p.wantTrace("migrated", "spared")
		p.wantFresh("migrated")
	})
}

func TestServerMigrationsNeverWriteToAnotherConfiguredDatabase(t *testing.T) {
	t.Parallel()
	onEachServer(t, func(t *testing.T, kind string) {
		d, audit, legacy := newDatabase(t, kind, ""), newDatabase(t, kind, ""), newDatabase(t, kind, "")
		d.guard()
		audit.guard()
		legacy.guard()
		p := d.project(defaultStack(t).aboutPHP())
		p.env["PROBE_SELECTIVE_WORKERS"] = "1"
		p.write("config/database.php", strings.Replace(p.read("config/database.php"), `'second' =>`,
			`'audit' => ['database' => '`+audit.name+`'] + $connection, 'legacy' => ['database' => '`+legacy.name+`'] + $connection, 'second' =>`, 1))
		before := p.read(tagsMigration)
		p.write(tagsMigration, strings.Replace(before, `->delete();`, `->delete();
			Schema::connection('audit')->dropIfExists('notes');
			Schema::connection('audit')->create('notes', fn ($table) => $table->string('body'));
			DB::connection('audit')->table('notes')->insert(['body' => 'from '.DB::connection('legacy')->table('notes')->value('body')]);`, 1))
		reads := func(want string) string {
			return `$this->assertSame(['` + want + `'], DB::connection('audit')->table('notes')->pluck('body')->all());
				$this->assertSame('precious', DB::connection('legacy')->table('notes')->value('body'));`
		}

		p.probe("passed", "run_affected", p.databaseTest("Traitless", "", `DB::table('tags')->count();`+reads("from precious")))
		p.probe("passed", "run_affected", p.databaseTest("Kept", `use Illuminate\Foundation\Testing\DatabaseTransactions;`, reads("from precious")))
		p.probe("failed", "run_affected", p.databaseTest("Killed", "", `DB::connection('audit')->table('notes')->delete(); posix_kill(getmypid(), SIGKILL);`))
		p.probe("passed", "run_affected", p.databaseTest("Traitless", "", reads("from precious")))
		p.probe("passed", "prune", "--all")
		if left := audit.others(); len(left) > 0 {
			t.Errorf("prune --all left %q", left)
		}

		// No statement shows here.
		p.write(tagsMigration, strings.Replace(before, `->delete();`, `->delete();
			DB::connection('audit')->getPdo()->exec("drop table if exists notes; create table notes (body text); insert into notes values ('raw')");`, 1))
		p.probe("passed", "run_affected", p.databaseTest("Traitless", "", `DB::table('tags')->count();`+reads("raw")))

		// Once no migration writes there, tests read the configured one again.
		p.write(tagsMigration, before)
		p.probe("passed", "run_affected", p.databaseTest("Traitless", "", reads("precious")))
	})
}

func TestServerMigrationsThatNoTestAskedForAreConfined(t *testing.T) {
	t.Parallel()
	d := newDatabase(t, dbserver.Postgres, "")
	d.guard()
	p := d.project(defaultStack(t).aboutPHP())
	p.env["PROBE_SELECTIVE_WORKERS"] = "1"
	p.write("storage/invoice.txt", "precious")
	p.write("config/cache.php", `<?php return ['default' => 'array', 'stores' => ['array' => ['driver' => 'array'], 'redis' => ['driver' => 'redis']]];`)
	p.write("app/Tidy.php", `<?php namespace App; class Tidy { static function up() { exec('rm storage/invoice.txt'); } }`)
	before := p.read(tagsMigration)
	migrate := func(code string) {
		p.write(tagsMigration, strings.Replace(before, `->delete();`, `->delete(); `+code, 1))
	}
	const (
		finds        = `$this->assertSame(1, DB::table('tags')->count()); $this->assertSame('precious', file_get_contents('storage/invoice.txt')); $this->assertSame("1\n", shell_exec('echo 1'));`
		transactions = `use Illuminate\Foundation\Testing\DatabaseTransactions;`
	)
	traitless, kept := p.databaseTest("Traitless", "", finds), p.databaseTest("Kept", transactions, finds)

	for _, test := range []string{traitless, kept} {
		migrate(`exec('echo 1') === '1' or throw new Exception('a harmless program did not run'); unlink('storage/invoice.txt'); cache()->store('redis')->forget('menu'); // ` + test + "\n")
		p.probe("passed", "run_affected", test)
		migrate(`exec('rm storage/invoice.txt');`)
		p.probe("failed", "run_affected", test).wantFailure("refused to start rm")
		p.probe("failed", "run_affected", test).wantFailure("refused to start rm")
	}
	// This class is loaded before the migration begins, so its call has no tap.
	migrate(`exec('echo 1'); @App\Tidy::up();`)
	p.probe("passed", "run_affected", p.databaseTest("Traitless", `static function setUpBeforeClass(): void { class_exists(App\Tidy::class); }`, finds))

	// A trait that migrates does so in a plain run too.
	migrate(`exec('rm storage/invoice.txt');`)
	p.probe("passed", "run_affected", p.databaseTest("Asking", "use RefreshDatabase;", `$this->assertFileDoesNotExist('storage/invoice.txt');`))
}

func TestServerCommitReachesNoLaterTestFile(t *testing.T) {
	t.Parallel()
	onEachServer(t, func(t *testing.T, kind string) {
		d := newDatabase(t, kind, "")
		d.guard()
		p := d.project(defaultStack(t).aboutPHP())
		p.env["PROBE_SELECTIVE_WORKERS"] = "1"
		const (
			transactions = `use Illuminate\Foundation\Testing\DatabaseTransactions;`
			finds        = `$this->assertSame([0, 1], [DB::table('notes')->count(), DB::table('tags')->count()]);`
			inserts      = `table('notes')->insert(['body' => 'x']);`
			traces       = `Tests\Trace::add(class_exists(Illuminate\Database\Events\MigrationStarted::class, false) ? 'migrated' : 'spared');`
		)
		p.write("insert.php", `<?php require 'vendor/autoload.php'; (require 'bootstrap/app.php')->make(Illuminate\Contracts\Console\Kernel::class)->bootstrap();
			Illuminate\Support\Facades\DB::`+inserts+` echo 'inserted';`)
		p.write("app/Child.php", `<?php namespace App; class Child { static function run() { return exec(PHP_BINARY.' insert.php'); } }`)
		const child = `$this->assertSame('inserted', App\Child::run());`

		// No test has connected yet, and this one never does.
		p.probe("passed", "run_affected", p.databaseTest("AChild", "", child))

		// Each file looks for what the one before it, or the last call, has committed.
		for name, test := range map[string][2]string{
			"Traitless":  {"", finds + `DB::` + inserts},
			"Begins":     {"", `DB::beginTransaction();` + finds + `DB::` + inserts + `DB::commit();`},
			"Second":     {transactions, finds + `DB::connection('second')->` + inserts},
			"Again":      {transactions, finds + `DB::` + inserts + `DB::commit(); DB::beginTransaction();`},
			"Mocks":      {"", `$notes = DB::table('notes'); DB::shouldReceive('raw'); $this->assertSame(0, $notes->count()); $notes->insert(['body' => 'x']);`},
			"Subprocess": {transactions, finds + child},
			"Ordered":    {`function test_first() { ` + finds + `DB::` + inserts + ` }`, `$this->assertSame(1, DB::table('notes')->count());`},
		} {
			p.databaseTest(name, test[0], test[1]+traces)
		}
		must(t, os.Remove(p.path("tests/FreshTest.php")))
		for _, flags := range [][]string{{"--all"}, {}} {
			p.probe("passed", append([]string{"run_affected"}, flags...)...)
			// A file that had to run again would have traced twice.
			p.wantTrace(slices.Repeat([]string{"spared"}, 7)...)
		}

		p.probe("passed", "run_affected", p.databaseTest("Refreshes", "use RefreshDatabase;", finds+`DB::connection('second')->`+inserts))
		p.probe("passed", "run_affected", "--tests=tests/SecondTest.php")
		p.probe("passed", "prune", "--all")
		if left := d.others(); len(left) > 0 {
			t.Errorf("prune --all left %q", left)
		}
		// The same where the call records, so that taps see the program start.
		must(t, os.Remove(p.path("tests/RefreshesTest.php")))
		p.databaseTest("AChild", "", child+child)
		p.probe("passed", "run_affected")
	})
}

func TestServerTestThatFindsRowsDependsOnTheCodeThatMadeThem(t *testing.T) {
	t.Parallel()
	onEachServer(t, func(t *testing.T, kind string) {
		p := newDatabase(t, kind, "").project(defaultStack(t).aboutPHP())
		p.env["PROBE_SELECTIVE_WORKERS"] = "1"
		must(t, os.Remove(p.path("tests/FreshTest.php")))
		names := func(first, unused string) {
			p.write("app/Names.php", `<?php namespace App; class Names { static function first() { return '`+first+`'; } static function unused() { return '`+unused+`'; } }`)
		}
		names("red", "a")
		p.write(tagsMigration, strings.Replace(p.read(tagsMigration), `"it's"`, `App\Names::first()`, 1))
		for _, name := range []string{"One", "Two"} {
			p.databaseTest(name, `use Illuminate\Foundation\Testing\DatabaseTransactions;`, `$this->assertSame('red', DB::table('tags')->value('name'));`)
		}
		p.probe("passed", "run_affected")
		names("red", "b")
		p.wantDue()
		names("blue", "a")
		p.probe("failed", "run_affected").want("value.failed", "=", "2")

		// The same where a run that does not record has filled the database.
		names("red", "a")
		p.probe("passed", "run_affected", "--all")
		p.probe("passed", "run_affected")
		names("blue", "a")
		p.wantDue("One", "Two")
	})
}

func TestServerProviderThatQueriesAsItBootsFindsItsTable(t *testing.T) {
	t.Parallel()
	onEachServer(t, func(t *testing.T, kind string) {
		d := newDatabase(t, kind, "")
		d.guard()
		p := d.project(defaultStack(t).aboutPHP())
		p.write("bootstrap/providers.php", `<?php return [App\Settings::class];`)
		p.write("app/Settings.php", `<?php namespace App; class Settings extends \Illuminate\Support\ServiceProvider { function boot() { \DB::table('notes')->count(); } }`)
		p.probe("passed", "run_affected")
		p.probe("passed", "run_affected", "--all")
	})
}

func TestServerDatabaseThatOnlyTestsWriteToIsCopied(t *testing.T) {
	t.Parallel()
	onEachServer(t, func(t *testing.T, driver string) {
		d, legacy := newDatabase(t, driver, ""), newDatabase(t, driver, "")
		d.guard()
		legacy.guard()
		p := d.project(defaultStack(t).aboutPHP())
		p.env["PROBE_SELECTIVE_WORKERS"] = "1"
		p.write("config/database.php", strings.Replace(p.read("config/database.php"), `'second' =>`,
			`'legacy' => ['database' => '`+legacy.name+`'] + $connection, 'memory' => ['driver' => 'sqlite', 'database' => ':memory:'], 'second' =>`, 1))
		if driver != dbserver.Postgres {
			legacy.sql("create view z as select * from notes; create view a as select * from z; create trigger t before insert on notes for each row set new.id = 8")
			t.Cleanup(func() { _, _ = legacy.server.SQL(context.Background(), legacy.name, "drop view a, z") })
		}
		if driver == dbserver.Postgres {
			legacy.sql("alter database " + legacy.name + " set search_path = 'a b', public; alter database " + legacy.name + " set shop.tenant = 'north'")
		}
		const writes = `$notes = fn () => DB::connection('legacy')->table('notes');
			DB::connection('legacy')->getDriverName() === 'pgsql' && $this->assertSame('north', DB::connection('legacy')->selectOne("select current_setting('shop.tenant') as it")->it);
			$this->assertSame(['precious'], $notes()->pluck('body')->all());
			$notes()->delete(); $notes()->insert(['body' => 'new']);
			DB::connection('legacy')->getDriverName() === 'pgsql' || $this->assertEquals([8], DB::connection('legacy')->table('a')->pluck('id')->all());`
		writer := p.databaseTest("Writer", "", writes+`$this->assertSame(1, DB::table('tags')->count());`)

		// Each call starts from the configured rows.
		p.probe("passed", "run_affected", writer)
		p.probe("passed", "run_affected", writer)
		if driver == dbserver.Postgres {
			legacy.sql("alter database " + legacy.name + " owner to current_user")
			p.probe("passed", "run_affected", writer)
		}
		p.probe("passed", "prune", "--all")
		if left := legacy.others(); len(left) > 0 {
			t.Errorf("prune --all left %q", left)
		}

		p.write("config/database.php", strings.Replace(p.read("config/database.php"), `'default' => 'main'`, `'default' => 'memory'`, 1))
		must(t, os.RemoveAll(p.path(".probe")))
		p.probe("passed", "run_affected", p.databaseTest("Writer", "use RefreshDatabase;", writes))
	})
}
