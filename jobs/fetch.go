package jobs

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// fetchPiece is the most that one message of a fetch carries. It is small, so that heartbeats get through on a slow line.
	fetchPiece = 128 << 10
	// pieceWait bounds the request for one piece, and stallWait all tries of it.
	pieceWait = 5 * time.Second
	stallWait = time.Minute
	// keptAnswers is how many answers a run holds for the runners that are reading them.
	keptAnswers = 32
	// A run serves fetchesAtOnce requests, and drops any beyond the waitingFetches next, whose runners then ask again.
	fetchesAtOnce  = 16
	waitingFetches = 1024

	// headerObject names an answer by its hash. headerStored says that the object store has it, and the reply does not.
	headerObject = "Probe-Object"
	headerStored = "Probe-Stored"
	// headerDirect asks for the answer without the object store.
	headerDirect = "Probe-Direct"
	// headerFailed says that the reply is the reason for which there is no answer.
	headerFailed = "Probe-Failed"
)

// Source answers a runner's request for a run's files. It gives one request the same answer each time, and is called concurrently.
type Source func(request []byte) ([]byte, error)

// answer is a source's, which is made once and stored once for all runners that ask the same.
type answer struct {
	request string
	make    func() (object, error)
	store   sync.Once
	stored  bool
}

// object is content that is named by its hash.
type object struct {
	name    string
	content []byte
}

// answerTo returns nil if the run has no source.
func (r *Run) answerTo(request []byte) *answer {
	r.mu.Lock()
	defer r.mu.Unlock()
	source := r.source
	if source == nil {
		return nil
	}
	found := &answer{request: string(request), make: sync.OnceValues(func() (object, error) {
		content, err := source(request)
		sum := sha256.Sum256(content)
		return object{name: hex.EncodeToString(sum[:]), content: content}, err
	})}
	if at := slices.IndexFunc(r.answers, func(a *answer) bool { return a.request == found.request }); at >= 0 {
		found = r.answers[at]
		r.answers = slices.Delete(r.answers, at, at+1)
	}
	r.answers = append(r.answers[max(len(r.answers)+1-keptAnswers, 0):], found)
	return found
}

// serveFetches answers requests until ctx ends.
func (r *Run) serveFetches(ctx context.Context, requests <-chan *nats.Msg) {
	var serving sync.WaitGroup
	defer serving.Wait()
	for busy := make(chan struct{}, fetchesAtOnce); ; {
		select {
		case <-ctx.Done():
			return
		case msg := <-requests:
			busy <- struct{}{}
			serving.Go(func() {
				// A runner that hears nothing asks again.
				_ = msg.RespondMsg(r.serveFetch(ctx, msg))
				<-busy
			})
		}
	}
}

// serveFetch replies with a piece of the answer, or with its name in the object store if it takes several.
func (r *Run) serveFetch(ctx context.Context, msg *nats.Msg) *nats.Msg {
	a := r.answerTo(msg.Data)
	if a == nil {
		return &nats.Msg{Data: []byte("the run has no files"), Header: nats.Header{headerFailed: {replyYes}}}
	}
	whole, err := a.make()
	if err != nil {
		return &nats.Msg{Data: []byte(err.Error()), Header: nats.Header{headerFailed: {replyYes}}}
	}
	reply := &nats.Msg{Header: nats.Header{headerObject: {whole.name}, headerSize: {strconv.Itoa(len(whole.content))}}}
	size := min(fetchPiece, r.queue.pieceSize())
	if len(whole.content) > size && msg.Header.Get(headerDirect) == "" {
		a.store.Do(func() { a.stored = r.queue.putObject(ctx, whole) == nil })
		if a.stored {
			reply.Header.Set(headerStored, replyYes)
			return reply
		}
	}
	offset, _ := strconv.Atoi(msg.Header.Get(headerPiece))
	rest := whole.content[min(max(offset, 0), len(whole.content)):]
	reply.Data = rest[:min(len(rest), size)]
	return reply
}

// fetcher is a runner's way to one run's source.
type fetcher struct {
	ctx   context.Context
	queue *Queue
	run   string
	// direct is set once the object store has failed this runner.
	direct atomic.Bool
}

// fetch returns the source's answer. It outlasts a broken connection, and a broker that has lost everything.
func (f *fetcher) fetch(request []byte) ([]byte, error) {
	var whole object
	for {
		reply, err := f.ask(request, len(whole.content))
		if err != nil {
			return nil, err
		}
		name := reply.Header.Get(headerObject)
		size, _ := strconv.Atoi(reply.Header.Get(headerSize))
		switch {
		case reply.Header.Get(headerFailed) != "":
			return nil, errors.New(string(reply.Data))
		case reply.Header.Get(headerStored) != "":
			if content, err := f.queue.getObject(f.ctx, name, size); err == nil {
				return content, nil
			}
			f.direct.Store(true)
		case len(whole.content) > 0 && name != whole.name:
			return nil, errors.New("the coordinator's answer changed while it was being read")
		default:
			whole = object{name: name, content: append(whole.content, reply.Data...)}
			if len(whole.content) >= size {
				return whole.content, nil
			}
		}
	}
}

func (f *fetcher) ask(request []byte, offset int) (*nats.Msg, error) {
	msg := &nats.Msg{Subject: f.queue.subject(subjectFetch, f.run), Data: request, Header: nats.Header{headerPiece: {strconv.Itoa(offset)}}}
	if offset > 0 || f.direct.Load() {
		msg.Header.Set(headerDirect, replyYes)
	}
	for until := time.Now().Add(stallWait); ; {
		ctx, cancel := context.WithTimeout(f.ctx, pieceWait)
		reply, err := f.queue.conn.RequestMsgWithContext(ctx, msg)
		cancel()
		if err == nil {
			return reply, nil
		}
		if time.Now().After(until) || !pause(f.ctx, retryPause) {
			return nil, fmt.Errorf("the coordinator's files did not arrive: %w", err)
		}
	}
}
