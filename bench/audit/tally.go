package main

// A tally sums up some decks.
type tally struct {
	drawn, counted, misses int
	// checked counts the runs of test files that were left out, over all faults that were drawn.
	checked int
	// selected has the percentage of the suite's test files, for each fault that counts.
	selected []float64
}

func tallyOf(decks []*deck, testFiles int) tally {
	var sum tally
	for _, d := range decks {
		for _, t := range d.trials {
			sum.drawn++
			sum.checked += t.checked
			if !t.counts {
				continue
			}
			sum.counted++
			if len(t.missed) > 0 {
				sum.misses++
			}
			// A fault may add a test file, so the count may exceed the clean suite's.
			share := min(100, 100*float64(len(t.selected))/float64(testFiles))
			if t.refusal != "" {
				share = 100
			}
			sum.selected = append(sum.selected, share)
		}
	}
	return sum
}
