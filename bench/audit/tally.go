package main

// A tally sums up some trials. Its shares are percentages of the suite's test files.
type tally struct {
	counted, misses int
	selected, floor []float64
	// useful counts the selected files that failed, and chosen all selected files.
	useful, chosen int
}

func tallyOf(decks []*deck, testFiles int) tally {
	// A fault may add a test file, so a count may exceed the clean suite's.
	share := func(files int) float64 { return min(100, 100*float64(files)/float64(testFiles)) }
	var sum tally
	for _, d := range decks {
		for _, t := range d.trials {
			chosen, useful := len(t.selected), len(t.failed)-len(t.missed)-len(t.knockOn)
			if t.refusal != "" {
				chosen = testFiles
			}
			if len(t.missed) > 0 {
				sum.misses++
			}
			sum.counted++
			sum.chosen, sum.useful = sum.chosen+chosen, sum.useful+useful
			sum.selected, sum.floor = append(sum.selected, share(chosen)), append(sum.floor, share(len(t.failed)))
		}
	}
	return sum
}

func (t tally) precision() float64 { return 100 * float64(t.useful) / float64(max(1, t.chosen)) }
