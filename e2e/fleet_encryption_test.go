package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"runtime"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
)

// enterOwnNetwork moves the test's goroutine, and the processes that it starts, to a network that has only loopback.
// The thread stays locked, so it ends with the test.
func enterOwnNetwork(t *testing.T) {
	t.Helper()
	runtime.LockOSThread()
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		skipLoudly(t, "listening on every address needs the right to make a network namespace: %v", err)
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	must(t, err)
	defer func() { _ = unix.Close(socket) }()
	loopback, err := unix.NewIfreq("lo")
	must(t, err)
	loopback.SetUint16(unix.IFF_UP)
	must(t, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback))
}

// relayDuring relays connections to target until the call ends. It dials on the test's own goroutine, and so in that one's network.
// overheard waits for the connections to close, and returns all that passed either way.
func relayDuring(t *testing.T, c *call, listener net.Listener, target string) (overheard func() string) {
	t.Helper()
	go func() {
		<-c.done
		_ = listener.Close()
	}()
	var streams []*bytes.Buffer
	var relays sync.WaitGroup
	relay := func(from, to net.Conn) {
		kept := new(bytes.Buffer)
		streams = append(streams, kept)
		relays.Go(func() {
			_, _ = io.Copy(to, io.TeeReader(from, kept))
			_, _ = from.Close(), to.Close()
		})
	}
	for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
		server, err := new(net.Dialer).DialContext(t.Context(), "tcp", target)
		must(t, err)
		relay(client, server)
		relay(server, client)
	}
	return func() string {
		relays.Wait()
		return fmt.Sprint(streams)
	}
}

func TestListeningWithoutACertificateShowsNeitherTokenNorJobs(t *testing.T) {
	t.Parallel()
	const token, broker, relay = "a-token-that-is-long-enough-for-a-key", "127.0.0.1:4222", "127.0.0.1:4223"
	p := newProject(t, "phpunit", "cart")
	checkout := p.checkout()
	enterOwnNetwork(t)

	p.env["PROBE_TOKEN"] = "too-short"
	p.probe("error", "run_affected", "--listen=0.0.0.0:4222").want("failures.0.id", "=", "no_token")

	p.env["PROBE_TOKEN"] = token
	p.launchService(p.command(p.coord, "serve", "--listen=0.0.0.0:4222", "--runners=0"))
	p.eventually("it serves", func() bool { return p.probe("passed", "status").text("value.running") == "true" })
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", relay)
	must(t, err)
	runner := p.launchService(p.remoteRunner("nats://"+relay, checkout, "--slots=1"))
	run := p.start("run_affected", "--all")
	overheard := relayDuring(t, run, listener, broker)
	run.result("passed").want("value.ran", "=", "3")
	runner.terminate()

	traffic := overheard()
	if !strings.Contains(traffic, `"tls_required":true`) {
		t.Errorf("the broker did not ask for TLS: %s", excerpt(traffic))
	}
	for _, secret := range []string{token, "CartTest"} {
		if strings.Contains(traffic, secret) {
			t.Errorf("%s crossed in the clear", secret)
		}
	}

	p.env["PROBE_TOKEN"] = token + "-of-another"
	if said := p.launch(p.remoteRunner("nats://"+broker, checkout)).ended(2); !strings.Contains(said, "neither this token") {
		t.Errorf("a runner with another token said %s", said)
	}
}
