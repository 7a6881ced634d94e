package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"probe/bench/internal/harness"
	"probe/bench/internal/plain"
)

// A row is all that was measured on one app.
type row struct {
	name, commit string
	// runner names the app's parallel runner.
	runner          string
	tests, files    int
	verdicts        verdicts
	selection       selection
	first, warm, ci match
	// edit is against the plain runner. limit has the tests' own time in the place of Probe's.
	edit, limit match
}

// A match is the times of the same work with and without Probe.
type match struct{ runner, probe []time.Duration }

func (m match) wasTimed() bool { return len(m.probe) > 0 }

// ratio is how many times faster Probe is.
func (m match) ratio() float64 {
	return float64(harness.Median(m.runner)) / float64(harness.Median(m.probe))
}

// A side runs the whole suite, and keeps each run's report and time.
type side struct {
	plain.Runner
	reports []plain.Report
	times   []time.Duration
}

// run takes a red run for a result. Only one that leaves no report is an error.
func (s *side) run(ctx context.Context, say func(string)) error {
	start := time.Now()
	report, err := s.Run(ctx)
	elapsed := time.Since(start)
	if report == nil || ctx.Err() != nil {
		return fmt.Errorf("%s: %w", s.Name, errors.Join(ctx.Err(), err))
	}
	s.reports, s.times = append(s.reports, report), append(s.times, elapsed)
	say(fmt.Sprintf("%s: %d tests in %.1f s", s.Name, len(report), elapsed.Seconds()))
	return nil
}

func measureApp(ctx context.Context, o options, original string, progress io.Writer) (_ row, err error) {
	r := row{name: filepath.Base(original), commit: commitOf(ctx, original)}
	scratch, err := os.MkdirTemp("", "probe-bench-")
	if err != nil {
		return row{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	root := filepath.Join(scratch, "app")
	if err := harness.CopyApp(ctx, original, root); err != nil {
		return row{}, err
	}
	probe := subject{harness.Probe{Binary: o.probe, Dir: root, Env: harness.EnvironWithoutSettings("PROBE_PHP="+o.php, "PROBE_HOME="+subject{scratch: scratch}.home())}, scratch}
	defer func() { err = errors.Join(err, probe.Close()) }()

	project := plain.Project{Root: root, PHP: o.php, Env: harness.EnvironWithoutSettings(), Scratch: scratch}
	err = r.measure(ctx, o, probe, project, func(text string) { _, _ = fmt.Fprintf(progress, "%s: %s\n", r.name, text) })
	return r, err
}

// commitOf is the app's own commit, or a dash if its folder is not the root of a repository.
func commitOf(ctx context.Context, root string) string {
	commit, err := harness.Git(ctx, root, "--git-dir=.git", "rev-parse", "--short=8", "HEAD")
	if err != nil {
		return "-"
	}
	return strings.TrimSpace(string(commit))
}

// measure runs the whole suite 4 + 3 × rounds times. Each side's first run is timed against the
// other's. That warms the parallel runner up, but Probe's records, so --all gets an untimed run.
// Selection needs only dry runs, and is measured before the parallel runner has left any file in the app.
func (r *row) measure(ctx context.Context, o options, probe subject, project plain.Project, say func(string)) error {
	first := &side{Runner: probe.runner()}
	if err := first.run(ctx, say); err != nil {
		return err
	}
	files, err := probe.selected(ctx, "--all")
	if err != nil {
		return err
	}
	r.files = len(files)
	say("editing files, to see what they select")
	editor := editor{probe: probe, root: project.Root, red: redFiles(first.reports[0]), files: r.files}
	r.selection, err = editor.measure(ctx, o.sample, o.seed)
	if err != nil {
		return err
	}

	pairs, err := editor.findPairs(ctx, first.reports[0], o.seed)
	if err != nil {
		return err
	}
	r.edit, err = timeEdits(ctx, o.rounds, pairs, probe, project, say)
	if err != nil {
		return err
	}

	runner := &side{Runner: project.Parallel(processes, first.reports[0].Seconds)}
	if err := runner.run(ctx, say); err != nil {
		return err
	}
	// Shares that were balanced by a recording run's durations are dealt again by the runner's own.
	runner.Runner = project.Parallel(processes, runner.reports[0].Seconds)
	warm := &side{Runner: probe.profiled(&r.limit.probe, "--all")}
	if o.rounds > 0 {
		if err := warm.run(ctx, say); err != nil {
			return err
		}
		warm.times, r.limit.probe = nil, nil
	}
	if err := interleave(ctx, o.rounds, [2]*side{warm, runner}, say); err != nil {
		return err
	}

	jobs, err := timeCIJobs(ctx, o.rounds, probe, say)
	if err != nil {
		return err
	}

	r.runner, r.tests = runner.Name, len(runner.reports[0])
	r.first = match{runner: runner.times[:1], probe: first.times}
	r.warm = match{runner: runner.times[1:], probe: warm.times}
	r.limit.runner = runner.times[1:]
	r.ci = match{runner: runner.times[1:], probe: jobs.times}
	r.verdicts, err = compare(runner.reports, slices.Concat(first.reports, warm.reports, jobs.reports))
	return err
}

// interleave swaps who goes first in each round, so that a drift in the machine's speed falls on both sides alike.
func interleave(ctx context.Context, rounds int, sides [2]*side, say func(string)) error {
	for round := range rounds {
		for turn := range sides {
			if err := sides[(round+turn)%len(sides)].run(ctx, say); err != nil {
				return err
			}
		}
	}
	return nil
}
