package e2e

import (
	"os"
	"os/exec"
	"slices"
	"strings"
)

// A site is a trial's network, with a host for the coordinator and one for each runner.
type site struct {
	*trial
	network *network
	home    *host
	// broker is the address at which the coordinator listens.
	broker string
}

func (tr *trial) newSite() *site {
	s := &site{trial: tr, network: tr.newNetwork()}
	s.home = s.network.addHost()
	s.broker = s.home.ip + ":4222"
	// Beyond loopback the token is also the key of the traffic, and must be longer.
	tr.env["PROBE_TOKEN"] = fleetToken + "-on-a-network"
	return s
}

// disconnect takes a host's link down, or drops all its packets. It checks that this parts a client from a server.
func (s *site) disconnect(h, client *host, server string) (restore func()) {
	s.t.Helper()
	cut := h.unplug
	if s.random.IntN(2) == 0 {
		cut = h.isolate
	}
	restore = cut()
	if client.reaches(server) {
		s.t.Fatalf("%s still reaches %s", client.ip, server)
	}
	return restore
}

// startServer returns once a command on a host of its own takes connections.
func (s *site) startServer(h *host, address string, cmd *exec.Cmd) *call {
	s.t.Helper()
	server := s.launchService(h.run(cmd))
	s.eventually("a server listens on "+address, func() bool { return h.reaches(address) })
	return server
}

// awaitSpent returns while a run waits for more bytes than its ration.
func (s *site) awaitSpent(r ration) {
	s.t.Helper()
	s.eventually("the download is under way", func() bool {
		s.run.wantRunning()
		return r.isSpent()
	})
}

// flip changes the rate of the layer "flipping", and takes the plain run anew. The file keeps its size and its mtime.
func (tr *trial) flip() {
	tr.t.Helper()
	const file = "app/Tax.php"
	before, err := os.Stat(tr.path(file))
	must(tr.t, err)
	tr.write(file, strings.NewReplacer("20", "21", "21", "20").Replace(tr.read(file)))
	must(tr.t, os.Chtimes(tr.path(file), before.ModTime(), before.ModTime()))
	tr.oracle = tr.plain()
}

// loseLink disconnects the host of the coordinator, or that of the runner which the fault aims at.
func loseLink(tr *trial) {
	s := tr.newSite()
	var hosts []*host
	pids := tr.startRunners(func(dir string, flags ...string) *exec.Cmd {
		h := s.network.addHost()
		hosts = append(hosts, h)
		return h.run(tr.remoteRunner("nats://"+s.broker, dir, flags...))
	})
	tr.play(s.home.run(tr.coordinator("--listen="+s.broker)), func(runner, _ process) func() {
		far := hosts[slices.Index(pids, runner.pid)]
		if !far.reaches(s.broker) {
			tr.t.Fatalf("%s does not reach the broker before the fault", far.ip)
		}
		return s.disconnect([]*host{far, s.home}[tr.random.IntN(2)], far, s.broker)
	})
	tr.wantPlainVerdicts()
}
