package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// A network is hosts on one switch, each in a network namespace. Nothing outside can reach it, or be reached.
//
// The namespaces belong to a user namespace, so they need no root. They have no names, and last only while a process is in them.
type network struct {
	p *project
	// hub has the switch.
	hub   namespace
	hosts int
}

// A namespace is known by the pid of the process that holds it.
type namespace int

// A host has the link eth0, whose other end is its port on the switch.
type host struct {
	namespace
	network  *network
	ip, port string
}

// asAdmin starts a script that configures links.
const asAdmin = "set -e; PATH=$PATH:/usr/sbin:/sbin; "

func (p *project) newNetwork() *network {
	p.t.Helper()
	const check = "ip link add name switch type bridge; ip link add name v0 type veth peer name v1; " +
		"tc qdisc add dev v0 root tbf rate 1mbit burst 32k latency 1s"
	create := []string{"unshare", "--user", "--map-root-user", "--net"}
	if out, err := p.command("env", append(create, "sh", "-c", asAdmin+check)...).CombinedOutput(); err != nil {
		skipLoudly(p.t, "a network needs iproute2, and the right to make user namespaces (or root): %v %s", err, out)
	}
	return &network{p: p, hub: p.holdNamespace(create, "ip link add name switch type bridge; ip link set dev switch up")}
}

// holdNamespace runs a script in the namespace that a command creates. The holder waits on a pipe, so it ends with
// the tests even if they are killed.
func (p *project) holdNamespace(create []string, script string) namespace {
	p.t.Helper()
	cmd := p.command("env", slices.Concat(create, []string{"sh", "-c", asAdmin + script + "; echo; exec cat"})...)
	_, err := cmd.StdinPipe()
	must(p.t, err)
	ready, err := cmd.StdoutPipe()
	must(p.t, err)
	holder := p.launch(cmd)
	if _, err := ready.Read(make([]byte, 1)); err != nil {
		<-holder.done
		p.t.Fatalf("%s", holder)
	}
	return namespace(cmd.Process.Pid)
}

// enter is a command line that goes on in the namespace, as its root.
func (ns namespace) enter(command ...string) []string {
	return append([]string{"nsenter", "--target", strconv.Itoa(int(ns)), "--user", "--net", "--preserve-credentials"}, command...)
}

func (n *network) configure(ns namespace, script string) {
	n.p.t.Helper()
	n.p.tool("env", ns.enter("sh", "-c", asAdmin+script)...)
}

func (n *network) addHost() *host {
	n.p.t.Helper()
	n.hosts++
	h := &host{network: n, ip: fmt.Sprintf("192.0.2.%d", n.hosts), port: fmt.Sprintf("port%d", n.hosts)}
	// With gso_max_segs, the kernel does not join packets, so a ration is exact.
	const plugIn = "ip link add name eth0 gso_max_segs 1 type veth peer name %s netns %d; " +
		"ip address add %s/24 dev eth0; ip link set dev eth0 up; ip link set dev lo up"
	h.namespace = n.p.holdNamespace(n.hub.enter("unshare", "--net"), fmt.Sprintf(plugIn, h.port, n.hub, h.ip))
	n.configure(n.hub, "ip link set dev "+h.port+" master switch up")
	return h
}

// run moves a command to the host. It keeps its pid, and runs with the user's own ids.
func (h *host) run(cmd *exec.Cmd) *exec.Cmd {
	asUser := h.enter("unshare", "--map-user="+strconv.Itoa(os.Getuid()), "--map-group="+strconv.Itoa(os.Getgid()))
	moved := h.network.p.command("env", append(asUser, cmd.Args...)...)
	moved.Dir, moved.Env = cmd.Dir, cmd.Env
	return moved
}

// unplug takes the host's link down, which its programs can tell.
func (h *host) unplug() (restore func()) {
	h.network.configure(h.namespace, "ip link set dev eth0 down")
	return func() { h.network.configure(h.namespace, "ip link set dev eth0 up") }
}

// isolate drops every packet to and from the host, whose link stays up.
func (h *host) isolate() (restore func()) {
	n := h.network
	n.configure(n.hub, "ip link set dev "+h.port+" nomaster")
	return func() { n.configure(n.hub, "ip link set dev "+h.port+" master switch") }
}

// packetBytes is the most that one packet takes on a link.
const packetBytes = 1514

// A ration lets a host receive so many more bytes at once, and only a trickle after them.
type ration struct {
	host        *host
	start, size int
}

func (h *host) ration(bytes int) ration {
	// A bucket that is smaller than a packet would drop it.
	r := ration{host: h, start: h.received(), size: max(bytes, packetBytes+100)}
	h.network.configure(h.network.hub, fmt.Sprintf("tc qdisc add dev %s root tbf burst %d rate %dbps limit 8m", h.port, r.size, r.size/100))
	return r
}

// used counts the bytes that the host has received since the ration began.
func (r ration) used() int { return r.host.received() - r.start }

// isSpent holds when the next packet may have to wait.
func (r ration) isSpent() bool { return r.used() > r.size-packetBytes }

func (r ration) lift() {
	r.host.network.configure(r.host.network.hub, "tc qdisc delete dev "+r.host.port+" root")
}

// received counts the bytes that have reached the host.
func (h *host) received() int {
	p := h.network.p
	p.t.Helper()
	_, counters, _ := strings.Cut(p.read(fmt.Sprintf("/proc/%d/net/dev", h.namespace)), "eth0:")
	var bytes int
	_, err := fmt.Sscan(counters, &bytes)
	must(p.t, err)
	return bytes
}

// reaches reports whether the host can connect to an address at once.
func (h *host) reaches(address string) bool {
	p := h.network.p
	ip, port := p.splitAddress(address)
	return p.launch(h.run(p.command("nc", "-z", "-w", "1", ip, strconv.Itoa(port)))).exitCode() == 0
}
