// Command audit injects seeded faults into copies of a Laravel app, and compares what Probe would
// run with what fails under plain PHPUnit. Only a fault that fails the plain run counts. It exits 1
// if a failing test file was left out, too few faults count, or the selections are too large.
// Probe is a black box here, and has no part in choosing the faults or in the verdicts.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"probe/bench/internal/harness"
)

type options struct {
	app, php, probe, cache string
	by, only, kinds        string
	seed                   uint64
	quota                  quota
	jobs                   int
	verbose, keep          bool
}

func defaults() options {
	return options{
		app: "examples/shop", php: filepath.Join(harness.DevCache(), "shop-php"), probe: "bin/probe-coord",
		cache: filepath.Join(harness.DevCache(), "audit"),
		by:    byRecords, seed: 1, quota: quota{each: 8, total: 200}, jobs: runtime.GOMAXPROCS(0),
	}
}

func main() {
	o := defaults()
	flag.StringVar(&o.app, "app", o.app, "the installed Laravel `project`, which is only read")
	flag.StringVar(&o.php, "php", o.php, "the PHP `binary`")
	flag.StringVar(&o.probe, "probe", o.probe, "the probe-coord `binary`")
	flag.StringVar(&o.cache, "cache", o.cache, "the `folder` that keeps the plain runs' verdicts")
	flag.StringVar(&o.by, "by", o.by, "what selects: records, or the static graph alone")
	flag.StringVar(&o.only, "only", "", "try only the fault with this `id`, from any seed")
	flag.StringVar(&o.kinds, "kinds", "", "draw only faults of these comma-separated `kinds`")
	flag.Uint64Var(&o.seed, "seed", o.seed, "chooses the faults")
	flag.IntVar(&o.quota.each, "each", o.quota.each, "the fewest faults of each kind that must count")
	flag.IntVar(&o.quota.total, "total", o.quota.total, "the fewest faults in all that must count")
	flag.IntVar(&o.jobs, "jobs", o.jobs, "plain runs at once")
	flag.BoolVar(&o.verbose, "v", false, "list every fault that counts")
	flag.BoolVar(&o.keep, "keep", false, "leave Probe's copy of the app behind; with -only, the fault is in place")
	flag.Parse()

	harness.Main("audit", func(ctx context.Context) error { return run(ctx, o, os.Stdout, os.Stderr) })
}

func run(ctx context.Context, o options, out, progress io.Writer) (err error) {
	if o.by != byRecords && o.by != byGraph || o.jobs < 1 || o.quota.each < 1 {
		return errors.New("-by must be records or graph, and -jobs and -each at least 1")
	}
	a, err := openApp(o.app, o.php)
	if err != nil {
		return err
	}
	decks, q, err := chooseDecks(a.sources, o)
	if err != nil {
		return err
	}
	coord, err := harness.FindProbe(o.probe)
	if err != nil {
		return err
	}
	scratch, err := newScratch()
	if err != nil {
		return err
	}
	probe := &subject{app: a, root: filepath.Join(scratch, "app"), coord: coord, by: o.by}
	defer func() {
		if o.keep {
			_, _ = fmt.Fprintf(progress, "kept %s; ask again there with: env -i %s\n", probe.root, probe.commandLine())
		} else {
			err = errors.Join(err, os.RemoveAll(scratch))
		}
	}()

	// Probe goes first, so that a fault in it shows before the plain runs have taken their time.
	defer func() { err = errors.Join(err, probe.stop()) }()
	if err := probe.prepare(ctx); err != nil {
		return err
	}
	plain, err := newLab(ctx, a, o.cache, scratch, o.jobs, progress)
	if err != nil {
		return err
	}
	truth, err := newOracle(ctx, plain.run)
	if err != nil {
		return err
	}
	if err := draw(ctx, decks, q, truth.failing); err != nil {
		return err
	}
	if o.only != "" && counted(decks) == 0 {
		return fmt.Errorf("%s does not fail the plain run", o.only)
	}
	if err := compareAll(ctx, decks, probe.selection, truth); err != nil {
		return err
	}
	err = errors.Join(findings{o, decks, len(truth.clean)}.report(out), probe.checkAtRest(ctx, "with every fault undone"))
	if o.keep && o.only != "" {
		err = errors.Join(err, decks[0].trials[0].apply(probe.root))
	}
	return err
}

func chooseDecks(app files, o options) ([]*deck, quota, error) {
	if o.only != "" {
		f, found := findFault(app, o.only)
		if !found {
			return nil, quota{}, fmt.Errorf("no fault has the id %q: an id changes with the file that it edits", o.only)
		}
		return []*deck{{undrawn: []fault{f}}}, quota{each: 1}, nil
	}
	var decks []*deck
	wanted := strings.Split(o.kinds, ",")
	for _, k := range kinds() {
		if o.kinds == "" || slices.Contains(wanted, k.name) {
			decks = append(decks, &deck{kind: k, undrawn: k.deal(app, o.seed)})
		}
	}
	if o.kinds != "" && len(decks) != len(wanted) {
		return nil, quota{}, fmt.Errorf("-kinds is %s: name each once, as the report does", o.kinds)
	}
	return decks, o.quota, nil
}

// newScratch resolves links, as PHPUnit does in the paths that it reports.
func newScratch() (string, error) {
	dir, err := os.MkdirTemp("", "probe-audit-")
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}
