// Command apps measures Probe on real apps, each beside its own parallel runner, and prints two tables:
// verdicts, speed and how much an edit selects, and what a new checkout reuses. It fails when an app misses a target.
//
// All work is done in a copy, with no settings. An app may have red tests.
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
	"slices"

	"probe/bench/internal/harness"
	"probe/bench/internal/plain"
)

// processes is how many tests either side may run at once.
const processes = 2

type options struct {
	apps, php, probe string
	rounds, sample   int
	seed             uint64
	suite, checkouts bool
}

func main() {
	var o options
	flag.StringVar(&o.apps, "apps", "", "the installed apps' `folders`, with colons between them")
	flag.StringVar(&o.php, "php", cmp.Or(os.Getenv("PROBE_PHP"), "php"), "the PHP `binary` for both sides")
	flag.StringVar(&o.probe, "probe", "bin/probe-coord", "the probe-coord `binary`")
	flag.IntVar(&o.rounds, "rounds", 2, "timed warm runs of each side; 0 measures all but the warm ratio")
	flag.IntVar(&o.sample, "sample", 15, "how many controllers, and how many page views, to edit")
	flag.Uint64Var(&o.seed, "seed", 1, "chooses the files to edit")
	flag.BoolVar(&o.suite, "suite", true, "measure verdicts, speed and selection")
	flag.BoolVar(&o.checkouts, "checkouts", true, "measure the first call in a new worktree and in a fresh clone")
	flag.Parse()

	harness.Main("apps", func(ctx context.Context) error { return run(ctx, o, os.Stdout, os.Stderr) })
}

func run(ctx context.Context, o options, out, progress io.Writer) error {
	folders, err := o.check()
	if err != nil {
		return err
	}
	var rows []row
	var checkouts []checkoutRow
	measure := func(folder string) error {
		if o.suite {
			r, err := measureApp(ctx, o, folder, progress)
			if err != nil {
				return err
			}
			rows = append(rows, r)
			_, _ = io.WriteString(progress, table([][]string{headings(), r.cells()})+r.notes())
		}
		if !o.checkouts {
			return nil
		}
		r, err := measureCheckouts(ctx, o, folder, progress)
		if err == nil {
			checkouts = append(checkouts, r)
		}
		return err
	}
	var broken []error
	for _, folder := range folders {
		err := measure(folder)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		// An app takes many minutes, so one that cannot be measured does not cost the others' rows.
		if err != nil {
			broken = append(broken, fmt.Errorf("%s: %w", folder, err))
			_, _ = fmt.Fprintf(progress, "%s cannot be measured: %v\n", folder, err)
		}
	}
	var verdict error
	if len(rows) > 0 {
		verdict = report(out, o, rows)
	}
	if len(checkouts) > 0 {
		verdict = cmp.Or(verdict, reportCheckouts(out, checkouts))
	}
	return cmp.Or(errors.Join(broken...), verdict)
}

// check finds every mistake in the options before the first long run. It makes their paths absolute, and returns the apps' folders.
func (o *options) check() (folders []string, err error) {
	folders = slices.DeleteFunc(filepath.SplitList(o.apps), func(folder string) bool { return folder == "" })
	if len(folders) == 0 {
		return nil, errors.New("name the apps with BENCH_APPS=DIR:DIR or -apps")
	}
	if !o.suite && !o.checkouts {
		return nil, errors.New("with -suite=false and -checkouts=false there is nothing to measure")
	}
	if o.rounds < 0 || o.sample < 1 {
		return nil, errors.New("-rounds must be at least 0, and -sample at least 1")
	}
	for i := range folders {
		folders[i], err = plain.FindProject(folders[i])
		if err != nil {
			return nil, err
		}
	}
	o.php, err = harness.FindProgram(o.php)
	if err != nil {
		return nil, fmt.Errorf("name PHP with PROBE_PHP or -php: %w", err)
	}
	o.probe, err = harness.FindProbe(o.probe)
	return folders, err
}
