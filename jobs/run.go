package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Run is the coordinator's side of one run's jobs. Its methods may be called concurrently.
type Run struct {
	queue *Queue
	id    string
	sub   *nats.Subscription
	// stop ends the goroutines of keep.go, which own lanes until then.
	stop     func()
	closing  sync.Once
	lanes    map[Lane]jetstream.Consumer
	unqueued chan struct{}

	mu      sync.Mutex
	offered bool
	terms   []byte
	source  Source
	// answers are the latest of the source, oldest first.
	answers   []*answer
	state     string
	open      map[string]*holding
	published int
	events    []Event
	wake      chan struct{}
	// trouble is why jobs cannot be queued, and soundAt is when they last could.
	trouble error
	soundAt time.Time
}

// holding is the state of a job that has not ended. claim is empty while it waits in the queue.
type holding struct {
	lane  Lane
	order int
	// message is what is queued. A payload that is too large for that is read from here.
	message, payload []byte
	queuedAt         time.Time

	claim, runner string
	silent, piece int
	partial       []byte
}

// Open starts a run. Its id must be unique in the project and may hold letters, digits, - and _.
func (q *Queue) Open(id string) (*Run, error) {
	if err := checkToken("run", id); err != nil {
		return nil, err
	}
	run := &Run{
		queue: q, id: id, state: stateOpen, open: map[string]*holding{}, lanes: map[Lane]jetstream.Consumer{},
		wake: make(chan struct{}, 1), unqueued: make(chan struct{}, 1), soundAt: time.Now(),
	}
	reports, err := q.conn.Subscribe(q.subject(subjectReport, id), run.receive)
	if err != nil {
		return nil, fmt.Errorf("listen for results: %w", err)
	}
	arrivals, err := q.conn.Subscribe(q.subject(subjectHello), func(*nats.Msg) { run.offer() })
	if err != nil {
		return nil, errors.Join(fmt.Errorf("listen for runners: %w", err), reports.Unsubscribe())
	}
	fetches := make(chan *nats.Msg, waitingFetches)
	fetching, err := q.conn.ChanSubscribe(q.subject(subjectFetch, id), fetches)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("listen for runners: %w", err), reports.Unsubscribe(), arrivals.Unsubscribe())
	}
	ctx, cancel := context.WithCancel(q.closed)
	var own sync.WaitGroup
	own.Go(func() { run.serveFetches(ctx, fetches) })
	own.Go(func() { run.announce(ctx) })
	own.Go(func() { run.keepQueued(ctx) })
	q.group.Go(own.Wait)
	run.sub, run.stop = reports, func() {
		_ = arrivals.Unsubscribe()
		_ = fetching.Unsubscribe()
		cancel()
		own.Wait()
	}
	return run, nil
}

// SetTerms says which runners may take the run's jobs, and must come before the first. The terms are JSON
// that goes with each offer. The source, which may be nil, gives a runner what it needs to meet them.
func (r *Run) SetTerms(terms json.RawMessage, source Source) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.terms, r.source = terms, source
}

// Announce offers the run before it has a job.
func (r *Run) Announce() {
	r.mu.Lock()
	r.offered = true
	r.mu.Unlock()
	r.offer()
}

// Publish queues a job as soon as the broker lets it, filling in its version and run. Its end is an event of type Done or Lost.
func (r *Run) Publish(lane Lane, job Job) (err error) {
	job.Version, job.Run, job.Attempt = Version, r.id, max(job.Attempt, 1)
	held, message := &holding{lane: lane}, queued{Job: job}
	if len(job.Payload) > r.queue.pieceSize() {
		held.payload, message.Payload, message.Large = job.Payload, nil, true
	}
	held.message, err = json.Marshal(message)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.published++
	held.order, r.open[job.ID], r.offered = r.published, held, true
	nudge(r.unqueued)
	return nil
}

// queued is a job as it waits in the broker.
type queued struct {
	Job
	Large bool `json:"large,omitempty"`
}

// Trouble says why jobs cannot be queued, and for how long that has been so. It is nil if they can.
func (r *Run) Trouble() (time.Duration, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Since(r.soundAt), r.trouble
}

// Next waits for the next event. Events of one job come in order. Only one goroutine may wait.
func (r *Run) Next(ctx context.Context) (Event, error) {
	for {
		r.mu.Lock()
		if len(r.events) > 0 {
			event := r.events[0]
			r.events = r.events[1:]
			r.mu.Unlock()
			return event, nil
		}
		r.mu.Unlock()
		select {
		case <-r.wake:
		case <-ctx.Done():
			return Event{}, context.Cause(ctx)
		}
	}
}

// Abandon reports a runner's job as lost at once, when the runner is known to be dead.
func (r *Run) Abandon(runner string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for job, held := range r.open {
		if held.runner == runner {
			r.end(Event{Type: Lost, Job: job, Runner: runner})
		}
	}
}

// Drain starts no further job, cancels the running ones without hurrying them, and waits for those until ctx ends.
// Their events are dropped. Close must follow.
func (r *Run) Drain(ctx context.Context) { r.cancelJobs(ctx, stateDraining) }

func (r *Run) cancelJobs(ctx context.Context, state string) {
	r.mu.Lock()
	r.state = state
	r.mu.Unlock()
	for r.offer(); r.anyRunning(); {
		if _, err := r.Next(ctx); err != nil {
			return
		}
	}
}

// Close drops the queued jobs, cancels the running ones, and waits for those until ctx ends. It is safe to call twice.
func (r *Run) Close(ctx context.Context) {
	r.closing.Do(func() {
		r.mu.Lock()
		unfinished := len(r.open) > 0
		r.mu.Unlock()
		// A runner that misses the offer finds out all the same: a claim or a heartbeat of a closed run is refused.
		r.cancelJobs(ctx, stateClosing)
		r.stop()
		r.mu.Lock()
		r.state = stateEnded
		r.mu.Unlock()
		r.offer()
		r.tidy(unfinished)
		_ = r.sub.Unsubscribe()
	})
}

func (r *Run) anyRunning() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, held := range r.open {
		if held.claim != "" {
			return true
		}
	}
	return false
}

func (r *Run) receive(msg *nats.Msg) {
	if msg.Header.Get(headerType) == typeRead {
		_ = msg.RespondMsg(r.read(msg))
		return
	}
	r.mu.Lock()
	reply := replyNo
	if r.accept(msg) {
		reply = replyYes
	}
	r.mu.Unlock()
	if msg.Reply != "" {
		// A runner that hears nothing asks again.
		_ = msg.Respond([]byte(reply))
	}
}

// read answers with a piece and the whole size, or without a size if there is nothing to read.
func (r *Run) read(msg *nats.Msg) *nats.Msg {
	r.mu.Lock()
	defer r.mu.Unlock()
	held := r.open[msg.Header.Get(headerJob)]
	if held == nil {
		return &nats.Msg{}
	}
	whole := held.payload
	offset, _ := strconv.Atoi(msg.Header.Get(headerPiece))
	piece := whole[min(max(offset, 0), len(whole)):]
	return &nats.Msg{Data: piece[:min(len(piece), r.queue.pieceSize())], Header: nats.Header{headerSize: {strconv.Itoa(len(whole))}}}
}

// accept applies one message from a runner, and reports whether the runner should go on.
func (r *Run) accept(msg *nats.Msg) bool {
	kind, claim := msg.Header.Get(headerType), msg.Header.Get(headerClaim)
	event := Event{Type: EventType(kind), Job: msg.Header.Get(headerJob), Runner: msg.Header.Get(headerRunner)}
	held := r.open[event.Job]
	switch {
	case held == nil || claim == "":
		return false
	case kind == typeClaim:
		return r.grant(held, claim, event)
	case held.claim != claim:
		return false
	}
	held.silent = 0
	switch {
	case kind == typeAlive:
		return r.state == stateOpen || r.state == stateDraining
	case kind == typeReturn:
		r.end(Event{Type: Lost, Job: event.Job, Runner: event.Runner, Returned: true})
		return true
	case event.Type == Progress:
		event.Payload = msg.Data
		r.emit(event)
		return true
	}

	if piece, _ := strconv.Atoi(msg.Header.Get(headerPiece)); piece != held.piece+1 {
		return piece == held.piece
	}
	held.piece++
	held.partial = append(held.partial, msg.Data...)
	if kind == typePart {
		return true
	}
	payload := held.partial
	held.partial = nil
	if event.Type == Done {
		if len(payload) > 0 {
			event.Err = &Error{ID: "runner", Message: "a runner failed without a readable reason"}
			_ = json.Unmarshal(payload, event.Err)
		}
		r.end(event)
		return true
	}
	event.Payload = payload
	r.emit(event)
	return true
}

func (r *Run) grant(held *holding, claim string, event Event) bool {
	switch {
	case held.claim == claim:
		return true
	case held.claim != "" || r.state != stateOpen:
		return false
	}
	held.claim, held.runner = claim, event.Runner
	event.Type = Started
	r.emit(event)
	return true
}

func (r *Run) end(event Event) {
	delete(r.open, event.Job)
	r.emit(event)
}

func (r *Run) emit(event Event) {
	r.events = append(r.events, event)
	nudge(r.wake)
}
