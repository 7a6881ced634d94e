package teamstore

import (
	"cmp"
	"crypto/tls"

	"github.com/nats-io/nats-server/v2/server"

	"probe/jobs/internal/embedded"
)

// ServerOptions configures an embedded store.
type ServerOptions struct {
	// Dir keeps the buckets.
	Dir string
	// Host and Port are where to listen. The zero values mean loopback and any free port.
	Host string
	Port int
	// Writers are the public keys that may write. Everyone else is a reader, and needs the Password if there is one.
	Writers  []string
	Password string
	// TLS, if set, is required of every connection.
	TLS *tls.Config
}

// Server is a NATS server that has only the store. It is apart from any broker, so no reader can reach a runner.
type Server struct{ server *server.Server }

// Serve starts a store, and returns once it takes connections.
func Serve(options ServerOptions) (*Server, error) {
	reader := &server.User{Username: ReaderName, Password: options.Password, Permissions: &server.Permissions{
		Publish: &server.SubjectPermission{Allow: ReaderSubjects()}, Subscribe: &server.SubjectPermission{Allow: []string{"_INBOX.>"}},
	}}
	settings := &server.Options{
		Host: cmp.Or(options.Host, "127.0.0.1"), Port: cmp.Or(options.Port, server.RANDOM_PORT), TLSConfig: options.TLS,
		StoreDir: options.Dir, Users: []*server.User{reader},
	}
	if options.Password == "" {
		settings.NoAuthUser = ReaderName
	}
	for _, key := range options.Writers {
		settings.Nkeys = append(settings.Nkeys, &server.NkeyUser{Nkey: key})
	}
	started, err := embedded.Start(settings)
	if err != nil {
		return nil, err
	}
	return &Server{started}, nil
}

// Address is where the store listens.
func (s *Server) Address() string { return s.server.Addr().String() }

// Stop returns once the store is down. It is safe to call twice.
func (s *Server) Stop() { embedded.Stop(s.server) }
