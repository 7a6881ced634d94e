package jobs

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"net"

	"github.com/nats-io/nats-server/v2/server"

	"probe/jobs/internal/embedded"
)

// maxMessageBytes is NATS's default. Jobs and results of any size travel in pieces.
const maxMessageBytes = 1 << 20

// BrokerOptions configures an embedded broker.
type BrokerOptions struct {
	// Dir is a private folder for JetStream, which would otherwise use the shared temp folder.
	Dir string
	// Host and Port are where to listen. The zero values mean loopback and any free port.
	Host string
	Port int
	// Token is the secret that a connection needs. Without one, it is random.
	Token string
	// TLS, if set, is required of every connection from another process.
	TLS *tls.Config
}

// Broker is an embedded NATS server with JetStream. It always needs a token.
type Broker struct {
	server *server.Server
	token  string
}

// StartBroker starts a broker and returns once it takes connections.
func StartBroker(options BrokerOptions) (*Broker, error) {
	secret, host := cmp.Or(options.Token, rand.Text()), cmp.Or(options.Host, "127.0.0.1")
	s, err := embedded.Start(&server.Options{
		Host: host, Port: cmp.Or(options.Port, server.RANDOM_PORT), Authorization: secret, TLSConfig: options.TLS,
		StoreDir: options.Dir, MaxPayload: maxMessageBytes,
	})
	if err != nil {
		return nil, fmt.Errorf("the broker did not start: %w", err)
	}
	return &Broker{server: s, token: secret}, nil
}

// Address is where the broker listens.
func (b *Broker) Address() string { return b.server.Addr().String() }

// URL is the address to connect to from this machine. It does not hold the token.
func (b *Broker) URL() string {
	address, _ := b.server.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		return fmt.Sprintf("nats://127.0.0.1:%d", address.Port)
	}
	return "nats://" + address.String()
}

// Token is the secret that a connection needs.
func (b *Broker) Token() string { return b.token }

// Stop returns once the broker is down. It is safe to call twice.
func (b *Broker) Stop() { embedded.Stop(b.server) }
