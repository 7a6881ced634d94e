package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"probe/bench/internal/harness"
)

// How many faults must count.
const (
	shopFaults = 500
	appFaults  = 75
)

// demands is what an audit asks of an app, and of Probe there. No miss is allowed anywhere.
type demands struct {
	quota
	// tidy means that every test file passes, that the clean app selects none, and that selections are small.
	tidy bool
}

func shopDemands(o options) demands {
	if o.sample > 0 {
		return demands{quota{total: o.sample, patience: 40}, true}
	}
	if o.kinds != "" {
		return demands{quota{each: 8, patience: 40}, true}
	}
	return demands{quota{each: 8, total: shopFaults, patience: 40}, true}
}

// appDemands has little patience, since a harmless fault can cost a whole run of the suite.
func appDemands(o options) demands {
	return demands{quota: quota{total: cmp.Or(o.sample, appFaults), patience: 6}}
}

// An audit is that of one app.
type audit struct {
	options
	app           *app
	chosen        []kind
	demands       demands
	out, progress io.Writer
}

func (a audit) run(ctx context.Context) (err error) {
	scratch, err := harness.NewScratch("probe-audit-")
	if err != nil {
		return err
	}
	probe := &subject{workCopy: workCopy{a.app, filepath.Join(scratch, "app")}, coord: a.probe, by: a.by}
	defer func() {
		if a.keep {
			a.say("kept %s; ask again there with: env -i %s", probe.root, probe.commandLine())
		} else {
			err = errors.Join(err, os.RemoveAll(scratch))
		}
	}()
	plain := newLab(a.app, scratch, a.jobs)
	if err := plain.checkDatabase(ctx); err != nil {
		return err
	}

	// Probe goes first, so that a fault in it shows before the plain runs have taken their time.
	a.say("preparing Probe's copy")
	if err := probe.install(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, probe.stop()) }()
	if err := probe.prepare(ctx, a.demands.tidy); err != nil {
		return err
	}
	a.say("running each test file with no fault")
	truth, err := a.oracle(ctx, plain)
	if err != nil {
		return err
	}
	decks, err := a.draw(ctx, probe, truth)
	if err != nil {
		return err
	}

	found := findings{
		options: a.options, name: a.app.root, demands: a.demands, decks: decks, green: len(truth.green), red: truth.red, atRest: probe.atRest,
		spent: plain.timeSpent(),
	}
	err = errors.Join(found.report(a.out), probe.checkAtRest(ctx, "with every fault undone"))
	if a.keep && a.only != "" {
		err = errors.Join(err, probe.apply(decks[0].trials[0].fault))
	}
	return err
}

func (a audit) oracle(ctx context.Context, plain *lab) (*oracle, error) {
	kept, err := openCache(ctx, a.cache, a.app)
	if err != nil {
		return nil, err
	}
	clean, err := newBaseline(ctx, a.app.sources, plain.run, kept)
	if err != nil {
		return nil, err
	}
	if a.demands.tidy && len(clean.red) > 0 {
		return nil, fmt.Errorf("these test files fail with no fault: %s", strings.Join(clean.red, " "))
	}
	return &oracle{baseline: clean, run: plain.run, kept: kept, exhaustive: a.exhaustive}, nil
}

// draw tries faults until enough count, and tells of each as it goes.
func (a audit) draw(ctx context.Context, probe *subject, truth *oracle) ([]*deck, error) {
	var telling sync.Mutex
	tryOne := func(ctx context.Context, f fault) (trial, error) {
		t, err := try(ctx, f, probe.selection, truth)
		if err == nil {
			telling.Lock()
			defer telling.Unlock()
			a.say("%s%s: %s", t.heading(), f, t.summary())
		}
		return t, err
	}
	if a.only == "" {
		decks := newDecks(a.chosen, truth.usedSources(), a.seed)
		return decks, draw(ctx, decks, a.demands.quota, tryOne)
	}
	f, found := findFault(truth.usedSources(), a.only)
	if !found {
		return nil, fmt.Errorf("no fault has the id %q: an id changes with the file that it edits", a.only)
	}
	truth.kept.forget(f.digest())
	t, err := tryOne(ctx, f)
	if err == nil && !t.counts {
		err = fmt.Errorf("%s fails no test file", a.only)
	}
	return []*deck{{trials: []trial{t}}}, err
}

func (a audit) say(format string, args ...any) {
	_, _ = fmt.Fprintf(a.progress, "%s: %s\n", filepath.Base(a.app.root), fmt.Sprintf(format, args...))
}
