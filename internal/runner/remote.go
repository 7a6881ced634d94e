package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"

	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/protocol/checkout"
	"probe/internal/protocol/fleet"
	"probe/internal/protocol/task"
	"probe/internal/protocol/transfer"
	"probe/internal/runner/executor"
	"probe/internal/runner/worker"
	"probe/internal/runner/workspaces"
	"probe/jobs"
)

const (
	connectEvery = 200 * time.Millisecond
	sweepEvery   = 5 * time.Second
	// unnamed is the project of a connection that only asks which projects there are.
	unnamed = "unnamed"
)

// remote is a runner that serves any coordinator of its project, with its own PHP and environment.
type remote struct {
	Options
	log    *zap.Logger
	caller task.Caller
	pool   *workspaces.Pool
	origin func() transfer.Origin

	mu sync.Mutex
	// leases has the workspace of each run that it works for, and preparing counts the runs that have none yet.
	leases    map[string]*workspaces.Lease
	preparing int
	// refusal is the last reason for taking no work, and activeAt when there last was a run to work for.
	refusal  error
	activeAt time.Time
}

// RunRemote serves the coordinators on a broker until ctx ends, or with ExitWhenDone until its run has.
func RunRemote(ctx context.Context, options Options, env environ.Env, cwd string, log *zap.Logger) error {
	p := options.Project
	settings, err := config.Load(p.Root, env)
	if err != nil {
		return err
	}
	r := &remote{
		Options: options, log: log, leases: map[string]*workspaces.Lease{}, activeAt: time.Now(),
		caller: task.Caller{Env: fleet.WithoutSecrets(env), Umask: environ.Umask(), Remote: true},
		origin: sync.OnceValue(func() transfer.Origin { return transfer.OriginOf(ctx, p, fleet.PlainName(p, settings.FleetName)) }),
	}
	r.caller.PHP, err = p.PHP(settings, env, cwd)
	if err != nil {
		return err
	}
	if _, err := p.EnsureRuntimeDir(); err != nil {
		return err
	}
	r.pool, err = workspaces.Open(p, options.Workspaces, env, func(workspace project.Project) (*executor.Slot, func(), error) {
		return claimSlot(workspace, jobs.Batch)
	})
	if err != nil {
		return err
	}
	defer r.pool.Close()

	ctx, stop := context.WithCancelCause(ctx)
	var group sync.WaitGroup
	defer group.Wait()
	defer stop(nil)
	runner := jobs.Runner{
		ID: uniqueName(options.Name), Lane: jobs.Batch, Slots: slices.Repeat([]jobs.Handler{r.handle}, options.Slots), Admit: r.admit, Lacks: r.lacks,
		Ended: func(_ string, last bool) {
			if last && options.ExitWhenDone {
				stop(nil)
			}
		},
	}
	group.Go(func() {
		for alive := true; alive; alive = pause(ctx, sweepEvery) {
			r.pool.Sweep()
		}
	})
	if options.ExitWhenDone {
		group.Go(func() { r.giveUpWhenIdle(ctx, stop) })
	}
	name := ""
	if transfer.IsCheckout(p) || settings.FleetName != "" {
		name = fleet.Name(p, settings.FleetName)
	}
	if err := r.serve(ctx, runner, name); err != nil {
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

// serve waits for the broker, and works until ctx ends or the broker refuses this runner. Without a name, it serves the project that it finds there.
func (r *remote) serve(ctx context.Context, runner jobs.Runner, name string) error {
	options, err := r.Network.Options(r.Project, cmp.Or(name, unnamed))
	if err != nil {
		return err
	}
	for told := false; ctx.Err() == nil; {
		queue, err := jobs.Connect(ctx, options)
		if err == nil && options.Project == unnamed {
			options.Project, err = r.findProject(ctx, queue)
			queue.Close()
			if err != nil {
				return err
			}
			continue
		}
		if err == nil {
			r.log.Info("connected", zap.String("runner", runner.ID), zap.String("broker", r.Network.Shown()), zap.Int("slots", len(runner.Slots)), zap.String("workspaces", r.pool.Dir()))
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

// findProject waits for a coordinator, and returns its project. It returns unnamed if the connection is lost first.
func (r *remote) findProject(ctx context.Context, queue *jobs.Queue) (string, error) {
	r.log.Info("this folder holds no project, so the runner waits for a coordinator, and will serve that one's", zap.String("folder", r.Project.Root))
	r.note(nil)
	defer reportHealth(r.Project, queue.Connected)()
	for alive := true; alive && queue.Connected(); alive = pause(ctx, connectEvery) {
		// An error means that the connection is lost.
		projects, _ := queue.Projects(ctx)
		if len(projects) == 1 {
			return projects[0], nil
		}
		if len(projects) > 1 {
			return "", fault.New(fault.Usage, "%d projects use the broker at %s, and %s holds none. Set PROBE_FLEET_NAME to the project's fleet.name, or to the name in its composer.json.", len(projects), r.Network.Shown(), r.Project.Root)
		}
	}
	return unnamed, nil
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

// admit prepares a workspace for a run. ctx ends with the run.
func (r *remote) admit(ctx context.Context, offer jobs.Offer, fetch jobs.Source) error {
	var terms fleet.Terms
	if json.Unmarshal(offer.Terms, &terms) != nil || terms.Files == nil {
		return jobs.ErrNotMine
	}
	log := r.log.With(zap.String("run", offer.Run))
	lease, err := r.prepare(ctx, *terms.Files, fetch, log)

	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.leases, func(_ string, old *workspaces.Lease) bool { return old.Ended() })
	switch {
	case ctx.Err() != nil:
		// Other runners were quicker, which is no refusal.
		return nil
	case err == nil:
		r.leases[offer.Run], r.refusal = lease, nil
		log.Info("joined a run", zap.String("workspace", lease.Root))
		return nil
	}
	refusal := fault.New(fault.Unfit, "This runner took no work, because %v.", err)
	if r.refusal == nil || r.refusal.Error() != refusal.Error() {
		log.Warn("taking no work, because " + err.Error())
	}
	r.refusal = refusal
	return err
}

func (r *remote) prepare(ctx context.Context, files transfer.Summary, fetch jobs.Source, log *zap.Logger) (*workspaces.Lease, error) {
	if err := checkout.CheckBuild(files.Probe, worker.SourceHash()); err != nil {
		return nil, err
	}
	if files.Origin != (transfer.Origin{}) && files.Origin.IsForeign(r.origin()) {
		return nil, errors.New("its checkout is another project of the same name (give each a fleet.name)")
	}
	r.countPreparing(1)
	defer r.countPreparing(-1)
	return r.pool.Prepare(ctx, files, workspaces.Fetch(fetch), func(count int, bytes int64) {
		log.Info("fetching files", zap.Int("files", count), zap.Int64("bytes", bytes))
	})
}

func (r *remote) countPreparing(change int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.preparing += change
}

// leaseOf returns nil for a run that it does not work for.
func (r *remote) leaseOf(run string) *workspaces.Lease {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.leases[run]
}

func (r *remote) lacks(run string) []string {
	if lease := r.leaseOf(run); lease != nil {
		return lease.Lacks
	}
	return nil
}

// handle does a job in its run's workspace.
func (r *remote) handle(ctx context.Context, job jobs.Job, sink jobs.Sink) error {
	err := workspaces.ErrEnded
	if lease := r.leaseOf(job.Run); lease != nil {
		var setup task.Setup
		if json.Unmarshal(job.Payload, &setup) != nil || setup.Record != nil {
			lease.LetFilesSettle()
		}
		err = lease.Use(func(slot *executor.Slot) error {
			if setup.Standby && !setup.Coverage && !setup.Debug {
				lease.WarmUpAfterwards(func(ctx context.Context, slot *executor.Slot) { r.warmUp(ctx, slot, setup) })
			}
			return slot.Execute(ctx, job.Hurry, job.Kind, job.Payload, r.caller, sink)
		})
	}
	if errors.Is(err, workspaces.ErrEnded) {
		return jobs.ErrReturned
	}
	return reasonFor(ctx, job, err, r.log)
}

// warmUp gets a slot ready for the next call of a coordinator that stays, as that does for its local runners.
func (r *remote) warmUp(ctx context.Context, slot *executor.Slot, last task.Setup) {
	if err := slot.WarmUp(ctx, last, r.caller); err == nil {
		r.log.Info("warmed up")
	} else if ctx.Err() == nil {
		r.log.Warn("the warm-up failed", zap.Error(err))
	}
}

// giveUpWhenIdle ends a runner that has had no run to work for. That is an error only if it could not have worked.
func (r *remote) giveUpWhenIdle(ctx context.Context, stop context.CancelCauseFunc) {
	for pause(ctx, connectEvery) {
		r.mu.Lock()
		isLive := func(lease *workspaces.Lease) bool { return !lease.Ended() }
		if (r.preparing > 0 && r.refusal == nil) || slices.ContainsFunc(slices.Collect(maps.Values(r.leases)), isLive) {
			r.activeAt = time.Now()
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
