package main

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"probe/bench/internal/harness"
)

// selection is what Probe would run after its first call. Files that were red in that call are left out everywhere,
// and so are those that run each time to try a skipped test again.
type selection struct {
	second, readme, frontEnd rerun
	controllers, pages       sample
	methods                  sample
	retriedSkips             []string
}

// A rerun is the test files that a call would run for no reason.
type rerun struct {
	// after is the file that was edited, if one was.
	after string
	// absent means that the app has no file of the kind.
	absent bool
	files  []string
}

// A sample is what edits to one kind of file select, one edit at a time.
type sample struct {
	edits int
	// shares has the part of the test files that each edit selects, but for the unreached.
	shares []float64
	// unreached counts the edits that select no more than a new file which nothing uses.
	unreached int
	// sourceReaders is the test files that are left out of every share.
	sourceReaders []string
}

// An editor changes files in the copy, asks what would run, and takes each change back.
type editor struct {
	probe interface {
		selected(ctx context.Context, flags ...string) ([]string, error)
		readers(ctx context.Context, path string) ([]string, error)
		retriedSkips(ctx context.Context) ([]string, error)
	}
	root    string
	red     []string
	retried []string
	files   int // how many test files the app has
}

func (e editor) measure(ctx context.Context, size int, seed uint64) (s selection, err error) {
	found, err := findSources(os.DirFS(e.root))
	if err != nil {
		return s, err
	}
	s.retriedSkips, err = e.probe.retriedSkips(ctx)
	if err != nil {
		return s, err
	}
	e.retried = s.retriedSkips
	s.second.files, err = e.selected(ctx)
	if err != nil {
		return s, err
	}
	s.readme, err = e.rerunAfter(ctx, found.readmes)
	if err != nil {
		return s, err
	}
	s.frontEnd, err = e.rerunAfter(ctx, draw(found.frontEnd, 1, seed))
	if err != nil {
		return s, err
	}
	s.controllers, err = e.sample(ctx, draw(found.controllers, size, seed), "UnusedController.php")
	if err != nil {
		return s, err
	}
	s.pages, err = e.sample(ctx, draw(found.pages, size, seed), "unused.blade.php")
	if err != nil {
		return s, err
	}
	s.methods, err = e.sampleMethods(ctx, draw(found.methods, methodsPerFile*size, seed))
	return s, err
}

func (e editor) selected(ctx context.Context) ([]string, error) {
	files, err := e.probe.selected(ctx)
	return without(without(files, e.red), e.retried), err
}

// rerunAfter edits the first of the files.
func (e editor) rerunAfter(ctx context.Context, files []string) (rerun, error) {
	if len(files) == 0 {
		return rerun{absent: true}, nil
	}
	selected, err := e.selectedWhile(ctx, files[0], edit)
	if err != nil || len(selected) == 0 {
		return rerun{after: files[0]}, err
	}
	readers, err := e.probe.readers(ctx, files[0])
	return rerun{after: files[0], files: without(selected, readers)}, err
}

// sample edits each of the files. As a control, it adds one with the name unused beside the first.
func (e editor) sample(ctx context.Context, files []string, unused string) (sample, error) {
	if len(files) == 0 {
		return sample{}, nil
	}
	control, err := e.selectedByAddition(ctx, path.Join(path.Dir(files[0]), "ProbeBench"+unused))
	if err != nil {
		return sample{}, err
	}
	selections := make([][]string, len(files))
	for i, file := range files {
		selections[i], err = e.selectedWhile(ctx, file, edit)
		if err != nil {
			return sample{}, err
		}
	}
	return e.summarize(selections, control), nil
}

// summarize takes what each edit selects, and what a change that no test can notice selects.
func (e editor) summarize(selections [][]string, control []string) sample {
	if len(selections) == 0 {
		return sample{}
	}
	s := sample{edits: len(selections), sourceReaders: e.sourceReaders(selections)}
	for _, selected := range selections {
		selected = without(selected, s.sourceReaders)
		share := float64(len(selected)) / float64(e.files)
		// A share above the target flatters nothing. It stays, so that selecting too much for any change shows.
		if len(without(selected, control)) == 0 && share <= maxShare {
			s.unreached++
			continue
		}
		s.shares = append(s.shares, share)
	}
	return s
}

// sourceReaders is the test files that every edit selects, and whose own text shows that they read
// source. Without the second rule, a fault that selects everything would excuse itself.
func (e editor) sourceReaders(selections [][]string) []string {
	var readers []string
	for _, test := range selections[0] {
		always := !slices.ContainsFunc(selections, func(selected []string) bool { return !slices.Contains(selected, test) })
		if text, _ := os.ReadFile(filepath.Join(e.root, test)); always && walksSource.Match(text) {
			readers = append(readers, test)
		}
	}
	return readers
}

func (e editor) selectedByAddition(ctx context.Context, name string) ([]string, error) {
	file := filepath.Join(e.root, name)
	if err := os.WriteFile(file, []byte("<?php\n"), 0o600); err != nil {
		return nil, err
	}
	selected, err := e.selected(ctx)
	return selected, errors.Join(err, os.Remove(file))
}

// selectedWhile takes the edit back, and also restores the file's time, so that no later run compiles it again.
func (e editor) selectedWhile(ctx context.Context, name string, edit func(file string, text []byte) error) (_ []string, err error) {
	file := filepath.Join(e.root, name)
	info, err := os.Stat(file)
	if err != nil {
		return nil, err
	}
	before, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	defer func() {
		err = errors.Join(err, os.WriteFile(file, before, 0o600), os.Chtimes(file, time.Time{}, info.ModTime()))
	}()
	if err := edit(file, before); err != nil {
		return nil, err
	}
	return e.selected(ctx)
}

// edit gives a class a constant, and any other file a line. It is no comment, which could be told from a real edit and ignored.
func edit(file string, text []byte) error {
	if !strings.HasSuffix(file, "Controller.php") {
		return os.WriteFile(file, slices.Concat(text, []byte("\nedited\n")), 0o600)
	}
	addConstant, err := harness.ClassEditor(file)
	if err != nil {
		return err
	}
	return addConstant()
}
