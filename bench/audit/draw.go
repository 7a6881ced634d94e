package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// deal orders all of a kind's faults for a seed. Its operators take turns, so that one with many
// places to apply does not crowd out the rest. Each fault's rank depends on it and the seed alone.
func (k kind) deal(app files, seed uint64) []fault {
	type ranked struct {
		fault
		turn int
		rank string
	}
	var all []ranked
	seen := map[string]bool{}
	for _, op := range k.operators {
		var hand []ranked
		for _, f := range k.faults(op, app) {
			if id := f.id(); !seen[id] {
				seen[id] = true
				hand = append(hand, ranked{fault: f, rank: digest(fmt.Sprint(seed), id)})
			}
		}
		slices.SortFunc(hand, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })
		for turn := range hand {
			hand[turn].turn, hand[turn].rank = turn, digest(fmt.Sprint(seed), k.name, op.name)
		}
		all = append(all, hand...)
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Or(cmp.Compare(a.turn, b.turn), cmp.Compare(a.rank, b.rank)) })
	faults := make([]fault, len(all))
	for i, r := range all {
		faults[i] = r.fault
	}
	return faults
}

// A quota is how many faults must count, of each kind and in all.
type quota struct {
	each, total int
	// patience is how many harmless faults in a row end the drawing from a kind.
	patience int
}

// A deck is one kind's faults, and what drawing from them has found.
type deck struct {
	kind
	undrawn []fault
	trials  []trial
}

// newDecks orders the decks by the seed too, so that a small sample may be of any kinds. A change that two kinds make is only in the first.
func newDecks(kinds []kind, app files, seed uint64) []*deck {
	var decks []*deck
	dealt := map[string]bool{}
	for _, k := range kinds {
		faults := slices.DeleteFunc(k.deal(app, seed), func(f fault) bool {
			change := f.digest()
			again := dealt[change]
			dealt[change] = true
			return again
		})
		decks = append(decks, &deck{kind: k, undrawn: faults})
	}
	slices.SortFunc(decks, func(a, b *deck) int {
		return cmp.Compare(digest(fmt.Sprint(seed), a.name), digest(fmt.Sprint(seed), b.name))
	})
	return decks
}

// A trier tries one fault. Calls may overlap.
type trier func(context.Context, fault) (trial, error)

// draw gives the kinds turns, in each of which one gets one more fault that counts, until the quota is met or
// the faults run out. So a smaller quota draws a prefix of what a larger one does.
func draw(ctx context.Context, decks []*deck, q quota, try trier) error {
	for round := 0; ; round++ {
		waiting := slices.DeleteFunc(slices.Clone(decks), func(d *deck) bool { return len(d.undrawn) == 0 })
		if len(waiting) == 0 {
			return nil
		}
		for len(waiting) > 0 {
			turns := len(waiting)
			if round >= q.each {
				turns = min(turns, q.total-tallyOf(decks, 1).counted)
			}
			if turns <= 0 {
				return nil
			}
			errs := make([]error, turns)
			var wg sync.WaitGroup
			for i, d := range waiting[:turns] {
				wg.Go(func() { errs[i] = d.drawOne(ctx, q.patience, try) })
			}
			wg.Wait()
			if err := cmp.Or(ctx.Err(), errors.Join(errs...)); err != nil {
				return err
			}
			waiting = waiting[turns:]
		}
	}
}

func (d *deck) drawOne(ctx context.Context, patience int, try trier) error {
	for range min(patience, len(d.undrawn)) {
		t, err := try(ctx, d.undrawn[0])
		if err != nil {
			return err
		}
		d.undrawn, d.trials = d.undrawn[1:], append(d.trials, t)
		if t.counts {
			return nil
		}
	}
	d.undrawn = nil
	return nil
}
