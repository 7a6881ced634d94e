package runner

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"

	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/project/config"
	"probe/internal/project/tree"
	"probe/internal/protocol/checkout"
	"probe/internal/protocol/fleet"
	"probe/internal/protocol/task"
	"probe/internal/runner/worker"
	"probe/jobs"
)

const connectEvery = 200 * time.Millisecond

// remote is a runner that serves any coordinator whose code it has, with its own PHP and environment.
type remote struct {
	Options
	log    *zap.Logger
	caller task.Caller
	reader *checkout.Reader

	mu sync.Mutex
	// runs has each run whose terms have been checked.
	runs map[string]offeredRun
	// refusal is the last reason for taking no work, and activeAt when there last was a run to work for.
	refusal  error
	activeAt time.Time
}

type offeredRun struct {
	manifest checkout.Manifest
	refusal  string
}

// RunRemote serves the coordinators on a broker until ctx ends, or with ExitWhenDone until its run has.
func RunRemote(ctx context.Context, options Options, env environ.Env, cwd string, log *zap.Logger) error {
	p := options.Project
	settings, err := config.Load(p.Root, env)
	if err != nil {
		return err
	}
	r := &remote{
		Options: options, log: log, reader: checkout.NewReader(p, tree.NewScanner(p.Root), worker.SourceHash), runs: map[string]offeredRun{}, activeAt: time.Now(),
		caller: task.Caller{Env: fleet.WithoutSecrets(env), Umask: environ.Umask(), Remote: true},
	}
	r.caller.PHP, err = p.PHP(settings, env, cwd)
	if err != nil {
		return err
	}
	// State only saves time here, so a checkout that cannot be written to will do.
	_ = p.EnsureHome()
	slots, release, err := claimSlots(p, jobs.Batch, options.Slots)
	if err != nil {
		return err
	}
	defer release()

	ctx, stop := context.WithCancelCause(ctx)
	var group sync.WaitGroup
	defer group.Wait()
	defer stop(nil)
	runner := jobs.Runner{ID: uniqueName(options.Name), Lane: jobs.Batch, Admit: r.admit, Ended: func(run string, last bool) { r.ended(run, last, stop) }}
	for _, slot := range slots {
		runner.Slots = append(runner.Slots, handler(slot, nil, r.callerFor, log))
	}
	if options.ExitWhenDone {
		group.Go(func() { r.giveUpWhenIdle(ctx, stop) })
	}
	if err := r.serve(ctx, runner, fleet.Name(p, settings.FleetName)); err != nil {
		return err
	}
	if gaveUp := (*fault.Error)(nil); errors.As(context.Cause(ctx), &gaveUp) {
		return gaveUp
	}
	return nil
}

func uniqueName(name string) string {
	const suffix = 4
	if name == "" {
		host, _ := os.Hostname()
		name, _, _ = strings.Cut(host, ".")
	}
	return name + "-" + strings.ToLower(rand.Text()[:suffix])
}

// serve waits for the broker, and works until ctx ends or the broker refuses this runner.
func (r *remote) serve(ctx context.Context, runner jobs.Runner, name string) error {
	options, err := r.Network.Options(r.Project, name)
	if err != nil {
		return err
	}
	for told := false; ctx.Err() == nil; {
		queue, err := jobs.Connect(ctx, options)
		if err == nil {
			r.log.Info("connected", zap.String("runner", runner.ID), zap.String("broker", r.Network.Shown()), zap.Int("slots", len(runner.Slots)))
			r.note(nil)
			stopReporting := reportHealth(r.Project, queue.Connected)
			err = queue.Serve(ctx, runner)
			stopReporting()
			queue.Close()
		}
		if err == nil {
			return nil
		}
		// A coordinator on loopback writes its random token a moment after it starts to listen.
		r.note(r.Network.Explain(err))
		if errors.Is(err, jobs.ErrRefused) && (options.CurrentToken == nil || r.refusedAgain(ctx, options)) {
			return r.Network.Explain(err)
		}
		if !told {
			told = true
			r.log.Info("waiting for the broker", zap.String("broker", r.Network.Shown()))
		}
		pause(ctx, connectEvery)
	}
	return nil
}

func (r *remote) refusedAgain(ctx context.Context, options jobs.Options) bool {
	pause(ctx, connectEvery)
	queue, err := jobs.Connect(ctx, options)
	if err == nil {
		queue.Close()
	}
	return errors.Is(err, jobs.ErrRefused)
}

func (r *remote) note(refusal error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refusal = refusal
}

func (r *remote) admit(offer jobs.Offer, details func() ([]byte, error)) error {
	var terms fleet.Terms
	if json.Unmarshal(offer.Terms, &terms) != nil || terms.Checkout == "" {
		return jobs.ErrNotMine
	}
	r.mu.Lock()
	run := r.runs[offer.Run]
	r.mu.Unlock()
	var err error
	if run.manifest.Files == nil {
		var text []byte
		text, err = details()
		if err == nil {
			err = json.Unmarshal(text, &run.manifest)
		}
	}
	if err == nil {
		err = r.reader.Compare(run.manifest)
	}
	r.decide(offer.Run, run, err)
	return err
}

func (r *remote) decide(id string, run offeredRun, refusal error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case refusal == nil:
		run.refusal, r.refusal = "", nil
		r.log.Info("joined a run", zap.String("run", id))
	case refusal.Error() != run.refusal:
		run.refusal, r.refusal = refusal.Error(), fault.New(fault.Unfit, "This runner took no work, because %v. Give it the coordinator's code and packages.", refusal)
		r.log.Warn("taking no work, because "+run.refusal, zap.String("run", id))
	}
	r.runs[id] = run
}

// callerFor gives a job back if the checkout has moved on since the run's terms were checked.
func (r *remote) callerFor(id string) (task.Caller, error) {
	r.mu.Lock()
	run := r.runs[id]
	r.mu.Unlock()
	if err := r.reader.CompareCode(run.manifest); err != nil {
		r.decide(id, run, err)
		return task.Caller{}, fmt.Errorf("%w: %w", jobs.ErrReturned, err)
	}
	return r.caller, nil
}

func (r *remote) ended(run string, last bool, stop context.CancelCauseFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.runs, run)
	if last && r.ExitWhenDone {
		stop(nil)
	}
}

// giveUpWhenIdle ends a runner that has had no run to work for. That is an error only if it could not have worked.
func (r *remote) giveUpWhenIdle(ctx context.Context, stop context.CancelCauseFunc) {
	for pause(ctx, connectEvery) {
		r.mu.Lock()
		for _, run := range r.runs {
			if run.refusal == "" {
				r.activeAt = time.Now()
			}
		}
		if time.Since(r.activeAt) > r.Wait {
			r.log.Info("no run came for a project of this name, from composer.json or fleet.name", zap.Duration("wait", r.Wait))
			stop(r.refusal)
		}
		r.mu.Unlock()
	}
}

// pause waits, and reports whether ctx is still alive.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
