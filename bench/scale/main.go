// Command scale generates a large PHP project and holds Probe to its limits there: time as a ratio to
// git status, growth from a tenth of the size, and memory. It exits 1 on a miss. A timed call counts
// only when it selects the right tests. Memory is read from /proc, so it needs Linux.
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

	"probe/bench/internal/harness"
)

type options struct {
	php, probe, vendors, generate string
	files, rounds, runs           int
}

func main() {
	var o options
	flag.StringVar(&o.php, "php", cmp.Or(os.Getenv("PROBE_PHP"), filepath.Join(harness.DevCache(), "stacks/forky/bin/php")), "the PHP `binary`")
	flag.StringVar(&o.probe, "probe", "bin/probe-coord", "the probe-coord `binary`")
	flag.StringVar(&o.vendors, "vendors", filepath.Join(harness.DevCache(), "vendors/forky-phpunit"), "the `folder` with composer.json and PHPUnit's vendor")
	flag.StringVar(&o.generate, "generate", "", "only write the project to this new `folder`")
	flag.IntVar(&o.files, "files", 20000, "PHP source files; there are 3 test files for each 20")
	flag.IntVar(&o.rounds, "rounds", 7, "timed runs of each side")
	flag.IntVar(&o.runs, "runs", 500, "runs of one test file over which memory must not grow; 0 leaves that out")
	flag.Parse()

	harness.Main("scale", func(ctx context.Context) error { return run(ctx, o, os.Stdout, os.Stderr) })
}

func run(ctx context.Context, o options, out, progress io.Writer) (err error) {
	modules := o.files / sourcesPerModule
	if modules < minModules || o.rounds < 1 || o.runs < 0 {
		return fmt.Errorf("-files must be at least %d, -rounds at least 1 and -runs at least 0", minModules*sourcesPerModule)
	}
	if o.generate != "" {
		return generate(ctx, o.generate, o.vendors, modules)
	}
	if modules < shrink*minModules {
		return fmt.Errorf("-files must be at least %d to measure", shrink*minModules*sourcesPerModule)
	}
	o.php, err = harness.FindProgram(o.php)
	if err != nil {
		return fmt.Errorf("run make setup, or name PHP with PROBE_PHP or -php: %w", err)
	}
	o.probe, err = harness.FindProbe(o.probe)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "probe-scale-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	tenth, whole := newProject(o, scratch, modules/shrink), newProject(o, scratch, modules)
	defer func() { err = errors.Join(err, tenth.stop(), whole.stop()) }()
	found := findings{rounds: o.rounds, runs: o.runs}
	for _, p := range []*project{tenth, whole} {
		_, _ = fmt.Fprintf(progress, "generating %d source files\n", p.modules*sourcesPerModule)
		if err := generate(ctx, p.root, o.vendors, p.modules); err != nil {
			return err
		}
	}
	found.tenth, found.whole, err = measure(ctx, tenth, whole, o.rounds, progress)
	if err != nil {
		return err
	}
	if o.runs > 0 {
		_, _ = fmt.Fprintf(progress, "running one test file %d times\n", o.runs)
		found.growth, err = soak(ctx, tenth, o.runs)
		if err != nil {
			return err
		}
	}
	return found.report(out)
}
