package jobs

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

var errUnwanted = errors.New("the coordinator no longer wants this job")

// take claims a job that was pulled, and does it. It returns the handler's error if that gave the job back.
func (w *worker) take(run *offered, msg jetstream.Msg, handle Handler) error {
	var job queued
	if json.Unmarshal(msg.Data(), &job) != nil || job.Run != run.Run {
		_ = msg.Term()
		return nil
	}
	c := &claim{ctx: run.ended, queue: w.queue, job: job.Job, runner: w.ID, id: rand.Text()}
	_, err := c.insist(c.message(typeClaim, nil))
	// From here the coordinator watches the job. If the ack is lost, the next claim is refused.
	if err == nil || errors.Is(err, errUnwanted) {
		_ = msg.Ack()
	}
	if err != nil {
		// The claim may have been granted all the same.
		c.giveBack()
		return nil
	}

	ctx, cancel := context.WithCancel(run.open)
	defer cancel()
	patient, hurry := context.WithCancel(run.patient)
	defer hurry()
	job.Hurry = patient.Done()
	beating, stopBeating := context.WithCancel(run.ended)
	var beat sync.WaitGroup
	beat.Go(func() {
		c.keepAlive(beating, func() {
			cancel()
			hurry()
		})
	})
	defer beat.Wait()
	defer stopBeating()

	if job.Large {
		job.Payload, err = c.read()
	}
	if err == nil {
		err = handle(ctx, job.Job, c)
	}
	if w.ctx.Err() == nil && !errors.Is(err, ErrReturned) {
		c.finish(err)
		return nil
	}
	c.giveBack()
	return err
}

// giveBack only saves the coordinator the wait for missed heartbeats.
func (c *claim) giveBack() { _, _ = c.ask(context.Background(), c.message(typeReturn, nil), heartbeat) }

// claim is one runner's hold on one job.
type claim struct {
	ctx    context.Context
	queue  *Queue
	job    Job
	runner string
	id     string
	piece  int
}

func (c *claim) Result(value any) error { return c.send(Result, value) }

func (c *claim) Progress(value any) {
	if body, err := json.Marshal(value); err == nil {
		_ = c.queue.conn.PublishMsg(c.message(string(Progress), body))
	}
}

func (c *claim) finish(cause error) {
	var reason any
	if known := (*Error)(nil); errors.As(cause, &known) {
		reason = known
	} else if cause != nil {
		reason = &Error{ID: "runner", Message: cause.Error()}
	}
	// This fails only when nobody is waiting for the job.
	_ = c.send(Done, reason)
}

// send delivers a value in pieces that fit the broker's limit.
func (c *claim) send(kind EventType, value any) error {
	var body []byte
	if value != nil {
		// Raw JSON in a value reaches its reader as it is written here, where an escaped "<" would take six bytes.
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(value); err != nil {
			return err
		}
		body = bytes.TrimSpace(text.Bytes())
	}
	size := c.queue.pieceSize()
	for {
		msg := c.message(string(kind), body)
		if len(body) > size {
			msg = c.message(typePart, body[:size])
		}
		c.piece++
		msg.Header.Set(headerPiece, strconv.Itoa(c.piece))
		if _, err := c.insist(msg); err != nil || len(body) <= size {
			return err
		}
		body = body[size:]
	}
}

// read fetches the job's payload.
func (c *claim) read() ([]byte, error) {
	for whole := []byte{}; ; {
		msg := c.message(typeRead, nil)
		msg.Header.Set(headerPiece, strconv.Itoa(len(whole)))
		reply, err := c.insist(msg)
		if err != nil {
			return nil, fmt.Errorf("read from the coordinator: %w", err)
		}
		size, _ := strconv.Atoi(reply.Header.Get(headerSize))
		whole = append(whole, reply.Data...)
		if len(whole) >= size {
			return whole, nil
		}
	}
}

// keepAlive does not wait for one answer before the next beat is due.
func (c *claim) keepAlive(ctx context.Context, cancel context.CancelFunc) {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if _, err := c.ask(ctx, c.message(typeAlive, nil), heartbeat); errors.Is(err, errUnwanted) {
			cancel()
		}
	}
}

// insist repeats a request until the coordinator answers it or the run has ended.
func (c *claim) insist(msg *nats.Msg) (*nats.Msg, error) {
	for {
		reply, err := c.ask(c.ctx, msg, replyWait)
		if err == nil || errors.Is(err, errUnwanted) || !pause(c.ctx, retryPause) {
			return reply, err
		}
	}
}

func (c *claim) ask(ctx context.Context, msg *nats.Msg, wait time.Duration) (*nats.Msg, error) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	reply, err := c.queue.conn.RequestMsgWithContext(ctx, msg)
	if err == nil && string(reply.Data) != replyYes && reply.Header.Get(headerSize) == "" {
		return nil, errUnwanted
	}
	return reply, err
}

func (c *claim) message(kind string, body []byte) *nats.Msg {
	return &nats.Msg{Subject: c.queue.subject(subjectReport, c.job.Run), Data: body, Header: nats.Header{
		headerType: {kind}, headerJob: {c.job.ID}, headerRunner: {c.runner}, headerClaim: {c.id},
	}}
}
