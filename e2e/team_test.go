package e2e

import (
	"maps"
	"net"
	"os"
	"strings"
	"testing"
)

// A teamStore is one that `serve` hosts, outside any project.
type teamStore struct {
	host            *project
	address, secret string
	// env is all that a reader needs.
	env    map[string]string
	server *call
}

func newTeamStore(t *testing.T) *teamStore {
	t.Helper()
	host := emptyProject(t, defaultStack(t), "store")
	key := host.probe("passed", "store_key")
	s := &teamStore{host: host, address: host.freeAddress(), secret: key.text("value.secret")}
	s.env = map[string]string{
		"PROBE_STORE": "nats://" + s.address, "PROBE_STORE_WRITERS": "ci=" + key.text("value.public"), "PROBE_STORE_PASSWORD": "for-the-readers",
		// A busy machine must not pass for a slow store.
		"PROBE_STORE_TIMEOUT_MS": "60000",
	}
	maps.Copy(host.env, s.env)
	s.start()
	return s
}

func (s *teamStore) start() {
	s.host.t.Helper()
	s.server = s.host.launchService(s.host.command(s.host.coord, "serve", "--data=data", "--store-listen="+s.address))
	s.host.eventually("the store listens", func() bool {
		conn, err := new(net.Dialer).DialContext(s.host.t.Context(), "tcp", s.address)
		return err == nil && conn.Close() == nil
	})
}

// reader and writer are fresh clones of the origin.
func (s *teamStore) reader(origin *project, dir string) *project {
	clone := origin.ciJob(dir, true)
	maps.Copy(clone.env, s.env)
	return clone
}

func (s *teamStore) writer(origin *project, dir string) *project {
	clone := s.reader(origin, dir)
	clone.env["PROBE_STORE_KEY"] = s.secret
	return clone
}

func (p *project) packCount() int {
	packs, _ := os.ReadDir(p.path(".probe/cache/team/packs"))
	return len(packs)
}

func TestAFreshCloneReusesAWritersPasses(t *testing.T) {
	t.Parallel()
	const hook = "a-hook-secret-of-many-characters"
	s, origin := newTeamStore(t), newProject(t, "laravel", "pages")
	origin.write("tests/HookTest.php", `<?php final class HookTest extends Tests\TestCase { public function test_it(): void {
		$this->assertFalse(getenv('PROBE_STORE_KEY'));
		$this->get('/hook/'.getenv('HOOK_SECRET'))->assertNotFound();
	} }`)
	origin.commitAll()
	s.env["HOOK_SECRET"] = hook

	writer := s.writer(origin, "ci")
	first := writer.probe("passed", "run_affected")
	first.want("value.notice", "~", "no pass of this project yet.*tests/HookTest.php would show HOOK_SECRET")
	writer.probe("passed", "run_affected").want("value.reused", "=", "3")
	if writer.packCount() > 0 {
		t.Error("a checkout whose own records hold downloaded a pack")
	}

	s.server.terminate()
	s.start()
	clone := s.reader(origin, "laptop/shop")
	clone.probe("passed", "explain", "tests/PageTest.php").want("value.reason", "~", "holds.*the writer ci signed it on the branch main")
	answer := clone.probe("passed", "run_affected")
	answer.wantList("value.selected", "tests/HookTest.php")
	answer.wantAbsent("value.notice")
	clone.write("resources/views/page.blade.php", "dollars")
	clone.probe("failed", "run_affected").wantList("value.selected", "tests/PageTest.php")
	if checks := clone.probe("passed", "doctor").text("value.checks"); !strings.Contains(checks, "this checkout reads; 2 test files have a trusted pass") {
		t.Errorf("doctor says %s", checks)
	}

	other := s.reader(origin, "other")
	other.env["TZ"] = "Asia/Tokyo"
	other.wantDue("Hook", "Notes", "Page").want("value.notice", "~", "store spares no test, because the variable TZ is now set")
	// The laptop's red was on its own edit.
	delete(other.env, "TZ")
	other.wantDue("Hook")
}

// withOutage has a test that fails while something listens on a socket, which no record can tell.
func withOutage(t *testing.T) (origin *project, setOutage func(bool)) {
	origin = newProject(t, "phpunit")
	origin.write("tests/OtherTest.php", `<?php final class OtherTest extends PHPUnit\Framework\TestCase { public function test_it(): void { $this->assertTrue(true); } }`)
	service := origin.scratch("service.sock")
	origin.write("tests/ServiceTest.php", `<?php final class ServiceTest extends PHPUnit\Framework\TestCase { public function test_it(): void {
		$this->assertFalse(@stream_socket_client('unix://`+service+`'));
	} }`)
	origin.commitAll()
	var listener net.Listener
	return origin, func(isOn bool) {
		if !isOn {
			must(t, listener.Close())
			return
		}
		var err error
		listener, err = new(net.ListenConfig).Listen(t.Context(), "unix", service)
		must(t, err)
	}
}

func TestARedRevokesForAll(t *testing.T) {
	t.Parallel()
	s := newTeamStore(t)
	origin, setOutage := withOutage(t)
	early := s.reader(origin, "early")
	early.probe("passed", "run_affected").want("value.files", "=", "2")
	writer, laptop, bystander := s.writer(origin, "ci"), s.reader(origin, "laptop"), s.reader(origin, "bystander")
	// A reader's passes are its own.
	writer.probe("passed", "run_affected").want("value.files", "=", "2")
	delete(bystander.env, "CI")
	bystander.wantDue()
	laptop.wantDue()

	s.server.terminate()
	setOutage(true)
	laptop.probe("failed", "run_affected", "--all").want("value.notice", "~", "The team's store at .* cannot be used")
	setOutage(false)
	bystander.wantDue().want("value.notice", "~", "cannot be used")
	s.start()
	bystander.wantDue()
	laptop.wantDue("Service")
	bystander.wantDue("Service")
	early.wantDue("Service")
	bystander.probe("passed", "explain", "tests/ServiceTest.php").want("value.reason", "~", "The team's store has that failure")

	writer.probe("passed", "run_affected").wantList("value.selected", "tests/ServiceTest.php")
	bystander.wantDue()
	laptop.wantDue("Service")

	writer.write("tests/OtherTest.php", strings.Replace(writer.read("tests/OtherTest.php"), "(true)", "(false)", 1))
	writer.probe("failed", "run_affected")
	bystander.wantDue("Other")
}

func TestOnlyListedWritersCount(t *testing.T) {
	t.Parallel()
	s := newTeamStore(t)
	origin, _ := withOutage(t)
	key := origin.probe("passed", "store_key")
	pullRequest, victim := s.reader(origin, "pull"), s.reader(origin, "victim")
	pullRequest.env["PROBE_STORE_KEY"], pullRequest.env["PROBE_STORE_WRITERS"] = key.text("value.secret"), key.text("value.public")

	// Here the server refuses the write.
	writer := s.writer(origin, "ci")
	writer.wantDue("Other", "Service")
	pullRequest.probe("passed", "run_affected").want("value.notice", "~", "did not get this run's passes: its permissions forbid that")
	victim.wantDue("Other", "Service")

	// Here it takes anything, and the signature decides.
	open := origin.startBroker()
	for _, p := range []*project{pullRequest, victim} {
		p.env["PROBE_STORE"] = "nats://" + fleetToken + "@" + open.address
	}
	pullRequest.probe("passed", "audit")
	victim.wantDue("Other", "Service").want("value.notice", "~", "none of its runs is by a writer that store.writers lists")
	victim.env["PROBE_STORE_WRITERS"] = key.text("value.public")
	victim.wantDue()
	open.stop()
	victim.env["PROBE_STORE_WRITERS"] = s.env["PROBE_STORE_WRITERS"]
	if notice := victim.wantDue("Other", "Service").text("value.notice"); strings.Contains(notice, fleetToken) {
		t.Errorf("the notice has the token: %s", notice)
	}

	writer.env["PROBE_TOKEN"] = fleetToken
	writer.probe("passed", "run_affected", "--listen="+writer.freeAddress()).want("value.notice", "~", "set store.trust_runners")
	s.reader(origin, "late").wantDue("Other", "Service")

	victim.env["PROBE_STORE_WRITERS"] = s.secret
	if message := victim.probe("error", "run_affected").wantFailure("is no public key"); strings.Contains(message, s.secret) {
		t.Errorf("the error has the secret: %s", message)
	}
	delete(s.host.env, "PROBE_STORE_PASSWORD")
	s.host.probe("error", "serve", "--data=other", "--store-listen=0.0.0.0:0").wantFailure("PROBE_STORE_PASSWORD")
	s.host.probe("error", "serve", "--data=data", "--store-listen=127.0.0.1:0").wantFailure("Another `probe serve`")
}

func TestAMatrixFillsTheStore(t *testing.T) {
	t.Parallel()
	s := newTeamStore(t)
	origin, setOutage := withOutage(t)
	planner, merger := s.reader(origin, "plan"), s.writer(origin, "merge")
	files := []string{"--plan=" + origin.scratch("plan.json"), origin.scratch("shard.json")}
	planner.probe("passed", "plan", "--shards=1", "--out="+origin.scratch("plan.json"))
	planner.startShard(files[0], "--shard=1", "--out="+files[1]).ended(0)
	merger.probe("passed", "merge", files[0], files[1]).wantAbsent("value.notice")
	clone := s.reader(origin, "clone")
	clone.wantDue()

	// To merge an old pipeline again does not undo a later red.
	setOutage(true)
	clone.probe("failed", "run_affected", "--tests=tests/ServiceTest.php")
	setOutage(false)
	merger.probe("passed", "merge", files[0], files[1])
	planner.wantDue("Service")
}

func TestAProjectsDaemonHostsAStoreWithTLS(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "cart")
	key, address := p.probe("passed", "store_key"), p.freeAddress()
	host, _ := p.splitAddress(address)
	cert, certKey := p.selfSigned("store", host)
	p.write("probe.yaml", "store:\n  url: tls://"+address+"\n  timeout_ms: 60000\n  writers:\n    - "+key.text("value.public")+"\n")
	p.launchService(p.command(p.coord, "serve", "--data="+p.scratch("data"), "--store-listen="+address, "--tls-cert="+cert, "--tls-key="+certKey))
	p.eventually("the daemon answers", func() bool { return p.probe("passed", "status").text("value.running") == "true" })

	p.env["PROBE_STORE_KEY"] = key.text("value.secret")
	p.probe("passed", "run_affected", "--dry-run").want("value.notice", "~", "cannot be used: .*certificate")
	p.env["PROBE_STORE_CA"] = cert
	p.probe("passed", "run_affected")
	if checks := p.probe("passed", "doctor").text("value.checks"); !strings.Contains(checks, "2 test files have a trusted pass") {
		t.Errorf("doctor says %s", checks)
	}
}
