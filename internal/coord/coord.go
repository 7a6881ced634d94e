// Package coord is the coordinator's machinery: a broker, local runners, and the runs that share them.
//
// It is a library, hosted by the daemon or by one command, and it knows no tool and no kind of job.
// Runs overlap. Each keeps no more jobs open than there are slots for it, so the queue takes them in turns.
package coord

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"go.uber.org/zap"

	"probe/internal/base/buildinfo"
	"probe/internal/base/fault"
	"probe/internal/base/logging"
	"probe/internal/coord/pool"
	"probe/internal/project"
	"probe/internal/protocol/fleet"
	"probe/internal/protocol/task"
	"probe/internal/tool/lastrun"
	"probe/jobs"
)

// Options say which runners a coordinator has besides its own.
type Options struct {
	Network fleet.Network
	// Name is the setting that names the project on a broker that others can reach.
	Name string
	// Wait is how long a run may go without a fit runner.
	Wait time.Duration
	// Runners, if set, is how many local runners a call gets unless it says otherwise.
	Runners *int
	// Log, if set, takes the coordinator's own log in place of the file.
	Log *os.File
}

// Coordinator serves one project.
type Coordinator struct {
	Log *zap.Logger

	id      string
	project project.Project
	options Options
	install buildinfo.Install
	logFile *os.File
	dir     string
	// broker is nil on an existing cluster. inside is how this machine's processes reach either.
	broker    *jobs.Broker
	inside    fleet.Network
	queue     *jobs.Queue
	queueName string
	// pool has the runners of the batch lane.
	pool *pool.Pool

	// sizing orders changes to the pool, which may wait, without holding mu.
	sizing      sync.Mutex
	size        int
	mu          sync.Mutex
	runs        map[string]*Run
	interactive []*interactiveRunner
	waiters     []*waiter
}

// Start brings up or joins the broker. Local runners start with the first run.
func Start(ctx context.Context, p project.Project, install buildinfo.Install, options Options) (c *Coordinator, err error) {
	runtimeDir, err := p.EnsureRuntimeDir()
	if err != nil {
		return nil, err
	}
	options.Wait = max(options.Wait, time.Second)
	c = &Coordinator{id: lastrun.NewID(), project: p, options: options, inside: options.Network, install: install, runs: map[string]*Run{}}
	c.logFile, err = logging.Open(runtimeDir)
	if err != nil {
		return nil, fmt.Errorf("open the log: %w", err)
	}
	c.Log = logging.New(cmp.Or(options.Log, c.logFile), fmt.Sprintf("coordinator %d", os.Getpid()))
	name := p.Key()
	if c.IsOpen() {
		name = fleet.Name(p, options.Name)
	}
	err = c.host(runtimeDir)
	if err == nil {
		err = c.join(ctx, name)
	}
	if err == nil && c.IsOpen() {
		err = c.queue.Advertise()
	}
	if err != nil {
		c.Stop()
		return nil, err
	}
	c.queueName = name
	c.pool = pool.New(c.poolOptions("local", jobs.Batch), c.Log)
	return c, nil
}

// poolOptions describe local runners whose ids begin with name.
func (c *Coordinator) poolOptions(name string, lane jobs.Lane) pool.Options {
	return pool.Options{
		Binary: c.install.Runner, Args: []string{"--project=" + c.project.Root, "--queue=" + c.queueName, "--lane=" + string(lane)}, Name: name, Suffix: localMark + c.id,
		Env: c.inside.Variables(os.Environ()).With("PROBE_HOME=" + c.project.Home),
		Log: c.logFile, CallerOf: c.callerOf,
		Died: func(id string) { c.eachRun(func(r *Run) { r.jobs.Abandon(id) }) },
		Broken: func(err error) {
			c.eachRun(func(r *Run) { r.fail(notInstalled(err)) })
		},
	}
}

func notInstalled(err error) error {
	return fault.New(fault.NoProbeRunner, "%v. Reinstall Probe.", err)
}

func (c *Coordinator) host(runtimeDir string) (err error) {
	if c.options.Network.NATS != "" {
		return nil
	}
	c.dir, err = os.MkdirTemp(runtimeDir, "broker-")
	if err != nil {
		return fault.New(fault.State, "Probe cannot make the broker's folder: %v. Free some space there.", err)
	}
	c.broker, c.inside, err = c.options.Network.Host(c.project, c.dir)
	return err
}

// Address is where runners on other machines join, or empty if they cannot.
func (c *Coordinator) Address() string {
	if c.options.Network.Listen != "" {
		return c.broker.Address()
	}
	return c.options.Network.Shown()
}

// Stop returns once the runners, their PHP and the broker have ended. Runs must have ended before.
func (c *Coordinator) Stop() {
	c.coolInteractive()
	var stopping sync.WaitGroup
	for _, runners := range c.pools() {
		stopping.Go(runners.Stop)
	}
	stopping.Wait()
	if c.queue != nil {
		if c.broker == nil && c.queue.Connected() {
			c.queue.Retire()
		}
		c.queue.Close()
	}
	if c.broker != nil {
		c.inside.Unhost(c.project)
		c.broker.Stop()
	}
	_ = os.RemoveAll(c.dir)
	_ = c.logFile.Close()
}

// Cool ends the local runners, unless a run is using them.
func (c *Coordinator) Cool() {
	c.fitPool(0)
	c.coolInteractive()
}

// LogPath is the file that the coordinator and its runners log to.
func (c *Coordinator) LogPath() string { return c.logFile.Name() }

func (c *Coordinator) callerOf(id string) *task.Caller {
	c.mu.Lock()
	defer c.mu.Unlock()
	if run := c.runs[id]; run != nil {
		return &run.caller
	}
	return nil
}

func (c *Coordinator) eachRun(visit func(*Run)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, run := range c.runs {
		visit(run)
	}
}

// fitPool gives the pool as many runners as the most demanding run wants. A run that wants fewer
// simply uses fewer, so runners are stopped only beyond the spare ones, and never under another run.
func (c *Coordinator) fitPool(spare int) {
	c.sizing.Lock()
	defer c.sizing.Unlock()
	wanted, count := 0, 0
	c.eachRun(func(run *Run) { wanted, count = max(wanted, run.runners), count+1 })
	kept := c.size
	if count <= min(spare, 1) {
		kept = min(kept, spare)
	}
	c.size = max(wanted, kept)
	c.pool.Resize(c.size)
}

// join connects to the broker. One that is not up yet gets the same wait as runners do.
func (c *Coordinator) join(ctx context.Context, name string) error {
	options, err := c.inside.Options(c.project, name)
	if err != nil {
		return err
	}
	for until := time.Now().Add(c.options.Wait); ctx.Err() == nil; time.Sleep(tick) {
		if c.queue == nil {
			c.queue, err = jobs.Connect(ctx, options)
		}
		if c.queue != nil {
			declaring, cancel := context.WithTimeout(ctx, cancelWait)
			err = errors.Join(c.queue.Declare(declaring), c.queue.WatchRunners())
			cancel()
		}
		if err == nil {
			return nil
		}
		if errors.Is(err, jobs.ErrRefused) || c.broker != nil || time.Now().After(until) {
			return c.inside.Explain(err)
		}
	}
	return ctx.Err()
}

// IsOpen reports whether runners on other machines can join.
func (c *Coordinator) IsOpen() bool { return c.options.Network.IsOpen() }

// DefaultRunners is how many local runners a call gets unless it says otherwise, or nil.
func (c *Coordinator) DefaultRunners() *int { return c.options.Runners }
