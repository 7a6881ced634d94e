package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
)

// A faultKind plays a trial and checks its outcome.
type faultKind struct {
	name string
	play func(*trial)
	// layers are added to the mixed project.
	layers []string
}

const runnerKilled = "runner-killed"

func faultKinds() []faultKind {
	flipping := []string{"flipping"}
	return []faultKind{
		{name: runnerKilled, play: killRunner},
		{name: "runner-frozen", play: freezeRunner},
		{name: "worker-killed", play: killWorker},
		{name: "runner-cut-off", play: cutRunnerOff},
		{name: "coordinator-cut-off", play: cutCoordinatorOff},
		{name: "link-lost", play: loseLink},
		{name: "broker-restarted", play: restartBroker},
		{name: "cluster-node-lost", play: loseClusterNode},
		{name: "large-result", play: sendLargeResult, layers: []string{"bulky"}},
		{name: "report-disk-full", play: fillReportDisk},
		{name: "state-disk-full", play: fillStateDisk},
		{name: "runner-disk-full", play: fillRunnerDisk},
		{name: "transfer-link-lost", play: cutTransfer, layers: flipping},
		{name: "transfer-runner-killed", play: killFetchingRunner, layers: flipping},
		{name: "transfer-broker-killed", play: killBrokerOfTransfer, layers: flipping},
		{name: "transfer-coordinator-killed", play: killSendingCoordinator, layers: flipping},
		{name: "store-killed", play: losingStore(killStore), layers: flipping},
		{name: "store-frozen", play: losingStore(freezeStore), layers: flipping},
		{name: "store-wiped", play: losingStore(wipeStore), layers: flipping},
		{name: "store-cut-off", play: losingStore(cutStoreOff), layers: flipping},
	}
}

// onAnyBroker plays a fault that needs no particular network.
func (tr *trial) onAnyBroker(strike blow) {
	flag, address := tr.anyBroker()
	tr.startRunnersOn("nats://" + address)
	tr.play(tr.coordinator(flag), strike)
	tr.wantPlainVerdicts()
}

func killRunner(tr *trial) {
	tr.onAnyBroker(func(runner, _ process) func() {
		tr.kill(runner)
		return nil
	})
	if tr.midTest && tr.moved == 0 {
		tr.t.Errorf("the killed runner's test has a verdict, but did not run again")
	}
}

func freezeRunner(tr *trial) {
	tr.onAnyBroker(func(runner, _ process) func() {
		runner.signal(syscall.SIGSTOP)
		return func() { runner.signal(syscall.SIGCONT) }
	})
}

func killWorker(tr *trial) {
	tr.onAnyBroker(func(_, worker process) func() {
		tr.kill(worker)
		return nil
	})
}

// sever closes the proxy's connections, or leaves them open and silent.
func (tr *trial) sever(x *proxy) (restore func()) {
	if tr.random.IntN(2) == 0 {
		return x.stall()
	}
	return x.cut()
}

func cutRunnerOff(tr *trial) {
	flag, address := tr.anyBroker()
	var proxies []*proxy
	pids := tr.startRunners(func(dir string, flags ...string) *exec.Cmd {
		x := startProxy(tr.t, address)
		proxies = append(proxies, x)
		return tr.remoteRunner("nats://"+x.address, dir, flags...)
	})
	tr.play(tr.coordinator(flag), func(runner, _ process) func() { return tr.sever(proxies[slices.Index(pids, runner.pid)]) })
	tr.wantPlainVerdicts()
}

func cutCoordinatorOff(tr *trial) {
	b := tr.startBroker()
	x := startProxy(tr.t, b.address)
	tr.startRunnersOn("nats://" + b.address)
	tr.play(tr.coordinator("--nats=nats://"+x.address), func(_, _ process) func() { return tr.sever(x) })
	tr.wantPlainVerdicts()
}

// restartBroker brings the broker back with nothing that it had stored.
func restartBroker(tr *trial) {
	b := tr.startBroker()
	tr.startRunnersOn("nats://" + b.address)
	tr.play(tr.coordinator("--nats=nats://"+b.address), func(_, _ process) func() {
		b.stop()
		must(tr.t, os.RemoveAll(b.options.StoreDir))
		return b.start
	})
	tr.wantPlainVerdicts()
}

// loseClusterNode stops a node for good: the queue's leader in a long outage, else any.
func loseClusterNode(tr *trial) {
	nodes := tr.startCluster()
	tr.startRunnersOn(nodes.url())
	tr.play(tr.coordinator("--nats="+nodes.url()), func(_, _ process) func() {
		lost := nodes[tr.random.IntN(len(nodes))]
		if tr.outage > longOutage/2 {
			lost = nodes.streamLeader()
			if lost == nil {
				tr.t.Fatalf("the cluster has no stream during a run")
			}
		}
		lost.stop()
		return nil
	})
	tr.wantPlainVerdicts()
}

func sendLargeResult(tr *trial) {
	b := tr.startBroker()
	tr.startRunnersOn("nats://" + b.address)
	tr.run = tr.launch(tr.coordinator("--nats=nats://" + b.address))
	tr.wantPlainVerdicts()

	size := 0
	for _, c := range tr.readJUnit(tr.junit) {
		if c.Class == "BulkyTest" {
			size += len(c.Name)
		}
	}
	if size <= 1<<20 {
		tr.t.Errorf("the large file's names have %d bytes, which fit one message", size)
	}
}

const noSpace = "(?i)no space left on device"

// fillCoordinatorDisk plays a run in which the coordinator's dir fills up.
func (tr *trial) fillCoordinatorDisk(dir string) {
	flag, address := tr.anyBroker()
	coordinator := tr.onSmallDisk(tr.coordinator(flag), dir)
	tr.startRunnersOn("nats://" + address)
	tr.play(coordinator, func(_, _ process) func() {
		tr.fillDisk(coordinator.Process.Pid, dir)
		return nil
	})
}

func fillReportDisk(tr *trial) {
	tr.junit = tr.scratch("reports/junit.xml")
	tr.fillCoordinatorDisk(filepath.Dir(tr.junit))
	r := tr.run.result("error")
	r.want(r.wantFailure(noSpace)+".id", "=", "junit")
}

func fillStateDisk(tr *trial) {
	tr.fillCoordinatorDisk(tr.path(".probe"))
	if !tr.endedForLackOfSpace() {
		tr.wantPlainVerdicts().want("value.notice", "~", noSpace)
	}
}

// fillRunnerDisk fills the folder of one runner's scratch files.
func fillRunnerDisk(tr *trial) {
	scratch := fmt.Sprintf("/tmp/probe-%d", os.Getuid())
	flag, address := tr.anyBroker()
	tr.startRunners(func(dir string, flags ...string) *exec.Cmd {
		return tr.onSmallDisk(tr.remoteRunner("nats://"+address, dir, flags...), scratch)
	})
	tr.play(tr.coordinator(flag), func(runner, _ process) func() {
		tr.fillDisk(runner.pid, scratch)
		return nil
	})
	if !tr.endedForLackOfSpace() {
		tr.wantPlainVerdicts()
	}
}

// endedForLackOfSpace reports whether the run was an error, which must then name the full disk.
func (tr *trial) endedForLackOfSpace() bool {
	tr.t.Helper()
	if tr.run.exitCode() != 2 {
		return false
	}
	tr.run.result("error").want("failures.0.message", "~", noSpace)
	return true
}
