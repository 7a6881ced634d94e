package e2e

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// A broker is a NATS server that Probe did not start. It has NATS's defaults, such as messages of at most 1 MiB.
type broker struct {
	p       *project
	address string
	options *server.Options
	server  *server.Server
}

// freeAddress is on a loopback address of its own, so no other test's connection takes the port while nothing listens.
func (p *project) freeAddress() string {
	p.t.Helper()
	host := fmt.Sprintf("127.%d.%d.%d", 1+rand.N(254), rand.N(256), 1+rand.N(254))
	listener, err := new(net.ListenConfig).Listen(p.t.Context(), "tcp", host+":0")
	must(p.t, err)
	must(p.t, listener.Close())
	return listener.Addr().String()
}

func (p *project) splitAddress(address string) (host string, port int) {
	p.t.Helper()
	resolved, err := net.ResolveTCPAddr("tcp", address)
	must(p.t, err)
	return resolved.IP.String(), resolved.Port
}

func (p *project) newBroker(name string) *broker {
	p.t.Helper()
	store, err := os.MkdirTemp(p.sandbox, name)
	must(p.t, err)
	b := &broker{p: p, address: p.freeAddress(), options: &server.Options{
		ServerName: name, Authorization: fleetToken, JetStream: true, StoreDir: store, NoSigs: true, NoLog: true,
	}}
	b.options.Host, b.options.Port = p.splitAddress(b.address)
	return b
}

func (p *project) startBroker() *broker {
	p.t.Helper()
	b := p.newBroker("broker")
	b.start()
	return b
}

func (b *broker) start() {
	b.p.t.Helper()
	var err error
	b.server, err = server.NewServer(b.options.Clone())
	must(b.p.t, err)
	b.p.t.Cleanup(b.stop)
	b.server.Start()
	if !b.server.ReadyForConnections(exitLimit) {
		b.p.t.Fatalf("no broker came up on %s", b.address)
	}
}

func (b *broker) stop() {
	b.server.Shutdown()
	b.server.WaitForShutdown()
}

// A cluster is three brokers that share JetStream.
type cluster []*broker

// startCluster returns once every node knows the leader, and the leader every node.
func (p *project) startCluster() cluster {
	p.t.Helper()
	var nodes cluster
	var routes []string
	for _, name := range []string{"a", "b", "c"} {
		node, route := p.newBroker(name), p.freeAddress()
		node.options.Cluster.Name = "fleet"
		node.options.Cluster.Host, node.options.Cluster.Port = p.splitAddress(route)
		nodes, routes = append(nodes, node), append(routes, "nats://"+route)
	}
	for _, node := range nodes {
		node.options.Routes = server.RoutesFromStr(strings.Join(routes, ","))
		node.start()
	}
	p.eventually("the cluster has a leader", func() bool {
		peers := 0
		for _, node := range nodes {
			if !node.server.JetStreamIsCurrent() {
				return false
			}
			peers = max(peers, len(node.server.JetStreamClusterPeers()))
		}
		return peers == len(nodes)
	})
	return nodes
}

func (c cluster) url() string {
	var urls []string
	for _, node := range c {
		urls = append(urls, "nats://"+node.address)
	}
	return strings.Join(urls, ",")
}

// streamLeader returns the node that leads a stream, or nil if there is no stream.
func (c cluster) streamLeader() *broker {
	for _, node := range c {
		info, err := node.server.Jsz(&server.JSzOptions{Accounts: true, Streams: true})
		must(node.p.t, err)
		for _, account := range info.AccountDetails {
			for _, stream := range account.Streams {
				if node.server.JetStreamIsStreamLeader(account.Name, stream.Name) {
					return node
				}
			}
		}
	}
	return nil
}

// eventually polls for a state that announces itself with no event.
func (p *project) eventually(what string, holds func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(hangLimit / 3); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// wantRunning is for a poll that waits for something in the middle of a call.
func (c *call) wantRunning() {
	c.p.t.Helper()
	select {
	case <-c.done:
		c.p.t.Fatalf("the call has ended too soon\n%s", c)
	default:
	}
}
