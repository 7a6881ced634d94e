package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"probe/internal/testkit/dbserver"
)

const (
	gateSnippet = `Tests\Gate::pass(); return "through";`
	gateTest    = `<?php class GateTest extends PHPUnit\Framework\TestCase { function test_it() { Tests\Gate::pass(); $this->assertTrue(true); } }`
)

// ask sends a bare request, and returns the answer.
func ask(socket, request string) (string, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket, Net: "unix"})
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close() }()
	// The daemon may answer before it has read all of a request that is too large.
	_, _ = io.WriteString(conn, request)
	answer, err := io.ReadAll(conn)
	if len(answer) > 0 {
		err = nil
	}
	return string(answer), err
}

func TestSnippetComesFromStdin(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit")
	for _, args := range [][]string{{"probe"}, {"probe", "-"}, {"probe", "--file=/dev/stdin"}} {
		cmd := p.command(p.coord, args...)
		cmd.Stdin = strings.NewReader("\uFEFF<?php\r\n// a comment\r\nreturn __LINE__; ?>\r\n")
		p.launch(cmd).result("passed").want("value", "=", "3")
	}
	cmd := p.command(p.coord, "probe")
	cmd.Stdin = strings.NewReader("return '\xff';")
	p.launch(cmd).result("error").wantFailure("not UTF-8")

	// The write fills the pipe, so it ends only once the command is reading.
	input, typing, err := os.Pipe()
	must(t, err)
	defer func() { _ = errors.Join(input.Close(), typing.Close()) }()
	cmd = p.command(p.coord, "probe")
	cmd.Stdin = input
	waiting := p.launch(cmd)
	_, err = typing.Write(make([]byte, 1<<19))
	must(t, errors.Join(err, cmd.Process.Signal(syscall.SIGTERM)))
	waiting.result("error").want("failures.0.id", "=", "cancelled")
}

func TestSnippetsWaitForNoSuiteAndForAWorker(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "gate")
	p.write("tests/GateTest.php", gateTest)
	p.env["PROBE_WORKERS"], p.env["PROBE_TIMEOUT_MS"] = "2", "0"
	// The gate is a socket.
	p.env["PROBE_HARMLESS"] = "false"
	g := p.closeGate()
	suite := p.start("run_affected", "--all", "--runners=1")
	test := g.next(suite)

	first := p.start(gateSnippet)
	held := g.next(first)
	p.probe("passed", "return 1;")

	// A cancelled snippet frees its worker, and one whose runner dies is not run again.
	must(t, first.cmd.Process.Signal(os.Interrupt))
	first.result("error").want("failures.0.id", "=", "cancelled")
	p.eventually("the cancelled snippet has ended", func() bool { return syscall.Kill(held.PID, 0) != nil })
	p.env["PROBE_WORKERS"] = "1"
	second := p.start(gateSnippet)
	g.next(second)
	status := p.probe("passed", "status")
	status.want("value.runners.1.jobs.0.kind", "=", "snippet")
	must(t, syscall.Kill(status.number("value.runners.1.pid"), syscall.SIGKILL))
	second.result("error").want("failures.0.id", "=", "runner_lost")
	p.probe("passed", "return 1;")

	test.release()
	suite.result("passed")
}

func TestSnippetsFromManyClientsGetTheirOwnAnswers(t *testing.T) {
	t.Parallel()
	p := newProject(t, "laravel")
	p.env["PROBE_WORKERS"], p.env["PROBE_RECYCLE_AFTER"] = "2", "25"
	p.probe("passed", "return 1;")
	socket := p.probe("passed", "status").text("value.socket")
	var clients sync.WaitGroup
	for client := range 8 {
		clients.Go(func() {
			for n := client * 100; n < client*100+10; n++ {
				answer, err := ask(socket, fmt.Sprintf(`{"tool":"probe","timeout_ms":60000,"code":"DB::table('notes')->insert(['body' => %d]); return DB::table('notes')->pluck('body');"}`, n))
				if want := fmt.Sprintf(`"failures":[],"value":["%d"]}`, n); err != nil || !strings.Contains(answer, want) {
					t.Errorf("got %q and %v, want %s", answer, err, want)
				}
			}
		})
	}
	clients.Wait()
}

func TestSocketServesNcAndRefusesAnOversizedRequest(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit")
	p.probe("passed", "return 1;")
	socket := p.probe("passed", "status").text("value.socket")
	if info, err := os.Stat(socket); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the socket is %v (%v), want it to be the owner's alone", info, err)
	}
	answer, err := ask(socket, `{"tool":"probe","code":"`+strings.Repeat("x", 17<<20)+`"}`)
	if err != nil || !strings.Contains(answer, "at most 16 MiB") {
		t.Fatalf("got %q and %v, want a refusal", answer, err)
	}
	nc := p.command("nc", "-U", socket)
	nc.Stdin = strings.NewReader(`{"tool":"probe","code":"return 6 * 7;","timeout_ms":5000}` + "\n")
	p.launch(nc).result("passed").want("value", "=", "42")
}

func TestSnippetsOnAServerKeepNothing(t *testing.T) {
	t.Parallel()
	onEachServer(t, func(t *testing.T, kind string) {
		d := newDatabase(t, kind, "")
		d.guard()
		p := d.project(defaultStack(t).aboutPHP())
		const write = `DB::table("notes")->insert(["body" => "x"]); DB::commit(); return DB::table("notes")->orderBy("body")->pluck("body");`
		session := "select connection_id() as id"
		if kind == dbserver.Postgres {
			session = "select pg_backend_pid() as id"
		}
		for database, want := range map[string]string{"sqlite_memory": `["x"]`, "test": `["x"]`, "host": `["precious","x"]`} {
			p.env["PROBE_DATABASE"], p.env["PROBE_TIMEOUT_MS"] = database, "60000"
			p.probe("passed", write).want("value", "=", want)
			p.probe("passed", write).want("value", "=", want)
			if database != "sqlite_memory" {
				own := fmt.Sprintf(`return DB::selectOne("%s")->id;`, session)
				p.probe("passed", own).want("value", "!=", p.probe("passed", own).text("value"))
			}
		}
		p.env["PROBE_DATABASE"] = "host"
		p.start(`DB::connection("second")->table("notes")->truncate(); Schema::drop("migrations"); exit;`).result("failed")
		p.probe("failed", `DB::table("notes")->delete(); DB::getPdo()->commit();`).wantFailure("could not be rolled back")
		p.probe("passed", `$c = DB::getConfig(); $at = $c["driver"] === "pgsql" ? "pgsql:host=$c[host]" : "mysql:unix_socket=$c[unix_socket]";
			$pdo = new PDO("$at;dbname=$c[database]", $c["username"], $c["password"]);
			$pdo->beginTransaction(); $pdo->exec("insert into notes (body) values ('own')"); $pdo->commit(); return $pdo->exec("delete from notes");`).want("value", "=", "2")
		if kind == dbserver.Postgres {
			p.probe("failed", `DB::select("select setval('any', 1)");`).wantFailure("could not be rolled back")
		} else {
			p.probe("failed", `DB::statement("call tidy()");`).wantFailure("could not be rolled back")
			d.sql("alter table migrations engine = MyISAM")
			p.probe("failed", `DB::table("migrations")->count(); DB::table("migrations")->delete();`).wantFailure("write to migrations")
			p.probe("failed", `DB::unprepared("# it's a dump\ntruncate notes");`).wantFailure("could not be rolled back")
			// As after a deadlock, Laravel does not know that the transaction has ended.
			p.probe("passed", `DB::getPdo()->exec("rollback"); DB::table("notes")->delete();`)
			p.probe("passed", write).want("value", "=", `["precious","x"]`)
		}
		p.probe("passed", "--database=test", `return DB::connection("second")->getDatabaseName();`).want("value", "~", "^"+d.name+`_test_\d+$`)
	})
}

func TestSnippetsRepeatNoBootQueryThatWrites(t *testing.T) {
	t.Parallel()
	onEachServer(t, func(t *testing.T, kind string) {
		d := newDatabase(t, kind, "")
		d.sql("create table words (word text)")
		d.sql("insert into words values ('first')")
		// No rollback takes a number back, and the query does not show that it draws one.
		if kind == dbserver.Postgres {
			d.sql("create sequence tickets")
			d.sql("create function ticket() returns bigint language sql as $$ select nextval('tickets') $$")
			d.sql("grant all on words, tickets to app")
		} else {
			d.sql("create table tickets (id serial)")
			d.sql("delimiter //\ncreate function ticket() returns bigint begin insert into tickets values (); return last_insert_id(); end//")
		}
		p := d.project(defaultStack(t).aboutPHP())
		p.write("bootstrap/providers.php", `<?php return [App\Settings::class];`)
		p.write("app/Settings.php", `<?php namespace App; class Settings extends \Illuminate\Support\ServiceProvider { function boot() {
			config(['read' => \DB::selectOne(getenv('QUERY'))->answer]);
			rescue(fn () => \DB::select('select * from absent'), null, false); } }`)
		p.env["PROBE_DATABASE"], p.env["PROBE_TIMEOUT_MS"], p.env["PROBE_WORKERS"] = "host", "60000", "1"

		// A query that only reads costs no boot, and the snippet can still write, and is rolled back.
		p.env["QUERY"] = "select word as answer from words"
		const write = `DB::table("words")->insert(["word" => "x"]); return [config("read"), DB::table("words")->count()];`
		p.probe("passed", write)
		for range 2 {
			again := p.probe("passed", write)
			again.want("value", "=", `["first",2]`)
			again.wantAbsent("recycled")
		}

		// Each snippet then has a boot, and nothing else draws a number.
		p.env["QUERY"] = "select ticket() as answer"
		for _, isolate := range []string{"true", "false"} {
			p.env["PROBE_ISOLATE"] = isolate
			first := p.probe("passed", `return config("read");`).number("value")
			p.probe("passed", `return config("read");`).want("value", "=", fmt.Sprint(first+1))
		}
	})
}

func TestAutoProbeAsksTheEndpointAndFallsBack(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit")
	p.write("app/Tax.php", `<?php namespace App; class Tax {}`)
	p.write("tests/TaxTest.php", `<?php class TaxTest extends PHPUnit\Framework\TestCase { function test_it() { $this->assertIsObject(new App\Tax); } }`)
	p.write("tests/OtherTest.php", `<?php class OtherTest extends PHPUnit\Framework\TestCase { function test_it() { $this->assertTrue(true); } }`)
	answers := map[string]string{
		"/good":     `{"tests":["../../etc/passwd","app/Tax.php","./tests/OtherTest.php","tests/OtherTest.php","tests/TaxTest.php"]}`,
		"/invented": `{"tests":["tests/InventedTest.php"]}`,
		"/prose":    "Sure! Run the tax test.",
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var question struct{ Paths, Impacted []string }
		if json.NewDecoder(r.Body).Decode(&question) != nil || !slices.Equal(question.Impacted, []string{"tests/TaxTest.php"}) || r.Header.Get("Authorization") != "Bearer secret" {
			t.Errorf("the endpoint was asked %+v with %v", question, r.Header)
		}
		switch answer, known := answers[r.URL.Path]; {
		case known:
			_, _ = io.WriteString(w, answer)
		case r.URL.Path == "/silent":
			<-r.Context().Done()
		default:
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	defer server.Close()

	p.env["PROBE_LLM_KEY"], p.env["PROBE_LLM_ENDPOINT"] = "secret", server.URL+"/good"
	auto := func() *result { return p.probe("passed", "auto_probe", "--paths=app/Tax.php", "--limit=1") }
	auto().want("value.selector", "=", "heuristic")
	p.probe("passed", "return getenv('PROBE_LLM_KEY');").want("value", "=", "false")
	p.env["PROBE_LLM"] = "true"
	chosen := auto()
	chosen.want("value.selector", "=", "llm")
	chosen.wantList("value.selected", "tests/OtherTest.php")

	p.env["PROBE_LLM_TIMEOUT_MS"] = "1000"
	for _, endpoint := range []string{server.URL + "/invented", server.URL + "/prose", server.URL + "/broken", server.URL + "/silent", "not a url", ""} {
		p.env["PROBE_LLM_ENDPOINT"] = endpoint
		fallback := auto()
		fallback.want("value.selector", "=", "heuristic")
		fallback.want("value.notice", "~", "The heuristic chose, because")
		fallback.wantList("value.selected", "tests/TaxTest.php")
	}
}

func TestSnippetGoesToTheReplacementOfARunnerThatDiedBeforeIt(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit")
	p.env["PROBE_WORKERS"] = "1"
	p.probe("passed", "return 1;")
	must(t, syscall.Kill(p.probe("passed", "status").number("value.runners.0.pid"), syscall.SIGKILL))
	p.probe("passed", "return 2;").want("value", "=", "2")
}
