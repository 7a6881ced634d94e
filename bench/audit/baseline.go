package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"sync"
	"time"
)

// A plainRunner does one job. Calls may overlap.
type plainRunner func(context.Context, plainJob) (plainRun, error)

// A baseline is what the app's test files do with no fault, each in a process of its own.
type baseline struct {
	sources files
	green   map[string]cleanFile
	// red files fail with no fault, so they can show none.
	red []string
}

type cleanFile struct {
	tests int
	took  time.Duration
	// uses has the app's files that it reads or writes. It is nil where that is not known.
	uses map[string]bool
}

// newBaseline runs the whole suite to learn its files, and then each of them.
func newBaseline(ctx context.Context, sources files, run plainRunner, kept cache) (*baseline, error) {
	runClean := func(file string, files []string) (result plainRun, err error) {
		if kept.get("clean "+file, &result) {
			return result, nil
		}
		result, err = run(ctx, plainJob{files: files})
		// A run with no report, or a red file, may be the machine's doing, and must not spoil the next audit too.
		if err != nil || len(result.Files) == 0 || file != "" && !result.Green {
			return result, err
		}
		return result, kept.put("clean "+file, result)
	}
	whole, err := runClean("", nil)
	if err != nil {
		return nil, err
	}
	tests := slices.Sorted(maps.Keys(whole.Files))
	runs, errs := make([]plainRun, len(tests)), make([]error, len(tests))
	var wg sync.WaitGroup
	for i, file := range tests {
		wg.Go(func() { runs[i], errs[i] = runClean(file, []string{file}) })
	}
	wg.Wait()
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}

	b := &baseline{sources: sources, green: map[string]cleanFile{}}
	for i, file := range tests {
		if !runs[i].Green {
			b.red = append(b.red, file)
			continue
		}
		clean := cleanFile{tests: runs[i].Files[file].Tests, took: runs[i].Took}
		// A file system that keeps no access times does not show even that the test file was read.
		if slices.Contains(runs[i].Used, file) {
			clean.uses = map[string]bool{}
			for _, used := range runs[i].Used {
				clean.uses[used] = true
			}
		}
		b.green[file] = clean
	}
	if len(b.green) == 0 {
		return nil, errors.New("none of the app's test files passes with no fault: run its tests there")
	}
	return b, nil
}

func (c cleanFile) mayUse(path string) bool { return c.uses == nil || c.uses[path] }

// usedSources leaves out the files that no test uses, in which no edit could be a fault.
func (b *baseline) usedSources() files {
	used, tests := maps.Clone(b.sources), slices.Collect(maps.Values(b.green))
	maps.DeleteFunc(used, func(path, _ string) bool {
		return !slices.ContainsFunc(tests, func(test cleanFile) bool { return test.mayUse(path) })
	})
	return used
}

var testFile = regexp.MustCompile(`^tests/.*Test\.php$`)

// exposedTo lists the test files that the fault could make fail, the quickest first. A run that never reads a file
// goes the same way whatever the file holds. But any run may look for one that is added or removed.
func (b *baseline) exposedTo(f fault, exhaustive bool) []string {
	var exposed []string
	onlyEdits := len(f.remove) == 0
	for path := range f.write {
		if _, existed := b.sources[path]; !existed {
			onlyEdits = false
			if testFile.MatchString(path) {
				exposed = append(exposed, path)
			}
		}
	}
	for file, clean := range b.green {
		if exhaustive || !onlyEdits || slices.ContainsFunc(f.paths(), clean.mayUse) {
			exposed = append(exposed, file)
		}
	}
	slices.SortFunc(exposed, func(x, y string) int { return cmp.Or(cmp.Compare(b.green[x].took, b.green[y].took), cmp.Compare(x, y)) })
	return exposed
}

// limitFor is far more time than the files need.
func (b *baseline) limitFor(files []string) time.Duration {
	limit := 20 * time.Second
	for _, file := range files {
		limit += 3 * b.green[file].took
	}
	return limit
}
