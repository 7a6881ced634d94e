package jobs

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
)

// offerFiles opens a run whose source answers each request with the same megabyte, after it has called asked.
func (r rig) offerFiles(asked func()) (coordinator *Queue, content []byte) {
	content = make([]byte, 1<<20)
	_, _ = rand.Read(content)
	coordinator = r.connect("p")
	r.check(coordinator.Declare(r.ctx))
	run, err := coordinator.Open("r")
	r.check(err)
	run.SetTerms(nil, func(request []byte) ([]byte, error) {
		asked()
		if len(request) > 0 {
			return nil, errors.New("no such file")
		}
		return content, nil
	})
	r.check(coordinator.conn.Flush())
	return coordinator, content
}

func (r rig) wantFetched(content []byte) {
	r.Helper()
	f := &fetcher{ctx: r.ctx, queue: r.connect("p"), run: "r"}
	if got, err := f.fetch(nil); err != nil || !bytes.Equal(got, content) {
		r.Fatalf("got %d of %d bytes: %v", len(got), len(content), err)
	}
}

func TestFilesAreUploadedOnceAndOnlyWhenAskedFor(t *testing.T) {
	r := newRig(t)
	var asked atomic.Int32
	coordinator, content := r.offerFiles(func() { asked.Add(1) })
	streams := func() int { return r.broker.server.GlobalAccount().JetStreamUsage().Streams }
	if streams() != 1 {
		t.Errorf("there are %d streams before any fetch", streams())
	}
	for range 3 {
		r.wantFetched(content)
	}
	if sent := coordinator.conn.Stats().OutBytes; asked.Load() != 1 || sent > uint64(len(content))*11/10 {
		t.Errorf("the source was asked %d times, and %d bytes were sent", asked.Load(), sent)
	}
	if _, err := (&fetcher{ctx: r.ctx, queue: coordinator, run: "r"}).fetch([]byte("other")); err == nil || err.Error() != "no such file" {
		t.Errorf("the source's error came as %v", err)
	}
	coordinator.Retire()
	if streams() != 0 {
		t.Errorf("%d streams are left", streams())
	}
	// The coordinator still takes the object for stored.
	r.wantFetched(content)
}

func TestFilesArriveWhateverTheAccountAllows(t *testing.T) {
	for name, limits := range map[string]server.JetStreamAccountLimits{
		"one stream": {MaxStreams: 1, MaxStore: -1}, "no room": {MaxStreams: -1, MaxStore: 1 << 20}, "two streams": {MaxStreams: 2, MaxStore: 20 << 20},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			limits.MaxMemory, limits.MaxConsumers, limits.MaxAckPending, limits.MaxBytesRequired = -1, -1, -1, true
			r.check(r.broker.server.GlobalAccount().UpdateJetStreamLimits(map[string]server.JetStreamAccountLimits{"": limits}))
			_, content := r.offerFiles(func() {})
			r.wantFetched(content)
			// An object store does not keep another project from its queue.
			r.check(r.connect("other").Declare(r.ctx))
			r.wantFetched(content)
		})
	}
}

func TestFetchOutlastsARestartOfTheBroker(t *testing.T) {
	r := newRig(t)
	asked, restarted := make(chan struct{}), make(chan struct{})
	_, content := r.offerFiles(func() {
		close(asked)
		<-restarted
	})
	ctx, fetched := context.WithCancelCause(r.ctx)
	defer fetched(nil)
	f := &fetcher{ctx: r.ctx, queue: r.connect("p"), run: "r"}
	var got []byte
	go func() {
		var err error
		got, err = f.fetch(nil)
		fetched(err)
	}()
	r.check(wait(r.ctx, asked))
	_, port, _ := net.SplitHostPort(r.broker.Address())
	number, _ := strconv.Atoi(port)
	r.broker.Stop()
	broker, err := StartBroker(BrokerOptions{Dir: t.TempDir(), Port: number, Token: r.broker.Token()})
	close(restarted)
	r.check(err)
	defer broker.Stop()

	<-ctx.Done()
	if !bytes.Equal(got, content) {
		t.Errorf("got %d of %d bytes: %v", len(got), len(content), context.Cause(ctx))
	}
}

func TestProjectsAreFoundByTheirCoordinators(t *testing.T) {
	r := newRig(t)
	for _, project := range []string{"one", "one", "two"} {
		coordinator := r.connect(project)
		r.check(errors.Join(coordinator.Advertise(), coordinator.conn.Flush()))
	}
	// A busy coordinator may answer too late for one call.
	var projects []string
	for asker := r.connect("runner"); len(projects) < 2 && r.ctx.Err() == nil; {
		var err error
		projects, err = asker.Projects(r.ctx)
		r.check(err)
	}
	slices.Sort(projects)
	if !slices.Equal(projects, []string{"one", "two"}) {
		t.Errorf("found %v", projects)
	}
}
