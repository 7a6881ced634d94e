package e2e

import (
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"
)

// A storeTrial has a team's store on a host of its own. A writer fills it, an edit flips two verdicts, and then
// a fresh clone runs while the store is lost.
type storeTrial struct {
	*site
	host            *host
	address, secret string
	server          *call
}

// A storeBlow loses the store, and returns how to bring it back. That is nil if the store is up again, but empty.
type storeBlow func(*storeTrial) (restore func())

func killStore(s *storeTrial) func() {
	s.kill(s.process(s.server.cmd.Process.Pid))
	return s.start
}

func freezeStore(s *storeTrial) func() {
	server := s.process(s.server.cmd.Process.Pid)
	server.signal(syscall.SIGSTOP)
	return func() { server.signal(syscall.SIGCONT) }
}

func wipeStore(s *storeTrial) func() {
	killStore(s)
	must(s.t, os.RemoveAll(s.scratch("store")))
	s.start()
	return nil
}

func cutStoreOff(s *storeTrial) func() {
	return s.disconnect([]*host{s.host, s.home}[s.random.IntN(2)], s.home, s.address)
}

func (tr *trial) newStoreTrial() *storeTrial {
	s := &storeTrial{site: tr.newSite()}
	s.host = s.network.addHost()
	s.address = s.host.ip + ":4223"
	key := tr.probe("passed", "store_key")
	s.secret = key.text("value.secret")
	tr.env["PROBE_STORE"], tr.env["PROBE_STORE_WRITERS"] = "nats://"+s.address, key.text("value.public")
	tr.env["PROBE_STORE_PASSWORD"] = "a-password-for-the-readers"
	tr.env["PROBE_SELECTIVE_WORKERS"] = strconv.Itoa(tr.slots)
	s.start()
	return s
}

func (s *storeTrial) start() {
	serve := s.command(s.coord, "serve", "--data="+s.scratch("store"), "--store-listen="+s.address)
	serve.Dir = s.scratch("")
	s.server = s.startServer(s.host, s.address, serve)
}

// patient keeps a busy machine from passing for a slow store, in a call that the fault does not meet.
const patient = "PROBE_STORE_TIMEOUT_MS=60000"

// runFresh starts a call that has no records of its own.
func (s *storeTrial) runFresh(env []string, flags ...string) *call {
	must(s.t, os.RemoveAll(s.path(".probe")))
	must(s.t, os.RemoveAll(s.junit))
	cmd := s.command(s.coord, append([]string{"run_affected", "--no-daemon"}, flags...)...)
	cmd.Env = append(cmd.Env, env...)
	return s.launch(s.home.run(cmd))
}

// The moments at which a store is lost.
const (
	beforeTheRun = iota
	duringTheDownload
	whileTestsRun
	moments
)

func losingStore(strike storeBlow) func(*trial) {
	return func(tr *trial) {
		s := tr.newStoreTrial()
		report, asWriter := "--junit="+tr.junit, "PROBE_STORE_KEY="+s.secret
		s.runFresh([]string{patient, asWriter}, report).agrees(tr.oracle, tr.junit)
		tr.flip()

		// With no fault, a clone reuses every green file but the one that the edit has broken.
		before := s.home.received()
		s.runFresh([]string{patient}, "--dry-run").result("passed").want("value.reused", "=", "7")
		download := s.home.received() - before

		var restore func()
		moment := tr.random.IntN(moments)
		switch moment {
		case beforeTheRun:
			tr.t.Log("the store is lost before a reader's run")
			restore = strike(s)
			tr.run = s.runFresh(nil, report)
		case duringTheDownload:
			part := s.home.ration(download/10 + tr.random.IntN(download/2))
			tr.run = s.runFresh(nil, report)
			s.awaitSpent(part)
			restore = strike(s)
			tr.t.Logf("the store is lost when a reader has %d of %d bytes", part.used(), download)
			if part.used() >= download {
				tr.t.Errorf("the download may have ended before the fault")
			}
			part.lift()
		case whileTestsRun:
			tr.t.Log("the store is lost while a writer's tests run")
			g := tr.closeGate()
			tr.run = s.runFresh([]string{asWriter}, report)
			test := g.next(tr.run)
			restore = strike(s)
			test.release()
			g.open()
		}
		if restore != nil {
			// A frozen store must be woken even if the trial fails, or it could not be stopped.
			restore = sync.OnceFunc(restore)
			defer restore()
		}

		r := tr.wantPlainVerdictsOrReuse()
		if moment == beforeTheRun {
			r.want("value.reused", "=", "0")
		}
		// The kernel may deliver the rest of a download for a store that is lost, and a writer sets up one that is empty.
		if moment == beforeTheRun || (moment == whileTestsRun && restore != nil) {
			r.want("value.notice", "~", "The team's store")
		}
		if restore == nil {
			return
		}

		// What the fault has left in the store serves the next clone, and hides no failure from it.
		restore()
		tr.run = s.runFresh([]string{patient}, report)
		tr.wantPlainVerdictsOrReuse().want("value.reused", ">", "6")
	}
}

// wantPlainVerdictsOrReuse lets a file go unreported only if it is counted as reused, and has no failure in the plain run.
func (tr *trial) wantPlainVerdictsOrReuse() *result {
	tr.t.Helper()
	r := tr.run.result(tr.oracle.status)
	got, want := tr.readProbeJUnit(tr.junit), tr.readJUnit(tr.oracle.junit)
	reused := map[string]bool{}
	want = slices.DeleteFunc(want, func(c junitCase) bool {
		isRed := c.outcome() == "fail" || c.outcome() == "error"
		if isRed || slices.ContainsFunc(got, func(ran junitCase) bool { return ran.Class == c.Class }) {
			return false
		}
		reused[c.Class] = true
		return true
	})
	if diff := difference(tr.verdicts(want), tr.verdicts(got)); diff != "" {
		r.fatalf("verdicts differ from the plain run's:\n%s", diff)
	}
	if len(reused) > 0 {
		r.want("value.reused", "=", strconv.Itoa(len(reused)))
	}
	r.wantAbsent("value.not_run", "value.flaky")
	return r
}
