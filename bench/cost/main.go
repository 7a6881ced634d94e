// Command cost measures Probe on suites that are red or very large, where its own work could outgrow the
// tests'. It fails when a row misses its target, and when Probe's counts are not the plain runner's.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"probe/bench/internal/harness"
)

// runners is how many tests either side may run at once.
const runners = 2

type bench struct {
	php, probe, shop, vendors, scratch string
	rounds, dataSets, megabytes        int
}

// A row is the median time of each side for one piece of work.
type row struct {
	work            string
	baseline, probe time.Duration
	// target is the least acceptable baseline time over Probe's. Zero means that there is none.
	target float64
	remark string
}

// counts are the tests that ran, and those of them that failed.
type counts struct{ Ran, Failed int }

func main() {
	var b bench
	flag.StringVar(&b.php, "php", filepath.Join(harness.DevCache(), "shop-php"), "the PHP `binary` for both sides")
	flag.StringVar(&b.probe, "probe", "bin/probe-coord", "the probe-coord `binary`")
	flag.StringVar(&b.shop, "app", "examples/shop", "the installed `project`, with PHPUnit, whose tests are made to fail")
	flag.StringVar(&b.vendors, "vendors", filepath.Join(harness.DevCache(), "vendors/forky-phpunit"), "the `folder` with composer.json and PHPUnit's vendor")
	flag.IntVar(&b.rounds, "rounds", 3, "timed runs of each side")
	flag.IntVar(&b.dataSets, "data-sets", 50_000, "data sets of the one test")
	flag.IntVar(&b.megabytes, "megabytes", 200, "megabytes that the one test prints")
	flag.Parse()
	harness.Main("cost", b.run)
}

func (b bench) run(ctx context.Context) (err error) {
	if min(b.rounds, b.dataSets, b.megabytes) < 1 {
		return errors.New("-rounds, -data-sets and -megabytes must be at least 1")
	}
	b.probe, err = harness.FindProbe(b.probe)
	if err != nil {
		return err
	}
	b.php, err = harness.FindProgram(b.php)
	if err != nil {
		return err
	}
	b.scratch, err = harness.NewScratch("probe-cost-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()

	red, err := b.redSuite(ctx)
	if err != nil {
		return err
	}
	large, err := b.largeSuites(ctx)
	if err != nil {
		return err
	}
	return report(slices.Concat(red, large))
}

func report(rows []row) (missed error) {
	fmt.Printf("%-58s %11s %9s %6s\n", "work", "baseline ms", "probe ms", "ratio")
	for _, r := range rows {
		ratio, verdict := r.baseline.Seconds()/r.probe.Seconds(), "no target"
		if ratio < r.target {
			verdict, missed = fmt.Sprintf("%.2fx MISSED", r.target), harness.ErrMissed
		} else if r.target > 0 {
			verdict = fmt.Sprintf("%.2fx met", r.target)
		}
		fmt.Printf("%-58s %11d %9d %5.2fx  %s  %s\n", r.work, r.baseline.Milliseconds(), r.probe.Milliseconds(), ratio, verdict, r.remark)
	}
	return missed
}

// A side does the work once, and says what that cost.
type side func() (time.Duration, error)

// compare runs the sides in turns, after an untimed round, and swaps who goes first in each.
func (b bench) compare(baseline, probe side) (row, error) {
	sides := [2]side{baseline, probe}
	var times [2][]time.Duration
	for round := range b.rounds + 1 {
		for turn := range sides {
			at := (round + turn) % len(sides)
			took, err := sides[at]()
			if err != nil {
				return row{}, err
			}
			if round > 0 {
				times[at] = append(times[at], took)
			}
		}
	}
	return row{baseline: harness.Median(times[0]), probe: harness.Median(times[1])}, nil
}

// probeIn keeps the project's state beside it.
func (b bench) probeIn(root string, variables ...string) harness.Probe {
	env := append([]string{"PROBE_PHP=" + b.php, "PROBE_HOME=" + root + "-home"}, variables...)
	return harness.Probe{Binary: b.probe, Dir: root, Env: harness.EnvironWithoutSettings(env...)}
}

func probeArgs(flags ...string) []string {
	return append([]string{"run_affected", "--json", fmt.Sprint("--runners=", runners)}, flags...)
}

// checkCounts holds Probe's result against what the plain runner gives.
func checkCounts(output []byte, want counts) error {
	var result struct{ Value counts }
	if err := json.Unmarshal(output, &result); err != nil || result.Value != want {
		return fmt.Errorf("want %d tests with %d failures, and Probe answered %q", want.Ran, want.Failed, harness.Tail(output))
	}
	return nil
}
