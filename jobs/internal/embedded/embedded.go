// Package embedded starts a NATS server with JetStream inside this process.
package embedded

import (
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// Start returns once the server takes connections. It logs nothing, and leaves signals to the caller.
func Start(options *server.Options) (*server.Server, error) {
	options.JetStream, options.NoSigs, options.NoLog = true, true, true
	s, err := server.NewServer(options)
	if err != nil {
		return nil, err
	}
	log := &fatalLog{}
	s.SetLogger(log, false, false)
	s.Start()
	if reason := log.reason.Load(); reason != nil || !s.ReadyForConnections(5*time.Second) || !s.JetStreamEnabled() {
		Stop(s)
		return nil, errors.New(*cmp.Or(reason, new("it could not listen, or store in "+options.StoreDir)))
	}
	return s, nil
}

// Stop returns once the server is down. It is safe to call twice.
func Stop(s *server.Server) {
	s.Shutdown()
	s.WaitForShutdown()
}

// fatalLog keeps the reason for which the server gave up, and drops the rest.
type fatalLog struct{ reason atomic.Pointer[string] }

func (l *fatalLog) Fatalf(format string, v ...any) { l.reason.Store(new(fmt.Sprintf(format, v...))) }
func (*fatalLog) Noticef(string, ...any)           {}
func (*fatalLog) Warnf(string, ...any)             {}
func (*fatalLog) Errorf(string, ...any)            {}
func (*fatalLog) Debugf(string, ...any)            {}
func (*fatalLog) Tracef(string, ...any)            {}
