// Package pool keeps a coordinator's local runners alive. Each runner ends when its pipe from the
// coordinator closes, so none outlives a coordinator that is killed.
package pool

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"go.uber.org/zap"

	"probe/internal/protocol/task"
)

const (
	// A runner that ends failedStarts times in a row before it is ready will never be.
	failedStarts = 3
	restartPause = 100 * time.Millisecond
	stopWait     = 3 * time.Second
)

// Options say how to start runners and whom to tell about them.
type Options struct {
	Binary string
	Args   []string
	// Name starts each runner's id, and Suffix follows that id in the name that the runner is given.
	Name, Suffix string
	Env          []string
	// Log takes the runners' stderr.
	Log *os.File
	// CallerOf answers a runner's question, with nil for a run that has ended.
	CallerOf func(run string) *task.Caller
	// Attend, if set, has a runner's pipes in place of CallerOf. It returns when the runner has closed its own, and reports whether it took jobs.
	Attend func(id string, from io.Reader, to io.Writer) (ready bool)
	// Died is called when a runner has ended, for whatever reason.
	Died func(id string)
	// Broken is called when runners cannot be started.
	Broken func(error)
}

// Runner is one live process.
type Runner struct {
	ID  string
	PID int
}

// Pool is a set of runners. It is safe for concurrent use.
type Pool struct {
	options Options
	log     *zap.Logger
	group   sync.WaitGroup

	mu      sync.Mutex
	members []*member
	started int
}

// member is one place in the pool. When its runner ends, another is started, until it is stopped.
type member struct {
	stop    context.CancelFunc
	stopped chan struct{}
	runner  Runner
}

// New returns an empty pool.
func New(options Options, log *zap.Logger) *Pool { return &Pool{options: options, log: log} }

// Resize starts or stops runners until there are n, and waits for those that it stops.
func (p *Pool) Resize(n int) {
	p.mu.Lock()
	var kept, stopping []*member
	for _, m := range p.members {
		switch {
		case m.hasStopped():
		case len(kept) < n:
			kept = append(kept, m)
		default:
			m.stop()
			stopping = append(stopping, m)
		}
	}
	for len(kept) < n {
		ctx, stop := context.WithCancel(context.Background())
		m := &member{stop: stop, stopped: make(chan struct{})}
		kept = append(kept, m)
		p.group.Go(func() { p.supervise(ctx, m) })
	}
	p.members = kept
	p.mu.Unlock()
	for _, m := range stopping {
		<-m.stopped
	}
}

func (m *member) hasStopped() bool {
	select {
	case <-m.stopped:
		return true
	default:
		return false
	}
}

// Runners lists the live runners.
func (p *Pool) Runners() []Runner {
	p.mu.Lock()
	defer p.mu.Unlock()
	runners := []Runner{}
	for _, m := range p.members {
		if m.runner.PID != 0 {
			runners = append(runners, m.runner)
		}
	}
	return runners
}

// Replace kills the runners, so that new ones take their places.
func (p *Pool) Replace() {
	for _, runner := range p.Runners() {
		_ = syscall.Kill(runner.PID, syscall.SIGKILL)
	}
}

// Stop returns once every runner has ended. It is safe to call twice.
func (p *Pool) Stop() {
	p.Resize(0)
	p.group.Wait()
}

func (p *Pool) supervise(ctx context.Context, m *member) {
	var err error
	for failures := 0; failures < failedStarts && ctx.Err() == nil; {
		var ready bool
		ready, err = p.run(ctx, m)
		if ready {
			failures = 0
			continue
		}
		failures++
		select {
		case <-time.After(restartPause):
		case <-ctx.Done():
		}
	}
	close(m.stopped)
	if ctx.Err() == nil {
		p.options.Broken(fmt.Errorf("%s does not start (%w); see %s", p.options.Binary, err, p.options.Log.Name()))
	}
	m.stop()
}

// run runs one process to its end, and reports whether it got as far as taking jobs.
func (p *Pool) run(ctx context.Context, m *member) (ready bool, err error) {
	p.mu.Lock()
	p.started++
	id := fmt.Sprintf("%s-%d", p.options.Name, p.started)
	p.mu.Unlock()

	cmd := exec.CommandContext(ctx, p.options.Binary, append([]string{"--local=" + id + p.options.Suffix}, p.options.Args...)...)
	// In its own group, a runner does not get the terminal's Ctrl-C; the coordinator stops it.
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.SysProcAttr = "/", p.options.Env, p.options.Log, &syscall.SysProcAttr{Setpgid: true}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return false, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return false, err
	}
	cmd.Cancel, cmd.WaitDelay = stdin.Close, stopWait
	if err := cmd.Start(); err != nil {
		return false, err
	}
	p.setRunner(m, Runner{ID: id, PID: cmd.Process.Pid})

	if p.options.Attend != nil {
		ready = p.options.Attend(id, stdout, stdin)
	} else {
		ready = p.answer(stdout, stdin)
	}
	_ = stdin.Close()
	_ = cmd.Wait()
	p.setRunner(m, Runner{})
	if ctx.Err() == nil {
		p.log.Warn("runner ended", zap.String("runner", id), zap.Stringer("state", cmd.ProcessState))
	}
	p.options.Died(id + p.options.Suffix)
	return ready, fmt.Errorf("%s", cmd.ProcessState)
}

// answer serves a runner that takes its jobs from the broker, until it ends.
func (p *Pool) answer(from io.Reader, to io.Writer) (ready bool) {
	for questions, answers := json.NewDecoder(from), json.NewEncoder(to); ; {
		var message task.Supervision
		if questions.Decode(&message) != nil || (message.CallerOf != "" && answers.Encode(p.options.CallerOf(message.CallerOf)) != nil) {
			return ready
		}
		ready = ready || message.Ready
	}
}

func (p *Pool) setRunner(m *member, runner Runner) {
	p.mu.Lock()
	defer p.mu.Unlock()
	m.runner = runner
}
