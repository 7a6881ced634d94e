package main

import (
	"context"
	"fmt"
	"slices"
)

// A trial is a fault, and how Probe's selection compares with the plain runs.
type trial struct {
	fault
	// counts means that the fault fails a test file.
	counts   bool
	selected []string
	// checked counts the test files that were left out although they could fail, and so were run.
	checked int
	// missed files were left out, and fail. knockOn files were left out, and fail only after others.
	missed, knockOn []string
	notice          string
	// refusal is why the dry run did not pass. That is no false green, but it spares no test either.
	refusal string
}

// A selector says what Probe would run after a fault. Calls may overlap.
type selector func(context.Context, fault) (answer, error)

func try(ctx context.Context, f fault, ask selector, o *oracle) (trial, error) {
	got, err := ask(ctx, f)
	if err != nil {
		return trial{}, fmt.Errorf("%s: %w", f, err)
	}
	selected, refusal := got.Value.Selected, ""
	if got.Status != "passed" {
		selected, refusal = o.exposedTo(f, true), got.problem()
	}
	t, err := o.judge(ctx, f, selected)
	if err != nil {
		return trial{}, fmt.Errorf("%s: %w", f, err)
	}
	t.notice, t.refusal = got.Value.Notice, refusal
	return t, nil
}

func without(files, others []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return slices.Contains(others, file) })
}
