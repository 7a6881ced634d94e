// Package reuse holds a project's records against its workspace, and says which green results still hold.
//
// It takes two steps, because some inputs are what a boot of the app produces. Prepare gives the boot jobs,
// which run beside discovery and may write Laravel's manifests. Validate then takes the catalog.
package reuse

import (
	"context"
	"slices"
	"time"

	"probe/internal/project/tree"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/record"
	"probe/internal/record/input"
	"probe/internal/suite/catalog"
	"probe/internal/suite/workspace"
)

// Pending is records that cannot be validated yet.
type Pending struct {
	ws     *workspace.Workspace
	cache  *record.Cache
	values *input.Values
	boots  *Boots
	// catalog is set by Validate. No key that is read before then needs it.
	catalog *catalog.Catalog
}

// Prepare reads nothing yet. ctx ends the commands that reading an input may run.
func Prepare(ctx context.Context, ws *workspace.Workspace, cache *record.Cache, kept *BootCache) *Pending {
	p := &Pending{ws: ws, cache: cache, boots: &Boots{ws: ws, cache: cache, kept: kept, ordinary: &task.Boot{}, own: map[string]*task.Boot{}}}
	sources := ws.InputSources(cache.Outputs)
	sources.Leftovers, sources.Boots = cache.Leftovers, p.boots
	sources.LoadedWith = func(test string) []string { return p.catalog.LoadedWith(test) }
	p.values = input.NewValues(ctx, sources)
	p.boots.values, p.boots.commands = p.values, &Commands{ws: ws, values: p.values, unmatched: map[string]string{}}
	return p
}

// BootJobs takes each reference boot that the records need from an earlier call, if it still holds, and returns the jobs for the others.
func (p *Pending) BootJobs(dispatcher dispatch.Dispatcher) (jobs []dispatch.Work) {
	ways, keys := []string{""}, p.boots.questions()
	for _, key := range p.cache.Keys(func(key input.Key) bool { return key.Kind == input.Way }) {
		ways = append(ways, key.Name)
	}
	for _, way := range ways {
		if !p.boots.recall(way, keys) {
			LetFilesSettle(p.ws.Began)
			jobs = append(jobs, p.boots.Job(dispatcher, way, false, func() {}))
		}
	}
	return jobs
}

// Records is the stored records, held against the present. It is for one goroutine.
type Records struct {
	Cache     *record.Cache
	Validator *record.Validator
	Values    *input.Values
	Boots     *Boots
	Commands  *Commands
	// Standings are those from before any test of this call ran.
	Standings Standings

	ws      *workspace.Workspace
	catalog *catalog.Catalog
}

// Validate finds where each test file stands.
func (p *Pending) Validate(cat *catalog.Catalog) *Records {
	p.catalog = cat
	p.values.Prefetch(slices.Values(p.cache.Keys(input.Key.OnDisk)))
	r := &Records{Cache: p.cache, Values: p.values, Boots: p.boots, Commands: p.boots.commands, Standings: make(Standings, len(cat.Files)), ws: p.ws, catalog: cat}
	r.Validator = p.cache.Against(r.present())
	// Without a test, there is nothing that could be green.
	hasTests := slices.ContainsFunc(cat.Files, func(file catalog.Entry) bool { return file.Tests > 0 })
	for _, file := range cat.Files {
		standing := Standing{Known: p.cache.Knows(file.Path), Revoked: p.cache.Revoked(file.Path), Wasted: p.cache.Wasted[file.Path]}
		if held, holds := r.Validator.Holding(file.Path); holds && hasTests && file.Loads() {
			standing.Green, standing.At, standing.Skipped, standing.ConditionalSkip = true, held.At, held.Skipped, held.ConditionalSkip
		}
		r.Standings[file.Path] = standing
	}
	return r
}

// After returns the records as a run has left them in the store.
func (r Records) After(stored *record.Cache) *Records {
	r.Cache, r.Validator = stored, stored.Against(r.present())
	return &r
}

// FreshValues reads the inputs anew, from this or a later workspace of the call, given what tests have left there.
func (r *Records) FreshValues(ctx context.Context, ws *workspace.Workspace, leftovers map[string]string) *input.Values {
	sources := ws.InputSources(r.Cache.Outputs)
	sources.Leftovers, sources.Boots, sources.LoadedWith = leftovers, r.Boots, r.catalog.LoadedWith
	return input.NewValues(ctx, sources)
}

// WhyBroad says why the test's record has a key that stands for more than it was seen to use, or nothing if it has not.
func (r *Records) WhyBroad(test string, broad input.Kind) string {
	for key := range r.Validator.Inputs(test) {
		if about, reason, isCause := key.Cause(); isCause && about.Kind == broad {
			return reason
		}
	}
	return ""
}

// LetFilesSettle waits until a file that was written before then cannot pass for one written during a job.
func LetFilesSettle(then time.Time) { time.Sleep(time.Until(then.Add(tree.Lag))) }

func (r *Records) present() record.Present {
	return record.Present{
		Value: r.Values.StoredSince, Unobserved: r.Values.StoredAll(r.Values.Unobserved(r.Values.Environment())), Readable: r.Values.Readable,
		Now: r.ws.Began, MaxAge: r.ws.Config.MaxAge,
	}
}
