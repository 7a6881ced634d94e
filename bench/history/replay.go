package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"probe/bench/internal/harness"
	"probe/bench/internal/plain"
)

// settle lets the daemon finish its work after a call, which would slow the parallel runner.
const settle = 2 * time.Second

// A step is what was measured at one commit.
type step struct {
	commit
	call
	// oldPackages means that the commit's packages could not be installed.
	oldPackages bool
	// audit is nil outside the sample.
	audit *audit
}

// replay returns a step for the history's start, and one for each commit. Each side has a clone of its own, so
// that neither finds the other's caches, and both go through every commit, so that they have the same packages.
func replay(ctx context.Context, o options, h history, progress io.Writer) (steps []step, err error) {
	scratch, err := harness.NewScratch("probe-history-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	ours, theirs := clone{h.root, filepath.Join(scratch, "probe"), o.install}, clone{h.root, filepath.Join(scratch, "plain"), o.install}
	if err := errors.Join(harness.CopyApp(ctx, h.root, ours.root), harness.CopyApp(ctx, h.root, theirs.root)); err != nil {
		return nil, err
	}
	env := harness.EnvironWithoutSettings("PROBE_PHP="+o.php, "PROBE_HOME="+filepath.Join(scratch, "home"))
	probe := &subject{Probe: harness.Probe{Binary: o.probe, Dir: ours.root, Env: env}, junit: filepath.Join(scratch, "junit.xml"), seconds: map[string]float64{}}
	defer func() { err = errors.Join(err, probe.Close()) }()
	project := plain.Project{Root: theirs.root, PHP: o.php, Env: harness.EnvironWithoutSettings(), Scratch: scratch}

	measure := func(at commit) (s step, err error) {
		s.commit = at
		if _, err := theirs.checkOut(ctx, at); err != nil {
			return s, err
		}
		s.oldPackages, err = ours.checkOut(ctx, at)
		if err != nil {
			return s, err
		}
		s.call, err = probe.runAffected(ctx)
		return s, err
	}
	parallel := func() plain.Runner {
		return project.Parallel(processes, func() map[string]float64 { return probe.seconds })
	}
	note := func(s step) {
		steps = append(steps, s)
		_, _ = fmt.Fprintf(progress, "%s: %.8s: %d of %d test files in %.1f s. %s\n", filepath.Base(h.root), s.id, s.ran, s.ran+s.reused, s.took.Seconds(), s.remarks())
	}

	start, err := measure(h.start)
	if err != nil {
		return nil, err
	}
	if start.broken != "" {
		return nil, fmt.Errorf("the tests do not run at %.8s, where the history starts: %s", h.start.id, start.broken)
	}
	note(start)
	// The runner's first run fills its caches and makes its databases, as Probe's has.
	if report, err := parallel().Run(ctx); report == nil {
		return nil, fmt.Errorf("the parallel runner: %w", err)
	}

	sample := sampleOf(len(h.commits), o.audits, o.seed)
	for i, at := range h.commits {
		s, err := measure(at)
		if err == nil && sample[i] {
			time.Sleep(settle)
			s.audit = &audit{}
			*s.audit, err = auditOf(ctx, project, parallel(), s.call)
		}
		if err != nil {
			return nil, fmt.Errorf("at %.8s: %w", at.id, err)
		}
		note(s)
	}
	return steps, nil
}
