package daemon

import (
	"context"
	"fmt"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"go.uber.org/zap"

	"probe/internal/app/registry"
	"probe/internal/base/buildinfo"
	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/coord"
	"probe/internal/project"
	"probe/internal/tool"
)

const checkEvery = 250 * time.Millisecond

type server struct {
	project project.Project
	env     environ.Env
	umask   int
	install buildinfo.Install
	host    *registry.Host
	tools   tool.Registry
	log     *zap.Logger
	// commandLine answers the probe binary.
	commandLine CommandLine
	// limits gives those that the daemon's children inherit.
	limits func() environ.Limits
	// stays means that it ends only when it is told to stop.
	stays bool

	socket   string
	identity os.FileInfo
	listener *net.UnixListener
	// cancel cancels every call.
	cancel      context.CancelFunc
	connections sync.WaitGroup

	mu      sync.Mutex
	retired bool
	busy    int
	idle    time.Duration
	since   time.Time
	// waiting are the clients that wait for the daemon's end.
	waiting []net.Conn
}

// serve is the project's daemon. It calls ready once it takes calls, and returns when it has
// retired and all that it started has ended. The caller must then end the process.
func serve(ctx context.Context, s *server, options coord.Options, ready func()) (err error) {
	s.install, err = buildinfo.Current()
	if err != nil {
		return err
	}
	s.host, err = registry.Start(ctx, s.project, s.install, options)
	if err != nil {
		return err
	}
	defer s.host.Stop()
	s.log = s.host.ServeAs(s)
	s.tools, s.limits = s.host.Tools(), sync.OnceValue(environ.ReadLimits)
	if err := s.listen(); err != nil {
		return err
	}
	s.log.Info("daemon started", zap.String("project", s.project.Root), zap.String("version", buildinfo.Version()), zap.String("broker", s.host.Address()))
	ready()

	ctx, s.cancel = context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() { s.watch(ctx) })
	s.accept(ctx)
	s.connections.Wait()
	s.cancel()
	watcher.Wait()
	s.log.Info("daemon stopping", zap.Int("waiting clients", len(s.waiting)))
	return nil
}

// listen replaces any stale socket. The client that starts a daemon holds the start lock, and
// has found that nothing answers there.
func (s *server) listen() (err error) {
	s.socket, err = socketPath(s.project, s.env)
	if err != nil {
		return err
	}
	if info, err := os.Lstat(s.socket); err == nil && info.Mode()&os.ModeSocket == 0 && s.env.Get("PROBE_SOCKET") != "" {
		return fault.New(fault.Config, "PROBE_SOCKET names %s, which exists and is not a socket. Name another path.", s.socket)
	}
	_ = os.Remove(s.socket)
	// The socket must be the owner's alone from its first moment. Nothing else makes files yet.
	s.umask = syscall.Umask(0o177)
	s.listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: s.socket, Net: "unix"})
	syscall.Umask(s.umask)
	if err != nil {
		return fmt.Errorf("listen: %w", err)
	}
	s.listener.SetUnlinkOnClose(false)
	s.identity, err = os.Lstat(s.socket)
	return err
}

func (s *server) accept(ctx context.Context) {
	for {
		conn, err := s.listener.AcceptUnix()
		if err == nil {
			s.connections.Go(func() { s.serve(ctx, conn) })
			continue
		}
		if s.isRetired() {
			return
		}
		s.log.Warn("accept failed", zap.Error(err))
		time.Sleep(checkEvery)
	}
}

// watch retires the daemon when it is idle, or when no client could find it any more.
func (s *server) watch(ctx context.Context) {
	ticker := time.NewTicker(checkEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			s.Retire(true)
			return
		case <-ticker.C:
		}
		s.mu.Lock()
		idle := !s.stays && s.busy == 0 && s.idle > 0 && time.Since(s.since) > s.idle
		s.mu.Unlock()
		if _, err := os.Stat(s.project.Root); idle || err != nil || !s.ownsSocket() {
			s.Retire(false)
		}
	}
}

func (s *server) ownsSocket() bool {
	info, err := os.Lstat(s.socket)
	return err == nil && os.SameFile(info, s.identity)
}

// Socket implements registry.Daemon.
func (s *server) Socket() string { return s.socket }

// Touch implements registry.Daemon.
func (s *server) Touch() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.since = time.Now()
}

// Stays implements registry.Daemon.
func (s *server) Stays() bool { return s.stays }

// Retire implements registry.Daemon. The socket goes before the listener does: a successor starts
// only when nothing answers, so this never removes a successor's socket.
func (s *server) Retire(cancel bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel {
		s.cancel()
	}
	if s.retired {
		return
	}
	s.retired = true
	if s.ownsSocket() {
		_ = os.Remove(s.socket)
	}
	_ = s.listener.Close()
}

func (s *server) isRetired() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.retired
}

// beginWork counts a call that keeps the daemon awake, unless the daemon has retired.
func (s *server) beginWork() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.retired {
		s.busy++
	}
	return !s.retired
}

func (s *server) endWork(idle *time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.busy, s.since = s.busy-1, time.Now()
	if idle != nil {
		s.idle = *idle
	}
}
