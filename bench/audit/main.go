// Command audit injects seeded faults into copies of a Laravel app, and compares what Probe would
// run with what fails under plain PHPUnit or Pest. Only a fault that fails a plain run counts. It exits 1
// if a failing test file was left out, too few faults count, or the selections are too large.
// Probe is a black box here, and has no part in choosing the faults or in the verdicts.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"probe/bench/internal/harness"
)

type options struct {
	shop, apps        string
	php, probe, cache string
	by, only, kinds   string
	seed              uint64
	sample, jobs      int
	exhaustive        bool
	verbose, keep     bool
}

func defaults() options {
	return options{
		shop: "examples/shop", probe: "bin/probe-coord", cache: filepath.Join(harness.DevCache(), "audit"),
		by: byRecords, seed: 1, jobs: runtime.GOMAXPROCS(0),
	}
}

func main() {
	o := defaults()
	flag.StringVar(&o.apps, "apps", "", "audit these installed apps in place of the shop: `folders` with colons between them, which are only read")
	flag.StringVar(&o.php, "php", "", "the PHP `binary` (default: the shop's, or for -apps PROBE_PHP or php)")
	flag.StringVar(&o.probe, "probe", o.probe, "the probe-coord `binary`")
	flag.StringVar(&o.cache, "cache", o.cache, "the `folder` that keeps the plain runs' verdicts")
	flag.StringVar(&o.by, "by", o.by, "what selects: records, or the static graph alone")
	flag.StringVar(&o.only, "only", "", "try only the fault with this `id`, from any seed, and run its tests anew")
	flag.StringVar(&o.kinds, "kinds", "", "draw only faults of these comma-separated `kinds`")
	flag.Uint64Var(&o.seed, "seed", o.seed, "chooses the faults")
	flag.IntVar(&o.sample, "sample", 0, fmt.Sprintf("stop when `N` faults count (default %d for the shop, and %d for each app)", shopFaults, appFaults))
	flag.IntVar(&o.jobs, "jobs", o.jobs, "plain runs at once")
	flag.BoolVar(&o.exhaustive, "exhaustive", false, "also run the test files that never read the faulty file")
	flag.BoolVar(&o.verbose, "v", false, "list every fault that counts")
	flag.BoolVar(&o.keep, "keep", false, "leave Probe's copy of the app behind; with -only, the fault is in place")
	flag.Parse()

	harness.Main("audit", func(ctx context.Context) error { return run(ctx, o, os.Stdout, os.Stderr) })
}

func run(ctx context.Context, o options, out, progress io.Writer) error {
	if o.by != byRecords && o.by != byGraph || o.jobs < 1 || o.sample < 0 {
		return errors.New("-by must be records or graph, -jobs at least 1, and -sample at least 0")
	}
	chosen, err := kindsNamed(o.kinds)
	if err != nil {
		return err
	}
	o.probe, err = harness.FindProbe(o.probe)
	if err != nil {
		return err
	}
	if o.apps == "" {
		a, err := openApp(o.shop, cmp.Or(o.php, filepath.Join(harness.DevCache(), "shop-php")), readShop)
		if err != nil {
			return err
		}
		return audit{o, a, chosen, shopDemands(o), out, progress}.run(ctx)
	}

	// Each app takes long, so a mistake in any name shows first, and a miss in one does not stop the others.
	var audits []audit
	for _, folder := range slices.DeleteFunc(filepath.SplitList(o.apps), func(folder string) bool { return folder == "" }) {
		a, err := openApp(folder, cmp.Or(o.php, os.Getenv("PROBE_PHP"), "php"), readApp)
		if err != nil {
			return err
		}
		audits = append(audits, audit{o, a, chosen, appDemands(o), out, progress})
	}
	if len(audits) == 0 {
		return errors.New("name the apps with AUDIT_APPS=DIR:DIR or -apps")
	}
	for _, one := range audits {
		if failure := one.run(ctx); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", one.app.root, failure))
		}
	}
	return err
}
