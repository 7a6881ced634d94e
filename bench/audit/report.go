package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"probe/bench/internal/harness"
)

// maxSelected is the limit, in percent of the test files, on the median selection over the precise kinds' faults.
const maxSelected = 10

// findings is all that the audit found.
type findings struct {
	options
	decks     []*deck
	testFiles int
}

// report prints the findings, and returns harness.ErrMissed with each way in which they fall short.
func (f findings) report(out io.Writer) error {
	var text strings.Builder
	f.writeDetails(&text)
	if f.only == "" {
		f.writeTable(&text)
	}
	if _, err := io.WriteString(out, text.String()); err != nil {
		return err
	}
	if short := f.shortfalls(); len(short) > 0 {
		return fmt.Errorf("%w: %s", harness.ErrMissed, strings.Join(short, "; "))
	}
	return nil
}

func (f findings) shortfalls() []string {
	var short []string
	all := tallyOf(f.decks, f.testFiles)
	if all.misses > 0 {
		short = append(short, fmt.Sprintf("%d of %d faults left a failing test file out", all.misses, all.counted))
	}
	if f.only != "" {
		return short
	}
	for _, d := range f.decks {
		if len(d.trials) < f.quota.each {
			short = append(short, fmt.Sprintf("only %d of all %d %s faults fail the plain run, and %d must", len(d.trials), d.drawn, d.name, f.quota.each))
		}
	}
	if all.counted < f.quota.total {
		short = append(short, fmt.Sprintf("only %d faults fail the plain run, and %d must", all.counted, f.quota.total))
	}
	if pooled := harness.Median(tallyOf(f.precise(), f.testFiles).selected); pooled > maxSelected {
		short = append(short, fmt.Sprintf("the median selection for the starred kinds is %.1f%%, over %d%%", pooled, maxSelected))
	}
	return short
}

func (f findings) precise() []*deck {
	return slices.DeleteFunc(slices.Clone(f.decks), func(d *deck) bool { return !d.precise })
}

func (f findings) writeTable(text *strings.Builder) {
	fmt.Fprintf(text, "%s: %d test files, seed %d, selection by %s\n\n", f.app, f.testFiles, f.seed, f.by)
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "kind\tdrawn\tcounted\tmisses\tmedian\tworst\tfloor\tprecision")
	row := func(name string, decks ...*deck) {
		t, drawn := tallyOf(decks, f.testFiles), 0
		for _, d := range decks {
			drawn += d.drawn
		}
		_, _ = fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%.1f%%\t%.1f%%\t%.1f%%\t%.0f%%\n",
			name, drawn, t.counted, t.misses, harness.Median(t.selected), slices.Max(append(t.selected, 0)), harness.Median(t.floor), t.precision())
	}
	for _, d := range f.decks {
		if d.precise {
			row(d.name+" *", d)
		} else {
			row(d.name, d)
		}
	}
	row("all starred", f.precise()...)
	row("all", f.decks...)
	_ = table.Flush() // a strings.Builder cannot fail
	fmt.Fprintf(text, `
counted: faults that fail the plain run. misses: those that left a failing test file out.
median, worst: share of the test files selected. floor: median share that fails. precision: share of the selected files that fail.
The median of all starred kinds together may be at most %d%%.
`, maxSelected)
}

func (f findings) writeDetails(text *strings.Builder) {
	for _, d := range f.decks {
		for _, t := range d.trials {
			heading := t.heading()
			if heading == "" && !f.verbose && f.only == "" {
				continue
			}
			fmt.Fprintf(text, "%s%s\n  %d failed, %d selected\n", heading, t.fault, len(t.failed), len(t.selected))
			detail := func(label string, values ...string) {
				if joined := strings.Join(values, " "); joined != "" {
					fmt.Fprintf(text, "  %s: %s\n", label, joined)
				}
			}
			detail("left out", t.missed...)
			detail("left out, but pass alone", t.knockOn...)
			detail("dry run", t.refusal)
			detail("notice", t.notice)
			if f.only != "" {
				detail("failed", t.failed...)
				detail("selected", t.selected...)
			} else if heading != "" {
				detail("again", fmt.Sprintf("make audit AUDITFLAGS='-by %s -only %s'", f.by, t.id()))
			}
			text.WriteString("\n")
		}
	}
}

// heading is empty for a trial that needs no attention.
func (t trial) heading() string {
	switch {
	case len(t.missed) > 0:
		return "MISS "
	case t.refusal != "":
		return "NO SELECTION "
	case len(t.knockOn) > 0:
		return "ORDER "
	}
	return ""
}
