package jobs

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// Runners and coordinators speak every heartbeat. A runner that misses missedBeats has lost its job.
	heartbeat   = 500 * time.Millisecond
	missedBeats = 6
	// replyWait bounds one request; retryPause separates tries.
	replyWait  = 2 * time.Second
	retryPause = 100 * time.Millisecond
	// pingEvery finds a connection that was cut without a word.
	pingEvery = 2 * time.Second
)

// ErrRefused means that the broker answers and will not have this client: its token, credentials or TLS are wrong.
var ErrRefused = errors.New("the broker refused the connection")

// ErrNoTLS comes with ErrRefused when TLS is required and the broker has none.
var ErrNoTLS = nats.ErrSecureConnWanted

// Options says which queue to join.
type Options struct {
	// URL may list several servers, with commas between them.
	URL   string
	Token string
	// CurrentToken, if set, is asked at each connection in place of Token.
	CurrentToken func() string
	// Credentials names a NATS credentials file.
	Credentials string
	// TLS, if set, is required, unless AllowPlain leaves the choice to the broker.
	TLS        *tls.Config
	AllowPlain bool
	// Project keeps projects that share a broker apart. It may hold letters, digits, - and _.
	Project string
}

// Queue is one connection to a project's work queue, for a coordinator or a runner.
type Queue struct {
	conn    *nats.Conn
	js      jetstream.JetStream
	project string
	// closed ends when the connection has, for good.
	closed  context.Context
	group   sync.WaitGroup
	roster  roster
	objects objects
}

// Connect joins the project's queue. The connection heals by itself, unless the broker refuses it.
func Connect(_ context.Context, options Options) (*Queue, error) {
	if options.AllowPlain {
		plain := options
		plain.TLS = nil
		// A broker that wants TLS gets it all the same, but only with a certificate that the system trusts.
		queue, err := connect(plain)
		if !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), "x509:") {
			return queue, err
		}
	}
	return connect(options)
}

func connect(options Options) (*Queue, error) {
	if err := checkToken("project", options.Project); err != nil {
		return nil, err
	}
	closed, markClosed := context.WithCancel(context.Background())
	settings := []nats.Option{
		nats.Name("probe"), nats.MaxReconnects(-1), nats.ReconnectWait(retryPause), nats.ReconnectJitter(retryPause, retryPause),
		nats.PingInterval(pingEvery), nats.MaxPingsOutstanding(3), nats.ClosedHandler(func(*nats.Conn) { markClosed() }),
		// Every request has a timeout and is tried again, so nothing need be said or saved up meanwhile.
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}), nats.ReconnectBufSize(-1),
	}
	if options.CurrentToken != nil {
		settings = append(settings, nats.TokenHandler(options.CurrentToken))
	} else if options.Token != "" {
		settings = append(settings, nats.Token(options.Token))
	}
	if options.Credentials != "" {
		settings = append(settings, nats.UserCredentials(options.Credentials))
	}
	if options.TLS != nil {
		settings = append(settings, nats.Secure(options.TLS))
	}
	conn, err := nats.Connect(options.URL, settings...)
	if err != nil {
		markClosed()
		return nil, connectionError(err)
	}
	q := &Queue{conn: conn, project: options.Project, closed: closed}
	q.js, err = jetstream.New(conn)
	if err != nil {
		conn.Close()
		return nil, err
	}
	return q, nil
}

func connectionError(err error) error {
	text := strings.ToLower(err.Error())
	for _, sign := range []string{"authoriz", "authentic", "tls:", "x509:", "secure connection", "nkey", "jwt"} {
		if strings.Contains(text, sign) {
			return fmt.Errorf("%w: %w", ErrRefused, err)
		}
	}
	return fmt.Errorf("connect to the broker: %w", err)
}

// Connected reports whether the broker is within reach now.
func (q *Queue) Connected() bool { return q.conn.IsConnected() }

// Close ends the connection. It is safe to call twice.
func (q *Queue) Close() {
	q.conn.Close()
	q.group.Wait()
}

// pieceSize leaves room for headers.
func (q *Queue) pieceSize() int { return int(min(q.conn.MaxPayload(), maxMessageBytes) / 2) }

func (q *Queue) stream() string { return streamPrefix + q.project }

func consumerName(lane Lane, run string) string { return string(lane) + "_" + run }

func (q *Queue) subject(parts ...string) string {
	return "probe." + q.project + "." + strings.Join(parts, ".")
}

func (q *Queue) jobSubject(lane Lane, run string) string { return q.subject("job", string(lane), run) }

// The subjects besides those of jobs.
const (
	// subjectOffer carries each run's Offer to the runners, and subjectPresence each runner's Presence back.
	subjectOffer    = "offer"
	subjectPresence = "presence"
	// subjectHello has every run offered at once, for a runner that has just arrived.
	subjectHello = "hello"
	// subjectReport, with a run's id after it, takes what a runner says of that run.
	subjectReport = "report"
	// subjectFetch, likewise, takes a runner's requests for that run's files.
	subjectFetch = "fetch"
)

// What a runner says of a run. The payload is the body; the rest are headers.
const (
	headerType   = "Probe-Type"
	headerJob    = "Probe-Job"
	headerRunner = "Probe-Runner"
	// headerClaim names one delivery of a job to one runner.
	headerClaim = "Probe-Claim"
	// headerPiece numbers a claim's acknowledged messages, so that a repeated one is ignored. In a read it is an offset.
	headerPiece = "Probe-Piece"
	// headerSize is the whole length of what is being read.
	headerSize = "Probe-Size"

	typeClaim  = "claim"
	typeAlive  = "alive"
	typeReturn = "return"
	// typePart is the start of a payload that the next message continues.
	typePart = "part"
	// typeRead asks for a piece of a large job's payload.
	typeRead = "read"

	replyYes = "yes"
	replyNo  = "no"
)

// pause waits, and reports whether ctx is still alive.
func pause(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}

// nudge wakes the goroutine that waits on a channel of capacity one.
func nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
