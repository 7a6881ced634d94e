package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// ackWait is how long a job that was pulled and not claimed stays out of the queue.
	ackWait = 2 * time.Second
	// checkEvery is how often the broker is asked whether it still has the jobs that wait.
	checkEvery = time.Second
	// abandonedAfter is when the broker drops the consumer of a coordinator that was killed.
	abandonedAfter = time.Minute
)

// announce repeats the run's offer, and finds the jobs whose runners have fallen silent. It counts
// beats and not time, so that none is lost to a pause of this process or of its connection.
func (r *Run) announce(ctx context.Context) {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		r.mu.Lock()
		for job, held := range r.open {
			held.silent++
			if held.claim == "" || !r.queue.Connected() {
				held.silent = 0
			} else if held.silent > missedBeats {
				r.end(Event{Type: Lost, Job: job, Runner: held.runner})
			}
		}
		r.mu.Unlock()
		r.offer()
	}
}

// offer tells the runners of the run as it is now, once it has terms or a job.
func (r *Run) offer() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.offered {
		return
	}
	offer := Offer{Version: Version, Run: r.id, Terms: r.terms, State: r.state, Waiting: map[Lane]int{}}
	for _, held := range r.open {
		if held.claim == "" && !held.queuedAt.IsZero() {
			offer.Waiting[held.lane]++
		}
	}
	if body, err := json.Marshal(offer); err == nil {
		_ = r.queue.conn.Publish(r.queue.subject(subjectOffer), body)
	}
}

// keepQueued puts each job in the broker's queue, and again whenever the broker has lost it.
func (r *Run) keepQueued(ctx context.Context) {
	ticker := time.NewTicker(checkEvery / 4)
	defer ticker.Stop()
	for checked := time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case <-r.unqueued:
		case <-ticker.C:
		}
		var err error
		if time.Since(checked) > checkEvery {
			err, checked = r.findForgotten(ctx), time.Now()
		}
		if err == nil {
			err = r.enqueue(ctx)
		}
		r.mu.Lock()
		r.trouble = err
		if err == nil {
			r.soundAt = time.Now()
		}
		r.mu.Unlock()
	}
}

// waiting lists the jobs that no runner has claimed, in the order in which they were published.
func (r *Run) waiting() []*holding {
	waiting := slices.DeleteFunc(slices.Collect(maps.Values(r.open)), func(held *holding) bool { return held.claim != "" })
	slices.SortFunc(waiting, func(a, b *holding) int { return a.order - b.order })
	return waiting
}

func (r *Run) enqueue(ctx context.Context) error {
	r.mu.Lock()
	fresh := slices.DeleteFunc(r.waiting(), func(held *holding) bool { return !held.queuedAt.IsZero() || r.state != stateOpen })
	r.mu.Unlock()
	if len(fresh) == 0 {
		return nil
	}
	defer r.offer()
	for _, held := range fresh {
		if err := r.enqueueOne(ctx, held); err != nil {
			delete(r.lanes, held.lane)
			return err
		}
		r.mu.Lock()
		held.queuedAt = time.Now()
		r.mu.Unlock()
	}
	return nil
}

func (r *Run) enqueueOne(ctx context.Context, held *holding) error {
	ctx, cancel := context.WithTimeout(ctx, replyWait)
	defer cancel()
	if r.lanes[held.lane] == nil {
		config := jetstream.ConsumerConfig{
			Durable: consumerName(held.lane, r.id), FilterSubject: r.queue.jobSubject(held.lane, r.id),
			AckPolicy: jetstream.AckExplicitPolicy, AckWait: ackWait, MaxAckPending: -1, InactiveThreshold: abandonedAfter, MemoryStorage: true,
		}
		consumer, err := r.queue.js.CreateOrUpdateConsumer(ctx, r.queue.stream(), config)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			err = r.queue.Declare(ctx)
			if err == nil {
				consumer, err = r.queue.js.CreateOrUpdateConsumer(ctx, r.queue.stream(), config)
			}
		}
		if err != nil {
			return err
		}
		r.lanes[held.lane] = consumer
	}
	_, err := r.queue.js.Publish(ctx, r.queue.jobSubject(held.lane, r.id), held.message)
	return err
}

// findForgotten marks the waiting jobs of a lane as not queued if the broker has fewer. A job that is
// queued twice is still granted once.
func (r *Run) findForgotten(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, replyWait)
	defer cancel()
	for _, lane := range []Lane{Batch, Interactive} {
		if len(r.longQueued(lane)) == 0 {
			continue
		}
		var kept int
		if consumer := r.lanes[lane]; consumer != nil {
			info, err := consumer.Info(ctx)
			switch {
			case errors.Is(err, jetstream.ErrConsumerNotFound), errors.Is(err, jetstream.ErrStreamNotFound):
				delete(r.lanes, lane)
			case err != nil:
				return err
			default:
				kept = int(info.NumPending) + info.NumAckPending
			}
		}
		if queued := r.longQueued(lane); kept < len(queued) {
			r.mu.Lock()
			for _, held := range queued {
				held.queuedAt = time.Time{}
			}
			r.mu.Unlock()
		}
	}
	return nil
}

func (r *Run) longQueued(lane Lane) []*holding {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(r.waiting(), func(held *holding) bool {
		return held.lane != lane || held.queuedAt.IsZero() || time.Since(held.queuedAt) < checkEvery
	})
}

// tidy removes what the run has in the broker. It only saves space: the broker drops it all in time.
func (r *Run) tidy(unfinished bool) {
	ctx, cancel := context.WithTimeout(context.Background(), heartbeat)
	defer cancel()
	for lane := range r.lanes {
		_ = r.queue.js.DeleteConsumer(ctx, r.queue.stream(), consumerName(lane, r.id))
	}
	if !unfinished {
		return
	}
	if stream, err := r.queue.js.Stream(ctx, r.queue.stream()); err == nil {
		_ = stream.Purge(ctx, jetstream.WithPurgeSubject(r.queue.jobSubject("*", r.id)))
	}
}
