package main

import (
	"context"
	"errors"
	"slices"
)

// An oracle says which test files a fault makes fail, from plain runs alone. It is safe for concurrent use on different faults.
type oracle struct {
	*baseline
	run  plainRunner
	kept cache
	// exhaustive runs even the files that a fault cannot reach, which checks the baseline's word on that.
	exhaustive bool
}

// An outcome is what is known of a test file under a fault.
type outcome string

const (
	passes outcome = "passes"
	// fails is for a file that fails in a process of its own. Probe gives a file the verdict that it has alone.
	fails outcome = "fails"
	// failsAfterOthers is for one that failed, and then passed alone. It depends on the order, or on chance.
	failsAfterOthers outcome = "fails after others"
)

// An inquiry gathers the outcomes under one fault. They do not depend on Probe, so a later audit uses them too.
type inquiry struct {
	*oracle
	fault    fault
	outcomes map[string]outcome
}

// judge compares a selection with plain runs. It runs every exposed file that was left out, since any of them would be a miss.
// Of the selected files it needs only one that fails, to know that the fault counts.
func (o *oracle) judge(ctx context.Context, f fault, selected []string) (t trial, err error) {
	q := inquiry{oracle: o, fault: f, outcomes: map[string]outcome{}}
	o.kept.get(f.digest(), &q.outcomes)
	exposed := o.exposedTo(f, o.exhaustive)
	leftOut := without(exposed, selected)
	err = q.settle(ctx, leftOut, false)
	if err == nil && len(q.having(fails, exposed)) == 0 {
		err = q.settle(ctx, without(exposed, leftOut), true)
	}
	t = trial{
		fault: f, selected: selected, checked: len(leftOut), counts: len(q.having(fails, exposed)) > 0,
		missed: q.having(fails, leftOut), knockOn: q.having(failsAfterOthers, leftOut),
	}
	return t, errors.Join(err, o.kept.put(f.digest(), q.outcomes))
}

func (q inquiry) having(wanted outcome, files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return q.outcomes[file] != wanted })
}

// settle finds the outcome of each file, or with bail only until one fails. It runs them together, and trusts the
// report for each file that passed all its tests. Any other is run alone: after a fatal error that is all of them,
// a broken data provider silently drops its tests, and PHPUnit 9 runs only the first file that it is given.
func (q inquiry) settle(ctx context.Context, files []string, bail bool) error {
	open := q.having("", files)
	if len(open) == 0 {
		return nil
	}
	together, err := q.run(ctx, plainJob{fault: q.fault, files: open, bail: bail, limit: q.limitFor(open)})
	if err != nil {
		return err
	}
	var red, unsure []string
	for _, file := range open {
		switch result := together.Files[file]; {
		case result.Failed:
			red = append(red, file)
		case result.Tests == 0 || result.Tests != q.green[file].tests:
			unsure = append(unsure, file)
		}
	}
	// Something outside any test failed the run.
	if !together.Green && len(red)+len(unsure) == 0 {
		unsure = open
	}
	for _, file := range without(open, slices.Concat(red, unsure)) {
		q.outcomes[file] = passes
	}
	for _, file := range slices.Concat(red, unsure) {
		alone, err := q.run(ctx, plainJob{fault: q.fault, files: []string{file}, bail: true, limit: q.limitFor([]string{file})})
		switch {
		case err != nil:
			return err
		case !alone.Green:
			q.outcomes[file] = fails
			if bail {
				return nil
			}
		case slices.Contains(red, file):
			q.outcomes[file] = failsAfterOthers
		default:
			q.outcomes[file] = passes
		}
	}
	return nil
}
