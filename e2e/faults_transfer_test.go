package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"
)

// bulkBytes is the size of a file that changes with each edit, and does not compress.
const bulkBytes = 1 << 20

// A transfer is a trial in which the only runner has old files, and the fault comes while it fetches the new ones.
// So nothing can hide a stale or torn file: that runner must give every verdict.
type transfer struct {
	*site
	far *host
	// folder is the runner's --project, and flag how the coordinator meets it.
	folder, flag string
	runner       *call
}

func (tr *trial) newTransfer() *transfer {
	s := tr.newSite()
	return &transfer{site: s, far: s.network.addHost(), flag: "--listen=" + s.broker}
}

// begin leaves the runner with old files: in its checkout, or in its workspace from an earlier run.
func (x *transfer) begin() {
	x.t.Helper()
	x.env["PROBE_FLEET_NAME"] = "trial"
	x.write("tests/GoneTest.php", `<?php final class GoneTest extends PHPUnit\Framework\TestCase { function test_it() { $this->fail(); } }`)
	x.writeBulk()
	x.folder = x.emptyFolder()
	hasCheckout := x.random.IntN(2) == 0
	if hasCheckout {
		x.folder = x.checkout()
	}
	x.t.Logf("the runner has a checkout: %t", hasCheckout)
	x.startRunner()
	if !hasCheckout {
		x.oracle = x.plain()
		x.launch(x.coordinator()).agrees(x.oracle, x.junit)
	}
	must(x.t, os.Remove(x.path("tests/GoneTest.php")))
}

func (x *transfer) startRunner() {
	x.runner = x.launchService(x.far.run(x.remoteRunner("nats://"+x.broker, x.folder, "--slots="+strconv.Itoa(x.slots))))
}

// coordinator forgets the records, so that every test runs.
func (x *transfer) coordinator() *exec.Cmd {
	must(x.t, os.RemoveAll(x.path(".probe")))
	return x.home.run(x.trial.coordinator(x.flag))
}

// writeBulk also writes the test that passes only on that very content.
func (x *transfer) writeBulk() {
	content := make([]byte, bulkBytes)
	for i := range content {
		content[i] = byte(x.random.Uint32())
	}
	x.write("tests/bulk.bin", string(content))
	x.write("tests/BulkTest.php", fmt.Sprintf(`<?php final class BulkTest extends PHPUnit\Framework\TestCase {
		function test_%.4[1]x() { $this->assertSame('%[1]x', hash_file('sha256', __DIR__.'/bulk.bin')); }
	}`, sha256.Sum256(content)))
}

// interrupt edits the project and starts a run. It strikes when the runner has received a part of the new files.
func (x *transfer) interrupt(strike func()) {
	x.t.Helper()
	x.writeBulk()
	x.flip()
	part := x.far.ration(bulkBytes/10 + x.random.IntN(bulkBytes/2))
	x.run = x.launch(x.coordinator())
	x.awaitSpent(part)
	strike()
	x.t.Logf("the fault came after %d bytes", part.used())
	if part.used() >= bulkBytes {
		x.t.Fatalf("the transfer may have ended before the fault")
	}
	part.lift()
}

// cutTransfer disconnects the host of the runner or that of the coordinator.
func cutTransfer(tr *trial) {
	x := tr.newTransfer()
	x.begin()
	var restore func()
	x.interrupt(func() { restore = x.disconnect([]*host{x.far, x.home}[tr.random.IntN(2)], x.far, x.broker) })
	time.Sleep(tr.outage)
	restore()
	tr.wantPlainVerdicts()
}

// killFetchingRunner starts another on what the first has left.
func killFetchingRunner(tr *trial) {
	x := tr.newTransfer()
	x.begin()
	x.interrupt(func() { tr.kill(tr.process(x.runner.cmd.Process.Pid)) })
	x.startRunner()
	tr.wantPlainVerdicts()
}

// killBrokerOfTransfer has a broker on a third host: that of another project's coordinator. It comes back empty.
func killBrokerOfTransfer(tr *trial) {
	x := tr.newTransfer()
	third := x.network.addHost()
	x.broker = third.ip + ":4222"
	x.flag = "--nats=nats://" + x.broker
	tr.write(tr.scratch("other/composer.json"), `{"name": "fixture/other"}`)
	start := func() *call {
		serve := tr.command(tr.coord, "serve", "--project="+tr.scratch("other"), "--listen="+x.broker, "--runners=0")
		serve.Env = append(serve.Env, "PROBE_FLEET_NAME=other")
		return x.startServer(third, x.broker, serve)
	}
	broker := start()
	x.begin()
	x.interrupt(func() { tr.kill(tr.process(broker.cmd.Process.Pid)) })
	time.Sleep(tr.outage)
	start()
	tr.wantPlainVerdicts()
}

// killSendingCoordinator leaves the runner halfway to files that no run wants any more.
func killSendingCoordinator(tr *trial) {
	x := tr.newTransfer()
	x.begin()
	x.interrupt(func() { tr.kill(tr.process(tr.run.cmd.Process.Pid)) })
	x.writeBulk()
	x.flip()
	tr.run = tr.launch(x.coordinator())
	tr.wantPlainVerdicts()
}
