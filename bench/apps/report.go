package main

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"text/tabwriter"

	"probe/bench/internal/harness"
)

// The targets that have a figure. The others are no different verdict and no needless rerun.
const (
	maxShare       = 0.10 // of the test files, for the median edit to a controller or a page view
	maxMethodShare = 0.05 // the same, for the median edit to a method
	minRatio       = 1.0  // warm, for each app
	minMedianRatio = 1.5  // warm, over the apps
)

// missed marks each cell that falls short. The exit code is taken from the marks, so the two cannot disagree.
const missed = " MISSED"

func headings() []string {
	return []string{"app", "commit", "tests", "files", "verdicts", "first call", "second call", "README", "front end", "controller", "page view", "method", "CI job", "warm --all"}
}

func targets() []string {
	share := fmt.Sprintf("<= %.0f%%", 100*maxShare)
	warm := fmt.Sprintf(">= %.1fx, median %.1fx", minRatio, minMedianRatio)
	return []string{"target", "", "", "", "equal", "none", "0 files", "0 files", "0 files", share, share, fmt.Sprintf("<= %.0f%%", 100*maxMethodShare), fmt.Sprintf("median >= %.1fx", minMedianCIRatio), warm}
}

// report prints the table and its notes, and returns harness.ErrMissed when any cell fell short.
func report(out io.Writer, o options, rows []row) error {
	lines := [][]string{headings()}
	var ratios, ciRatios []float64
	var notes string
	for _, r := range rows {
		lines, notes = append(lines, r.cells()), notes+r.notes()
		if len(r.warm.probe) > 0 {
			ratios, ciRatios = append(ratios, r.warm.ratio()), append(ciRatios, r.ci.ratio())
		}
	}
	if len(ratios) > 0 {
		last := make([]string, len(headings()))
		median := harness.Median(ratios)
		last[0], last[len(last)-1] = "median", judged(fmt.Sprintf("%.2fx", median), median >= minMedianRatio)
		median = harness.Median(ciRatios)
		last[len(last)-2] = judged(fmt.Sprintf("%.2fx", median), median >= minMedianCIRatio)
		lines = append(lines, last)
	}
	figures := table(append(lines, targets()))
	_, err := fmt.Fprintf(out, "%d processes, %d CPUs, %d interleaved rounds, seed %d\n\n%s%s", processes, runtime.NumCPU(), o.rounds, o.seed, figures, notes)
	if err == nil && strings.Contains(figures, missed) {
		return harness.ErrMissed
	}
	return err
}

func table(lines [][]string) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, cells := range lines {
		_, _ = fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	_ = columns.Flush() // a Builder takes any write
	return text.String()
}

func judged(text string, met bool) string {
	if met {
		return text
	}
	return text + missed
}

func (r row) cells() []string {
	warm := "not timed"
	if len(r.warm.probe) > 0 {
		warm = judged(r.warm.cell(), r.warm.ratio() >= minRatio)
	}
	s := r.selection
	return []string{
		r.name, r.commit, fmt.Sprint(r.tests), fmt.Sprint(r.files), r.verdicts.cell(), r.first.cell(),
		s.secondCell(), s.readme.cell(), s.frontEnd.cell(), s.controllers.cell(maxShare), s.pages.cell(maxShare), s.methods.cell(maxMethodShare), r.ciCell(), warm,
	}
}

func (m match) cell() string {
	return fmt.Sprintf("%.2fx (%.1f/%.1f s)", m.ratio(), harness.Median(m.runner).Seconds(), harness.Median(m.probe).Seconds())
}

func (v verdicts) cell() string {
	if len(v.different) > 0 {
		return fmt.Sprintf("%d differ", len(v.different)) + missed
	}
	return "equal"
}

func (s selection) secondCell() string {
	if len(s.retriedSkips) == 0 {
		return s.second.cell()
	}
	return fmt.Sprintf("%s (+%d for skips)", s.second.cell(), len(s.retriedSkips))
}

func (r rerun) cell() string {
	if r.absent {
		return "has none"
	}
	return judged(fmt.Sprint(len(r.files)), len(r.files) == 0)
}

// cell counts a sample that no test reaches as a miss, since it shows nothing.
func (s sample) cell(target float64) string {
	switch {
	case s.edits == 0:
		return "has none"
	case len(s.shares) == 0:
		return fmt.Sprintf("all %d unreached", s.edits) + missed
	}
	median := harness.Median(s.shares)
	return judged(fmt.Sprintf("%.1f%% (%d/%d unreached)", 100*median, s.unreached, s.edits), median <= target)
}

// notes names the tests and files behind the row's figures.
func (r row) notes() string {
	lines := []string{fmt.Sprintf("\n%s, against %s, where %d tests are red", r.name, r.runner, r.verdicts.red)}
	for _, test := range r.verdicts.different {
		lines = append(lines, "differs: "+test)
	}
	for _, test := range r.verdicts.flaky {
		lines = append(lines, "flaky without Probe: "+test)
	}
	s := r.selection
	for _, list := range []struct {
		label string
		files []string
	}{
		{"a second call runs", s.second.files},
		{"not counted, as they try a skipped test again", s.retriedSkips},
		{"an edit to " + s.readme.after + " also runs", without(s.readme.files, s.second.files)},
		{"an edit to " + s.frontEnd.after + " also runs", without(s.frontEnd.files, s.second.files)},
		{"not counted, as they read controllers' source", s.controllers.sourceReaders},
		{"not counted, as they read views' source", s.pages.sourceReaders},
		{"not counted, as they read methods' source", s.methods.sourceReaders},
	} {
		if len(list.files) > 0 {
			lines = append(lines, list.label+": "+someOf(list.files))
		}
	}
	return strings.Join(lines, "\n  ") + "\n"
}

func someOf(files []string) string {
	const shown = 5
	if len(files) <= shown {
		return strings.Join(files, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(files[:shown], ", "), len(files)-shown)
}
