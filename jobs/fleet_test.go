package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"testing"
)

func (r rig) serve(ctx context.Context, runner Runner) {
	queue := r.connect("p")
	ctx, stop := context.WithCancel(ctx)
	var group sync.WaitGroup
	runner.Lane = Batch
	group.Go(func() { r.check(queue.Serve(ctx, runner)) })
	r.Cleanup(func() {
		stop()
		group.Wait()
	})
}

func TestRunnerThatRefusesTheTermsTakesNoWork(t *testing.T) {
	r := newRig(t)
	coordinator := r.connect("p")
	r.check(coordinator.WatchRunners())
	run, err := coordinator.Open("r")
	r.check(err)
	details := strings.Repeat("d", 3<<20)
	run.SetTerms(json.RawMessage(`"terms"`), func([]byte) ([]byte, error) { return []byte(details), nil })
	r.check(run.Publish(Batch, Job{ID: "1"}))

	r.serve(r.ctx, Runner{ID: "unfit", Slots: []Handler{succeed}, Admit: func(_ context.Context, offer Offer, fetch Source) error {
		got, err := fetch(nil)
		return errors.Join(err, fmt.Errorf("%s, whole: %v", offer.Terms, string(got) == details))
	}})
	for runners := coordinator.Runners(); len(runners) == 0 || runners[0].Runs["r"] == ""; runners = coordinator.Runners() {
		if !pause(r.ctx, retryPause) {
			t.Fatalf("no refusal came: %+v", runners)
		}
	}
	if got := coordinator.Runners()[0].Runs["r"]; got != `"terms", whole: true` {
		t.Errorf("the refusal is %q", got)
	}
	r.work("p", "fit", succeed)
	if started := r.expect(run, Started, "1"); started.Runner != "fit" {
		t.Errorf("started = %+v", started)
	}
}

func TestLargeJobArrivesWhole(t *testing.T) {
	r := newRig(t)
	payload := strconv.Quote(strings.Repeat("0123456789", 400_000))
	r.work("p", "w", func(_ context.Context, job Job, sink Sink) error { return sink.Result(string(job.Payload) == payload) })
	run := r.open("p", "r")
	r.check(run.Publish(Batch, Job{ID: "1", Payload: json.RawMessage(payload)}))
	r.expect(run, Started, "1")
	if got := r.expect(run, Result, "1").Payload; string(got) != "true" {
		t.Error("the payload arrived changed")
	}
}

func TestStoppedRunnerGivesItsJobsBack(t *testing.T) {
	r := newRig(t)
	ctx, stop := context.WithCancel(r.ctx)
	defer stop()
	r.serve(ctx, Runner{ID: "w", Slots: []Handler{untilCancelled, untilCancelled}})
	run := r.open("p", "r", "1", "2")
	for _, want := range []EventType{Started, Started, Lost, Lost} {
		if want == Lost {
			stop()
		}
		if event, err := run.Next(r.ctx); err != nil || event.Type != want || event.Returned != (want == Lost) {
			t.Fatalf("got %+v (%v), want %s", event, err, want)
		}
	}
}

func TestRunOutlivesItsBroker(t *testing.T) {
	r := newRig(t)
	restarted := make(chan struct{})
	r.work("p", "w", func(ctx context.Context, job Job, sink Sink) error {
		return errors.Join(wait(ctx, restarted), sink.Result(job.ID))
	})
	run := r.open("p", "r", "held", "queued")
	r.expect(run, Started, "held")

	_, port, _ := net.SplitHostPort(r.broker.Address())
	number, _ := strconv.Atoi(port)
	r.broker.Stop()
	next, err := StartBroker(BrokerOptions{Dir: t.TempDir(), Port: number, Token: r.broker.Token()})
	r.check(err)
	t.Cleanup(next.Stop)
	close(restarted)

	r.expect(run, Result, "held")
	r.expect(run, Done, "held")
	r.expect(run, Started, "queued")
	r.expect(run, Result, "queued")
}

func TestBrokerNamesAPortThatIsTaken(t *testing.T) {
	r := newRig(t)
	_, port, _ := net.SplitHostPort(r.broker.Address())
	number, _ := strconv.Atoi(port)
	if _, err := StartBroker(BrokerOptions{Dir: t.TempDir(), Port: number}); err == nil || !strings.Contains(err.Error(), "address already in use") {
		t.Errorf("got %v", err)
	}
}

func TestRunThatEndsWhileItIsWeighedIsReportedEnded(t *testing.T) {
	r := newRig(t)
	weighing, ended := make(chan struct{}), make(chan bool, 1)
	run := r.open("p", "r", "1")
	r.serve(r.ctx, Runner{ID: "w", Slots: []Handler{succeed}, Ended: func(_ string, last bool) { ended <- last }, Admit: func(ctx context.Context, _ Offer, _ Source) error {
		close(weighing)
		<-ctx.Done()
		return nil
	}})
	r.check(wait(r.ctx, weighing))
	run.Close(r.ctx)
	select {
	case last := <-ended:
		if !last {
			t.Error("it was the runner's only run")
		}
	case <-r.ctx.Done():
		t.Error("the end was never reported")
	}
}
