package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"probe/bench/internal/harness"
)

// maxSelected is the limit, in percent of the test files, on the median selection over the precise kinds' faults.
const maxSelected = 10

// findings is all that the audit found.
type findings struct {
	options
	name    string
	demands demands
	decks   []*deck
	// green counts the test files that pass with no fault, and red lists the others.
	green int
	red   []string
	// atRest has those that Probe selects with no fault.
	atRest []string
	// spent is the time of the plain runs that were not in the cache.
	spent time.Duration
}

func (f findings) tally(decks ...*deck) tally { return tallyOf(decks, f.green+len(f.red)) }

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
	all := f.tally(f.decks...)
	if all.misses > 0 {
		short = append(short, fmt.Sprintf("%d of %d faults left a failing test file out", all.misses, all.counted))
	}
	if f.only != "" {
		return short
	}
	for _, d := range f.decks {
		if own := f.tally(d); own.counted < f.demands.each {
			short = append(short, fmt.Sprintf("only %d of %d %s faults fail a plain run, and %d must", own.counted, own.drawn, d.name, f.demands.each))
		}
	}
	if all.counted < f.demands.total {
		short = append(short, fmt.Sprintf("only %d faults fail a plain run, and %d must", all.counted, f.demands.total))
	}
	// The median of a sample may be that of one kind, or of one fault.
	if pooled := harness.Median(f.tally(f.precise()...).selected); f.demands.tidy && f.sample == 0 && pooled > maxSelected {
		short = append(short, fmt.Sprintf("the median selection for the starred kinds is %.1f%%, over %d%%", pooled, maxSelected))
	}
	return short
}

func (f findings) precise() []*deck {
	return slices.DeleteFunc(slices.Clone(f.decks), func(d *deck) bool { return !d.precise })
}

func (f findings) writeTable(text *strings.Builder) {
	fmt.Fprintf(text, "%s: %d test files, seed %d, selection by %s\n\n", f.name, f.green+len(f.red), f.seed, f.by)
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "kind\tdrawn\tcounted\tmisses\tchecked\tmedian\tworst")
	row := func(name string, decks ...*deck) {
		t := f.tally(decks...)
		_, _ = fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%.1f%%\t%.1f%%\n", name, t.drawn, t.counted, t.misses, t.checked, harness.Median(t.selected), slices.Max(append(t.selected, 0)))
	}
	for _, d := range slices.SortedFunc(slices.Values(f.decks), func(a, b *deck) int { return cmp.Compare(a.name, b.name) }) {
		switch {
		case len(d.trials) == 0:
		case d.precise:
			row(d.name+" *", d)
		default:
			row(d.name, d)
		}
	}
	row("all starred", f.precise()...)
	row("all", f.decks...)
	_ = table.Flush() // a strings.Builder cannot fail
	fmt.Fprintf(text, `
counted: faults that fail a plain run. misses: those that left a failing test file out.
checked: test files that were left out although they could fail, and so were run. median, worst: share of the test files selected.
On the shop, the median of all starred kinds together may be at most %d%%. Plain runs that were not in the cache took %s.
`, maxSelected, f.spent.Round(time.Second))
	if len(f.red) > 0 {
		fmt.Fprintf(text, "Not audited, as they fail alone with no fault: %s\n", strings.Join(f.red, " "))
	}
	if len(f.atRest) > 0 {
		fmt.Fprintf(text, "Selected with no fault: %s\n", strings.Join(f.atRest, " "))
	}
	text.WriteString("\n")
}

func (f findings) writeDetails(text *strings.Builder) {
	for _, d := range f.decks {
		for _, t := range d.trials {
			heading := t.heading()
			if heading == "" && (!f.verbose || !t.counts) && f.only == "" {
				continue
			}
			fmt.Fprintf(text, "%s%s\n  %s\n", heading, t.fault, t.summary())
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
				detail("selected", t.selected...)
			} else if heading != "" {
				detail("again", f.commandFor(t.fault))
			}
			text.WriteString("\n")
		}
	}
}

func (f findings) commandFor(only fault) string {
	command := fmt.Sprintf("make audit AUDITFLAGS='-by %s -only %s'", f.by, only.id())
	if f.apps != "" {
		command += " AUDIT_APPS=" + f.name
	}
	return command
}

func (t trial) summary() string {
	effect := "harmless"
	if t.counts {
		effect = "fails"
	}
	return fmt.Sprintf("%s, %d selected, %d more checked", effect, len(t.selected), t.checked)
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
