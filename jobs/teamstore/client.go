// Package teamstore is a team's store on NATS: what trusted runs have seen pass, and what anyone has seen fail.
//
// It has three buckets. Writers put signed summaries of their runs, and their reds, in one key-value bucket, and
// the runs' bulky packs in an object store. Readers have a bucket of their own for reds, so that they cannot crowd
// out a writer's. A red needs no signature, since it can only make more tests run.
//
// All times are the server's, so no two clocks need agree. The package knows nothing of what a summary or a pack holds.
package teamstore

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// ReaderName is the user as whom a password is sent.
const ReaderName = "reader"

// ErrDenied means that the server's permissions forbid what was asked.
var ErrDenied = errors.New("its permissions forbid that")

// login matches the user and password, or the token, of each address in a list.
var login = regexp.MustCompile(`[^,/]*@`)

// Options says which store to use, and as whom.
type Options struct {
	// URL may list several servers, with commas between them, and may have a user and password, or a token.
	URL      string
	Password string
	// Credentials names a NATS credentials file, and Authority a PEM file with the one that signed the server's certificate.
	Credentials, Authority string
	// Key is a writer's, and zero for a reader.
	Key Key
	// Project keeps projects that share a store apart. It may hold letters, digits, - and _.
	Project string
}

// Client uses one project's part of a store. It connects when it must, and again after a failure.
// Each method returns once its context has ended, whatever the server does. It is for one goroutine.
type Client struct {
	options Options
	conn    *nats.Conn
	js      jetstream.JetStream
	line    *line
}

// NewClient does not connect yet.
func NewClient(options Options) *Client { return &Client{options: options} }

// Options are those that the client was made with.
func (c *Client) Options() Options { return c.options }

// Close ends the connection, if there is one.
func (c *Client) Close() {
	if c.conn != nil {
		c.line.cut()
		c.conn.Close()
		c.conn = nil
	}
}

// do runs an exchange with the server. NATS reports a forbidden request apart from the request, which would wait in vain.
func (c *Client) do(ctx context.Context, exchange func(context.Context) error) error {
	if c.conn == nil || !c.conn.IsConnected() {
		c.Close()
		c.line = &line{}
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	c.line.abort.Store(&abort)
	defer context.AfterFunc(ctx, c.line.cut)()

	var err error
	if c.conn == nil {
		err = c.connect(ctx)
	}
	if err == nil {
		err = exchange(ctx)
	}
	if ctx.Err() == nil {
		return err
	}
	c.Close()
	if err != nil {
		return context.Cause(ctx)
	}
	return nil
}

func (c *Client) connect(ctx context.Context) error {
	line := c.line
	settings := []nats.Option{
		nats.Name("probe"), nats.NoReconnect(), nats.SkipHostLookup(), nats.SetCustomDialer(dialer{ctx, line}),
		// The context bounds each wait. Pings find a kept connection that was cut without a word.
		nats.Timeout(time.Hour), nats.PingInterval(15 * time.Second),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if errors.Is(err, nats.ErrPermissionViolation) {
				(*line.abort.Load())(ErrDenied)
			}
		}),
	}
	if c.options.Password != "" {
		settings = append(settings, nats.UserInfo(ReaderName, c.options.Password))
	}
	if c.options.Authority != "" {
		settings = append(settings, nats.Secure(&tls.Config{MinVersion: tls.VersionTLS12}), nats.RootCAs(c.options.Authority))
	}
	if c.options.Credentials != "" {
		settings = append(settings, nats.UserCredentials(c.options.Credentials))
	}

	var conn *nats.Conn
	var err error
	byKey := !c.options.Key.IsZero() && c.options.Credentials == ""
	if byKey {
		// NATS would send an address's login, which is the readers', in place of the key.
		conn, err = nats.Connect(login.ReplaceAllString(c.options.URL, ""), append(settings, nats.Nkey(c.options.Key.Public(), c.options.Key.signNonce))...)
	}
	// A server that does not know the key may still let its holder in as someone else.
	if !byKey || errors.Is(err, nats.ErrNkeysNotSupported) || errors.Is(err, nats.ErrAuthorization) {
		conn, err = nats.Connect(c.options.URL, settings...)
	}
	if err != nil {
		return err
	}
	c.conn = conn
	c.js, err = jetstream.New(conn)
	return err
}

// line is the socket under a connection. Closing it is the one way to end a write to a server that has stopped reading.
type line struct {
	// abort ends the exchange that is under way.
	abort atomic.Pointer[context.CancelCauseFunc]

	mu     sync.Mutex
	socket net.Conn
	isCut  bool
}

func (l *line) cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.isCut = true
	if l.socket != nil {
		_ = l.socket.Close()
	}
}

type dialer struct {
	ctx  context.Context
	line *line
}

// Dial implements nats.CustomDialer.
func (d dialer) Dial(network, address string) (net.Conn, error) {
	socket, err := new(net.Dialer).DialContext(d.ctx, network, address)
	if err != nil {
		return nil, err
	}
	d.line.mu.Lock()
	defer d.line.mu.Unlock()
	if d.line.isCut {
		return nil, errors.Join(net.ErrClosed, socket.Close())
	}
	d.line.socket = socket
	return socket, nil
}

// maxAtOnce bounds the requests that are under way together.
const maxAtOnce = 64

// each does count things side by side, and returns the first one's error that has any.
func each(count int, do func(i int) error) error {
	failures, turns := make([]error, count), make(chan struct{}, maxAtOnce)
	var group sync.WaitGroup
	for i := range count {
		turns <- struct{}{}
		group.Go(func() {
			failures[i] = do(i)
			<-turns
		})
	}
	group.Wait()
	return cmp.Or(failures...)
}
