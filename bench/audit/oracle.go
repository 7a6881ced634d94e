package main

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
)

// A plainRunner runs one test file of the app with a fault, or the whole suite if file is "". Calls may overlap.
type plainRunner func(ctx context.Context, f fault, file string) (plainRun, error)

// An oracle says which test files a fault makes fail, from plain PHPUnit alone.
type oracle struct {
	run   plainRunner
	clean map[string]fileResult
}

func newOracle(ctx context.Context, run plainRunner) (*oracle, error) {
	clean, err := run(ctx, fault{}, "")
	if err != nil {
		return nil, err
	}
	if !clean.Green {
		return nil, errors.New("the app's tests fail with no fault: run vendor/bin/phpunit there")
	}
	return &oracle{run: run, clean: clean.Files}, nil
}

// failing trusts the whole run's report for each file that it covers in full. Any other file is run
// alone: after a fatal error that is all of them, and a broken data provider silently drops its tests.
func (o *oracle) failing(ctx context.Context, f fault) ([]string, error) {
	whole, err := o.run(ctx, f, "")
	if err != nil || whole.Green {
		return nil, err
	}
	var failed, unsure []string
	for file, result := range whole.Files {
		if result.Failed {
			failed = append(failed, file)
		}
	}
	all := slices.Sorted(maps.Keys(o.clean))
	for _, file := range all {
		if result := whole.Files[file]; !result.Failed && result.Tests != o.clean[file].Tests {
			unsure = append(unsure, file)
		}
	}
	if len(failed)+len(unsure) == 0 {
		unsure = all
	}
	alone, err := o.failingAlone(ctx, f, unsure)
	if err != nil {
		return nil, err
	}
	failed = append(failed, alone...)
	if len(failed) == 0 {
		return nil, errors.New("the plain run fails, but no test file does, so there is nothing to compare a selection with")
	}
	slices.Sort(failed)
	return failed, nil
}

// failingAlone returns those of the files that fail in a process of their own.
func (o *oracle) failingAlone(ctx context.Context, f fault, files []string) ([]string, error) {
	runs, errs := make([]plainRun, len(files)), make([]error, len(files))
	var wg sync.WaitGroup
	for i, file := range files {
		wg.Go(func() { runs[i], errs[i] = o.run(ctx, f, file) })
	}
	wg.Wait()
	var failed []string
	for i, file := range files {
		if errs[i] != nil {
			return nil, errs[i]
		}
		if !runs[i].Green {
			failed = append(failed, file)
		}
	}
	return failed, nil
}
