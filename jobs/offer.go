package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"time"

	"github.com/nats-io/nats.go"
)

// The states of a run. One that is draining takes no claim, and wants its running jobs cancelled.
// One that is closing also wants them to hurry.
const (
	stateOpen     = "open"
	stateDraining = "draining"
	stateClosing  = "closing"
	stateEnded    = "ended"
)

const (
	// goneBeats is how many beats without an offer mean that the coordinator is gone.
	goneBeats = 40
	// weighAgain is how long a refusal stands, since its cause may pass.
	weighAgain = 2 * time.Second
)

// ErrNotMine is how Admit passes over a run without a word.
var ErrNotMine = errors.New("the run is for other runners")

// Offer is what a coordinator says of a run, every heartbeat and whenever it queues a job.
type Offer struct {
	Version int             `json:"version"`
	Run     string          `json:"run"`
	Terms   json.RawMessage `json:"terms,omitempty"`
	State   string          `json:"state"`
	Waiting map[Lane]int    `json:"waiting,omitempty"`
}

// offered is what a runner knows of a run. All but the contexts are guarded by the worker's lock.
type offered struct {
	Offer
	// open ends when the run's jobs are no longer wanted, patient when they must hurry, and ended when nobody is waiting for them.
	open, patient, ended   context.Context
	cancel, hurry, abandon context.CancelFunc
	silent                 int
	weighing, weighed      bool
	// refusal is why the runner takes no work, since refusedAt.
	refusal   error
	refusedAt time.Time
	// served orders the runs, so that slots take them in turns.
	served int
}

func (o *offered) admitted() bool { return o.weighed && o.refusal == nil }

func (w *worker) receiveOffer(msg *nats.Msg) {
	var offer Offer
	if json.Unmarshal(msg.Data, &offer) != nil || checkToken("run", offer.Run) != nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	run := w.runs[offer.Run]
	if w.ctx.Err() != nil || (run == nil && offer.State != stateOpen) {
		return
	}
	if run == nil {
		run = &offered{Offer: Offer{Run: offer.Run}}
		run.ended, run.abandon = context.WithCancel(w.ctx)
		run.patient, run.hurry = context.WithCancel(run.ended)
		run.open, run.cancel = context.WithCancel(run.patient)
		w.runs[offer.Run] = run
	}
	run.Waiting, run.State, run.silent = offer.Waiting, offer.State, 0
	switch {
	case offer.State == stateEnded:
		w.forget(run)
	case offer.State == stateClosing:
		run.hurry()
	case offer.State == stateDraining:
		run.cancel()
	case run.admitted():
		w.changed.Broadcast()
	case !run.weighing && (!run.weighed || (time.Since(run.refusedAt) > weighAgain && !errors.Is(run.refusal, ErrNotMine))):
		run.weighing = true
		w.group.Go(func() { w.weigh(run, offer) })
	}
}

func (w *worker) weigh(run *offered, offer Offer) {
	var refusal error
	if offer.Version != Version {
		refusal = fmt.Errorf("its protocol has version %d, and the coordinator's has %d", Version, offer.Version)
	} else if w.Admit != nil {
		source := &fetcher{ctx: run.ended, queue: w.queue, run: offer.Run}
		refusal = w.Admit(run.ended, offer, source.fetch)
	}
	w.decide(run, refusal)
}

func (w *worker) decide(run *offered, refusal error) {
	w.mu.Lock()
	run.weighing, run.weighed, run.refusal, run.refusedAt = false, true, refusal, time.Now()
	switch {
	case errors.Is(refusal, ErrNotMine):
	case w.runs[run.Run] != run:
		// It ended while it was being weighed.
		w.tellEnd(run)
	case refusal != nil:
		w.refusal = refusal.Error()
	default:
		w.refusal = ""
	}
	w.changed.Broadcast()
	w.mu.Unlock()
	w.present(false)
}

// forget and tellEnd are called with the lock held.
func (w *worker) forget(run *offered) {
	run.abandon()
	delete(w.runs, run.Run)
	if run.weighed && !errors.Is(run.refusal, ErrNotMine) {
		w.tellEnd(run)
	}
}

func (w *worker) tellEnd(run *offered) {
	last := run.admitted() && run.State != stateOpen
	for other := range maps.Values(w.runs) {
		last = last && !other.admitted()
	}
	if w.Ended != nil {
		w.Ended(run.Run, last)
	}
}

// beat says that the runner is there, and forgets the runs whose coordinators are not.
func (w *worker) beat() {
	for w.present(false); pause(w.ctx, heartbeat); w.present(false) {
		w.mu.Lock()
		for _, run := range w.runs {
			run.silent++
			if run.silent > goneBeats {
				w.forget(run)
			}
		}
		w.mu.Unlock()
	}
}

func (w *worker) present(gone bool) {
	host, _ := os.Hostname()
	p := Presence{ID: w.ID, Host: host, PID: os.Getpid(), Slots: len(w.Slots), Runs: map[string]string{}, Lacks: map[string][]string{}, Gone: gone}
	w.mu.Lock()
	defer w.mu.Unlock()
	p.Refusal = w.refusal
	for id, run := range w.runs {
		if run.admitted() {
			p.Runs[id] = ""
		} else if run.weighed && !errors.Is(run.refusal, ErrNotMine) {
			p.Runs[id] = run.refusal.Error()
		} else if run.weighing {
			p.Preparing = append(p.Preparing, id)
		}
		if run.admitted() && w.Lacks != nil && len(w.Lacks(id)) > 0 {
			p.Lacks[id] = w.Lacks(id)
		}
	}
	if body, err := json.Marshal(p); err == nil {
		_ = w.queue.conn.Publish(w.queue.subject(subjectPresence), body)
	}
}
