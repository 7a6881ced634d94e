package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"probe/bench/internal/harness"
)

// The targets, for the median commit.
const (
	minCommits = 30
	maxFiles   = 15 // percent
	minSpeedup = 4
)

// maxSubject cuts a commit's subject in the table.
const maxSubject = 50

// figures are what a commit counts as. The shares are percentages.
type figures struct {
	files, time     float64
	probe, parallel time.Duration
}

func (f figures) speedup() float64 { return f.parallel.Seconds() / f.probe.Seconds() }

// figuresOf compares each commit with the nearest timed run of the parallel runner. A commit that ran on old
// packages, or not at all, counts as a full run, and as no quicker than the one at the start.
func figuresOf(start step, steps []step) ([]figures, error) {
	all := make([]figures, len(steps))
	for i, s := range steps {
		all[i] = figures{files: 100, time: 100, probe: max(s.took, start.took), parallel: nearestFullRun(steps, i)}
		if !s.oldPackages && s.broken == "" {
			all[i].files, all[i].time, all[i].probe = 100*float64(s.ran)/float64(s.ran+s.reused), 100*s.timeShare, s.took
		}
		if all[i].parallel == 0 {
			return nil, errors.New("the parallel runner left no report at any audited commit")
		}
	}
	return all, nil
}

func nearestFullRun(steps []step, at int) time.Duration {
	for distance := range steps {
		for _, i := range []int{at - distance, at + distance} {
			if i >= 0 && i < len(steps) && steps[i].audit != nil && steps[i].audit.took > 0 {
				return steps[i].audit.took
			}
		}
	}
	return 0
}

// report prints the steps of replay, and returns harness.ErrMissed with each target that they miss.
func report(out io.Writer, name string, replayed []step) error {
	start, steps := replayed[0], replayed[1:]
	all, err := figuresOf(start, steps)
	if err != nil {
		return err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %d commits after %.8s, where recording %d test files took %.1f s\n\n", name, len(steps), start.id, start.ran, start.took.Seconds())
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "commit\tfiles\tsuite's time\tProbe, s\tparallel, s\tsooner\t\t")
	row := func(label string, f figures, speedup float64, subject, remarks string) {
		_, _ = fmt.Fprintf(table, "%.8s\t%.1f%%\t%.1f%%\t%.1f\t%.1f\t%.1f×\t%.*s\t%s\n", label, f.files, f.time, f.probe.Seconds(), f.parallel.Seconds(), speedup, maxSubject, subject, remarks)
	}
	var speedups []float64
	audits, misses := 0, 0
	for i, s := range steps {
		row(s.id, all[i], all[i].speedup(), s.subject, s.remarks())
		speedups = append(speedups, all[i].speedup())
		if s.audit != nil {
			audits, misses = audits+1, misses+len(s.audit.missed)
		}
	}
	median, speedup, mean := summarise(all, harness.Median), harness.Median(speedups), summarise(all, meanOf)
	row("median", median, speedup, "", "")
	// A mean of ratios would be that of the few commits that run nothing.
	row("mean", mean, mean.speedup(), "", "")
	_ = table.Flush() // a strings.Builder cannot fail
	fmt.Fprintf(&text, "\nAudited commits: %d. Misses: %d.\n\n", audits, misses)
	if _, err := io.WriteString(out, text.String()); err != nil {
		return err
	}

	var short []string
	if misses > 0 {
		short = append(short, "a full run has failures that Probe did not show")
	}
	if len(steps) < minCommits {
		short = append(short, fmt.Sprintf("the targets are for at least %d commits", minCommits))
	}
	if median.files > maxFiles {
		short = append(short, fmt.Sprintf("the median commit runs %.1f%% of the test files, over %d%%", median.files, maxFiles))
	}
	if speedup < minSpeedup {
		short = append(short, fmt.Sprintf("the median verdict is %.1f× sooner, under %d×", speedup, minSpeedup))
	}
	if len(short) > 0 {
		return fmt.Errorf("%w: %s", harness.ErrMissed, strings.Join(short, "; "))
	}
	return nil
}

func summarise(all []figures, of func([]float64) float64) figures {
	column := func(value func(figures) float64) float64 {
		values := make([]float64, len(all))
		for i, f := range all {
			values[i] = value(f)
		}
		return of(values)
	}
	return figures{
		files:    column(func(f figures) float64 { return f.files }),
		time:     column(func(f figures) float64 { return f.time }),
		probe:    time.Duration(column(func(f figures) float64 { return float64(f.probe) })),
		parallel: time.Duration(column(func(f figures) float64 { return float64(f.parallel) })),
	}
}

func meanOf(values []float64) (mean float64) {
	for _, value := range values {
		mean += value / float64(len(values))
	}
	return mean
}

func (s step) remarks() string {
	var remarks []string
	if s.oldPackages {
		remarks = append(remarks, "old packages")
	}
	if s.broken != "" {
		remarks = append(remarks, fmt.Sprintf("no verdict: %.100q", s.broken))
	}
	if len(s.red) > 0 {
		remarks = append(remarks, fmt.Sprintf("%d red", len(s.red)))
	}
	if s.audit != nil {
		remarks = append(remarks, "audited")
		for _, file := range s.audit.missed {
			remarks = append(remarks, "MISS "+file)
		}
	}
	return strings.Join(remarks, ", ")
}
