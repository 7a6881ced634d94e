// Command history replays an app's real commits. It checks out each in turn, calls run_affected, and reports how
// much of the suite ran, and how much sooner the verdict came than the app's parallel runner gives it.
// That runner also audits a sample of the commits. It fails when an app misses a target.
//
// All work is done in copies, with no settings. An app may have red tests.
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
	apps, php, probe, install string
	commits, audits           int
	seed                      uint64
}

func main() {
	var o options
	flag.StringVar(&o.apps, "apps", "", "the `folders` of git clones with vendor/ installed, with colons between them")
	flag.StringVar(&o.php, "php", cmp.Or(os.Getenv("PROBE_PHP"), "php"), "the PHP `binary` for both sides")
	flag.StringVar(&o.probe, "probe", "bin/probe-coord", "the probe-coord `binary`")
	flag.StringVar(&o.install, "install", "composer install --no-interaction", "the shell `command` that installs a commit's packages; if empty, none can be")
	flag.IntVar(&o.commits, "commits", minCommits, "how many commits to replay, up to HEAD along first parents")
	flag.IntVar(&o.audits, "audits", 5, "how many of them the parallel runner runs in full")
	flag.Uint64Var(&o.seed, "seed", 1, "chooses those")
	flag.Parse()

	harness.Main("history", func(ctx context.Context) error { return run(ctx, o, os.Stdout, os.Stderr) })
}

func run(ctx context.Context, o options, out, progress io.Writer) error {
	histories, err := o.check(ctx)
	if err != nil {
		return err
	}
	// An app takes many minutes, so one that fails does not cost the others' results.
	for _, h := range histories {
		steps, failure := replay(ctx, o, h, progress)
		if failure == nil {
			failure = report(out, h.root, steps)
		}
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", h.root, failure))
		}
	}
	return err
}

// check finds every mistake in the options before the first long run. It makes their paths absolute, and returns the apps' histories.
func (o *options) check(ctx context.Context) (histories []history, err error) {
	folders := slices.DeleteFunc(filepath.SplitList(o.apps), func(folder string) bool { return folder == "" })
	if len(folders) == 0 {
		return nil, errors.New("name the apps with BENCH_HISTORY=DIR:DIR or -apps")
	}
	if o.commits < 1 || o.audits < 1 {
		return nil, errors.New("-commits and -audits must be at least 1")
	}
	for _, folder := range folders {
		root, err := plain.FindProject(folder)
		if err != nil {
			return nil, err
		}
		h, err := readHistory(ctx, root, o.commits)
		if err != nil {
			return nil, err
		}
		histories = append(histories, h)
	}
	o.php, err = harness.FindProgram(o.php)
	if err != nil {
		return nil, fmt.Errorf("name PHP with PROBE_PHP or -php: %w", err)
	}
	o.probe, err = harness.FindProbe(o.probe)
	return histories, err
}
