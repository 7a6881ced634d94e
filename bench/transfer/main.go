// Command transfer measures what it costs to test a one-file edit on a warm remote runner, beside a warm local one.
// It exits 1 on a miss. The runner reaches its coordinator through a proxy, which counts the bytes on the wire.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"probe/bench/internal/harness"
)

// The targets, for the median edit.
const (
	maxSent  = 100_000
	maxAdded = 200 * time.Millisecond
)

// warmUps are the edits that each side tests before any counts.
const warmUps = 2

type options struct {
	app, file, class, php, probe string
	rounds                       int
}

// A side is one copy of the app, with the coordinator that serves it.
type side struct {
	probe harness.Probe
	edit  func() error
	times []time.Duration
}

// traffic is the bytes that the runner received and sent.
type traffic struct{ in, out int64 }

func main() {
	var o options
	flag.StringVar(&o.app, "app", "examples/shop", "the installed `project`")
	flag.StringVar(&o.file, "file", "tests/Feature/Admin/RefundOrderTest.php", "the test `file` to run after each edit, relative to the project")
	flag.StringVar(&o.class, "class", "app/Http/Controllers/Admin/RefundController.php", "the `file` of a class to edit, in a copy")
	flag.StringVar(&o.php, "php", "php", "the PHP `binary` for both sides")
	flag.StringVar(&o.probe, "probe", "bin/probe-coord", "the probe-coord `binary`, with probe-runner beside it")
	flag.IntVar(&o.rounds, "rounds", 9, "timed edits on each side")
	flag.Parse()
	harness.Main("transfer", o.run)
}

func (o options) run(ctx context.Context) (err error) {
	if o.rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	var probeErr, phpErr, appErr error
	o.probe, probeErr = harness.FindProbe(o.probe)
	o.php, phpErr = harness.FindProgram(o.php)
	o.app, appErr = filepath.Abs(o.app)
	if err := errors.Join(probeErr, phpErr, appErr); err != nil {
		return err
	}
	scratch, err := harness.NewScratch("probe-transfer-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	// A remote runner never waits for the machine's other checkouts, so the local one must not either.
	env := harness.EnvironWithoutSettings("PROBE_PHP="+o.php, "PROBE_TOKEN="+rand.Text(), "PROBE_SELECTIVE_WORKERS=1", "PROBE_SELECTIVE_MACHINE_SLOTS=256")

	local, err := o.newSide(ctx, filepath.Join(scratch, "local"), env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, local.probe.Close()) }()
	remote, err := o.newSide(ctx, filepath.Join(scratch, "remote"), env)
	if err != nil {
		return err
	}
	// The runner's checkout has its own .env and built assets, and no packages.
	checkout := filepath.Join(scratch, "checkout")
	if err := errors.Join(harness.CopyApp(ctx, o.app, checkout), os.RemoveAll(filepath.Join(checkout, "vendor"))); err != nil {
		return err
	}

	ctx, stop := context.WithCancelCause(ctx)
	var services sync.WaitGroup
	defer services.Wait()
	defer stop(nil)
	start := func(dir, program string, args ...string) {
		services.Go(func() {
			_, err := harness.Run(ctx, dir, env, program, args...)
			stop(errors.Join(fmt.Errorf("%s has ended", program), err))
		})
	}
	start(remote.probe.Dir, o.probe, "serve", "--listen=127.0.0.1:0", "--runners=0")
	broker, err := awaitBroker(ctx, remote.probe)
	if err != nil {
		return err
	}
	wire, err := startProxy(ctx, broker, &services)
	if err != nil {
		return err
	}
	start(checkout, filepath.Join(filepath.Dir(o.probe), "probe-runner"), "--nats=nats://"+wire.address, "--slots=1", "--workspaces="+filepath.Join(scratch, "workspaces"))
	if err := o.compare(ctx, local, remote, wire); err != nil {
		return errors.Join(err, context.Cause(ctx))
	}
	return nil
}

func (o options) newSide(ctx context.Context, dir string, env []string) (*side, error) {
	if err := harness.CopyApp(ctx, o.app, dir); err != nil {
		return nil, err
	}
	edit, err := harness.ClassEditor(filepath.Join(dir, o.class))
	return &side{probe: harness.Probe{Binary: o.probe, Dir: dir, Env: env}, edit: edit}, err
}

func awaitBroker(ctx context.Context, probe harness.Probe) (string, error) {
	var status struct{ Broker string }
	for status.Broker == "" {
		time.Sleep(50 * time.Millisecond)
		if err := probe.Ask(ctx, &status, "status", "--json"); err != nil {
			return "", errors.Join(err, context.Cause(ctx))
		}
	}
	return status.Broker, nil
}

// test times the call after an edit.
func (s *side) test(ctx context.Context, file string) error {
	if err := s.edit(); err != nil {
		return err
	}
	var value struct{ Ran int }
	began := time.Now()
	if err := s.probe.Ask(ctx, &value, "run_affected", "--json", file); err != nil {
		return err
	}
	s.times = append(s.times, time.Since(began))
	if value.Ran == 0 {
		return fmt.Errorf("no test of %s ran", file)
	}
	return nil
}

// compare tests edits on both sides in turns, and reports.
func (o options) compare(ctx context.Context, local, remote *side, wire *proxy) error {
	var in, out []int64
	for range warmUps + o.rounds {
		if err := local.test(ctx, o.file); err != nil {
			return err
		}
		// The daemon warms up after a call, and must not take the other side's CPU.
		time.Sleep(time.Second)
		before := wire.counted()
		if err := remote.test(ctx, o.file); err != nil {
			return err
		}
		after := wire.counted()
		in, out = append(in, after.in-before.in), append(out, after.out-before.out)
		time.Sleep(time.Second)
	}
	here, there, sent := harness.Median(local.times[warmUps:]), harness.Median(remote.times[warmUps:]), harness.Median(in[warmUps:])
	fmt.Printf("transfer: the first call, with all of vendor/: %d ms, %.1f MB sent to the runner\n", remote.times[0].Milliseconds(), float64(in[0])/1e6)
	fmt.Printf("transfer: an edit and %s: local %d ms, remote %d ms, %d ms added (target %d)\n",
		o.file, here.Milliseconds(), there.Milliseconds(), (there - here).Milliseconds(), maxAdded.Milliseconds())
	fmt.Printf("transfer: that whole call sent the runner %.1f KB (target %d), and %.1f KB came back\n",
		float64(sent)/1e3, maxSent/1000, float64(harness.Median(out[warmUps:]))/1e3)
	if sent >= maxSent || there-here > maxAdded {
		return harness.ErrMissed
	}
	return nil
}
