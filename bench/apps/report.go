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
)

// A timedColumn is a match of each app, with the target for the median of their ratios. The limit has none.
type timedColumn struct {
	heading string
	of      func(row) match
	target  float64
}

func timedColumns() []timedColumn {
	return []timedColumn{
		{"first call", func(r row) match { return r.first }, 1.0},
		{"one edit", func(r row) match { return r.edit }, 3},
		{"CI job", func(r row) match { return r.ci }, 1.3},
		{"warm --all", func(r row) match { return r.warm }, 1.6},
		{"limit", func(r row) match { return r.limit }, 0},
	}
}

// missed marks each cell that falls short. The exit code is taken from the marks, so the two cannot disagree.
const missed = " MISSED"

const notTimed = "not timed"

func headings() []string {
	cells := []string{"app", "commit", "tests", "files", "verdicts", "second call", "README", "front end", "controller", "page view", "method"}
	for _, column := range timedColumns() {
		cells = append(cells, column.heading)
	}
	return cells
}

func targets() []string {
	share := fmt.Sprintf("<= %.0f%%", 100*maxShare)
	cells := []string{"target", "", "", "", "equal", "0 files", "0 files", "0 files", share, share, fmt.Sprintf("<= %.0f%%", 100*maxMethodShare)}
	for _, column := range timedColumns() {
		if column.target > 0 {
			cells = append(cells, fmt.Sprintf("median >= %.1fx", column.target))
		}
	}
	return cells
}

// medians has the median ratio of each timed column, over the apps that were timed for it.
func medians(rows []row) []string {
	cells := make([]string, len(headings())-len(timedColumns()))
	cells[0] = "median"
	for _, column := range timedColumns() {
		var ratios []float64
		for _, r := range rows {
			if m := column.of(r); m.wasTimed() {
				ratios = append(ratios, m.ratio())
			}
		}
		cell := notTimed
		if len(ratios) > 0 {
			median := harness.Median(ratios)
			cell = judged(fmt.Sprintf("%.2fx", median), median >= column.target)
		}
		cells = append(cells, cell)
	}
	return cells
}

// report prints the table and its notes, and returns harness.ErrMissed when any cell fell short.
func report(out io.Writer, o options, rows []row) error {
	lines := [][]string{headings()}
	var notes string
	for _, r := range rows {
		lines, notes = append(lines, r.cells()), notes+r.notes()
	}
	figures := table(append(lines, medians(rows), targets()))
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
	s := r.selection
	return []string{
		r.name, r.commit, fmt.Sprint(r.tests), fmt.Sprint(r.files), r.verdicts.cell(),
		s.secondCell(), s.readme.cell(), s.frontEnd.cell(), s.controllers.cell(maxShare), s.pages.cell(maxShare), s.methods.cell(maxMethodShare),
		r.first.cell(), r.edit.cell(), r.ci.cell(), judged(r.warm.cell(), !r.warm.wasTimed() || r.warm.ratio() >= minRatio), r.limit.cell(),
	}
}

func (m match) cell() string {
	if !m.wasTimed() {
		return notTimed
	}
	return fmt.Sprintf("%.2fx (%.2f/%.2f s)", m.ratio(), harness.Median(m.runner).Seconds(), harness.Median(m.probe).Seconds())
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
