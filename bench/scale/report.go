package main

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"probe/bench/internal/harness"
)

const (
	maxResident kilobytes = 300_000_000 / 1024
	// A process has not grown if it ends within this share of its size after the warm-up, plus this much.
	tolerancePercent           = 5
	toleranceFloor   kilobytes = 1024
)

// findings is all that was measured.
type findings struct {
	rounds, runs int
	tenth, whole size
	growth       []growth
}

// table collects rows, and remembers a miss.
type table struct {
	strings.Builder
	missed error
}

func (t *table) row(format string, args ...any) { fmt.Fprintf(t, format+"\n", args...) }

func (t *table) judge(value, limit float64) string {
	if value > limit {
		t.missed = harness.ErrMissed
		return "MISSED"
	}
	return "met"
}

// report prints the tables, and returns harness.ErrMissed when any limit was passed.
func (f findings) report(out io.Writer) error {
	var t table
	t.row("%d source files: median (fastest-slowest) of up to %d interleaved rounds, %d CPUs", f.whole.modules*sourcesPerModule, f.rounds, runtime.NumCPU())
	t.row("\n--dry-run\tgit status ms\tprobe ms\tratio\tlimit\t")
	for _, o := range f.whole.outcomes {
		ratio, verdict := float64(o.probe.median())/float64(o.git.median()), "\t"
		if o.limit > 0 {
			verdict = fmt.Sprintf("%gx\t%s", o.limit, t.judge(ratio, o.limit))
		}
		t.row("%s\t%s\t%s\t%.2fx\t%s", o.name, o.git, o.probe, ratio, verdict)
	}

	linear := float64(f.whole.modules) / float64(f.tenth.modules)
	grows := func(name string, small, large float64) {
		t.row("%s\t%.1f\t%.1f\t%.2fx\t%.3gx\t%s", name, small, large, large/small, linear, t.judge(large/small, linear))
	}
	t.row("\ngrowth with size\ta tenth\tthe whole\tratio\tlimit\t")
	for i, o := range f.whole.outcomes {
		grows(o.name+", ms", millis(f.tenth.outcomes[i].probe.median()), millis(o.probe.median()))
	}
	grows("coordinator's peak, MB", megabytes(f.tenth.peak), megabytes(f.whole.peak))

	t.row("\nresident MB\tafter warm-up\tat the end\tlimit\t")
	t.row("coordinator's peak\t\t%.1f\t%.0f\t%s", megabytes(f.whole.peak), megabytes(maxResident), t.judge(float64(f.whole.peak), float64(maxResident)))
	for _, g := range f.growth {
		limit := g.before + g.before*tolerancePercent/100 + toleranceFloor
		t.row("%s, %d runs\t%.1f\t%.1f\t%.1f (+%d%% +%.0f)\t%s", g.name, f.runs, megabytes(g.before), megabytes(g.after),
			megabytes(limit), tolerancePercent, megabytes(toleranceFloor), t.judge(float64(g.after), float64(limit)))
	}

	aligned := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(aligned, t.String()); err != nil {
		return err
	}
	if err := aligned.Flush(); err != nil {
		return err
	}
	return t.missed
}

func megabytes(k kilobytes) float64 { return float64(k) * 1024 / 1e6 }

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func (t timings) String() string {
	return fmt.Sprintf("%d (%d-%d)", t.median().Milliseconds(), slices.Min(t).Milliseconds(), slices.Max(t).Milliseconds())
}
