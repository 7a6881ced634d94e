package plain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
)

// laravelParallel makes Laravel give each TEST_TOKEN its own database, views and fake disks.
const laravelParallel = "LARAVEL_PARALLEL_TESTING=1"

// Parallel is the project's own parallel runner. A project without one gets a PHPUnit process for
// each share of its files, and only then is seconds asked for the duration of each file.
func (p Project) Parallel(processes int, seconds func() map[string]float64) Runner {
	count := fmt.Sprintf("--processes=%d", processes)
	switch {
	case p.has(pestBin):
		return p.runner("pest --parallel", nil, pestBin, "--parallel", count)
	// Collision is the package that gives Artisan its test command.
	case p.has(paratestBin) && p.has("artisan") && p.has("vendor/nunomaduro/collision"):
		return p.runner("artisan test --parallel", nil, "artisan", "test", "--without-tty", "--parallel", count)
	case p.has(paratestBin):
		return p.runner("paratest", []string{laravelParallel}, paratestBin, count)
	default:
		return p.sideBySide(balance(seconds(), processes))
	}
}

// balance deals the files, longest first, to whichever of n shares is lightest. Empty shares are
// left out, since a runner that is given no file runs them all.
func balance(seconds map[string]float64, n int) [][]string {
	files := slices.SortedFunc(maps.Keys(seconds), func(x, y string) int {
		return cmp.Or(cmp.Compare(seconds[y], seconds[x]), cmp.Compare(x, y))
	})
	shares, loads := make([][]string, n), make([]float64, n)
	for _, file := range files {
		lightest := slices.Index(loads, slices.Min(loads))
		shares[lightest] = append(shares[lightest], file)
		loads[lightest] += seconds[file]
	}
	return slices.DeleteFunc(shares, func(share []string) bool { return len(share) == 0 })
}

// sideBySide runs one plain process for each share at once, with the variables that ParaTest sets.
func (p Project) sideBySide(shares [][]string) Runner {
	name := fmt.Sprintf("%d balanced phpunit processes", len(shares))
	return Runner{Name: name, Run: func(ctx context.Context) (Report, error) {
		reports, errs := make([]Report, len(shares)), make([]error, len(shares))
		var wg sync.WaitGroup
		for i, files := range shares {
			env := []string{laravelParallel, "PARATEST=1", fmt.Sprintf("TEST_TOKEN=%d", i+1), fmt.Sprintf("UNIQUE_TEST_TOKEN=%d_bench", i+1)}
			share := p.runner(name, env, append([]string{phpunitBin}, files...)...)
			wg.Go(func() { reports[i], errs[i] = share.Run(ctx) })
		}
		wg.Wait()
		if slices.ContainsFunc(reports, func(r Report) bool { return r == nil }) {
			return nil, errors.Join(errs...) // a process died, so the rest is no report of the suite
		}
		return slices.Concat(reports...), errors.Join(errs...)
	}}
}
