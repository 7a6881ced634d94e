// Package reuse holds a project's records against its workspace, and says which green results still hold.
//
// Some inputs are what a boot of the app produces, and a boot may write Laravel's manifests. So Load has the
// boots done, beside discovery, before it holds any record against the files.
package reuse

import (
	"context"
	"maps"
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

// Sources is what Load reads.
type Sources struct {
	Workspace  *workspace.Workspace
	Cache      *record.Cache
	KeptBoots  *BootCache
	Dispatcher dispatch.Dispatcher
	// WillRecord means that the call goes on to make records, which needs a reference boot even where none is stored.
	WillRecord bool
}

// Discovery gives the catalog. It also does the work alongside, at the same time where it can.
type Discovery func(alongside []dispatch.Work) (*catalog.Catalog, error)

// Discovered is the Discovery of a catalog that is known already.
func Discovered(cat *catalog.Catalog, dispatcher dispatch.Dispatcher) Discovery {
	return func(alongside []dispatch.Work) (*catalog.Catalog, error) { return cat, dispatcher.Dispatch(alongside) }
}

// Load finds where each of the discovered test files stands. ctx ends the commands that reading an input may run.
func Load(ctx context.Context, src Sources, discover Discovery) (*Records, error) {
	ws, cache := src.Workspace, src.Cache
	boots := &Boots{ws: ws, cache: cache, kept: src.KeptBoots, ordinary: &task.Boot{}, own: map[string]*task.Boot{}, migrated: map[string]*task.Migrated{}}
	r := &Records{Cache: cache, Boots: boots, ws: ws}
	r.Values = r.FreshValues(ctx, ws, cache.Leftovers)
	r.Commands = &Commands{ws: ws, values: r.Values, unmatched: map[string]string{}}
	boots.values, boots.commands = r.Values, r.Commands

	var jobs []dispatch.Work
	if cache.HasRecords() || src.WillRecord {
		jobs = boots.missing(src.Dispatcher)
		jobs = append(jobs, r.compileJobs(src, len(jobs) == 0)...)
	}
	stopReading := r.Values.ReadAhead(cache.AllValues())
	cat, err := discover(jobs)
	stopReading()
	if err != nil {
		return nil, err
	}
	r.catalog = cat
	r.Values.UseWitnesses(cache.AllValues())
	r.Values.Prefetch(slices.Values(cache.Keys(input.Key.OnDisk)))
	err = r.migrate(src.Dispatcher, cat)
	if err != nil {
		return nil, err
	}
	r.validate(cat)
	return r, nil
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

func (r *Records) validate(cat *catalog.Catalog) {
	r.Standings = make(Standings, len(cat.Files))
	r.Validator = r.Cache.Against(r.present())
	// Without a test, there is nothing that could be green.
	hasTests := slices.ContainsFunc(cat.Files, func(file catalog.Entry) bool { return file.Tests > 0 })
	for _, file := range cat.Files {
		standing := Standing{Known: r.Cache.Knows(file.Path), Revoked: r.Cache.Revoked(file.Path), Wasted: r.Cache.Wasted[file.Path]}
		if held, holds := r.Validator.Holding(file.Path); holds && hasTests && file.Loads() {
			standing.Green, standing.At, standing.Skipped, standing.ConditionalSkip = true, held.At, held.Skipped, held.ConditionalSkip
		}
		if r.Validator.FailedElsewhere(file.Path) {
			standing.Revoked, standing.Elsewhere = true, true
		}
		r.Standings[file.Path] = standing
	}
}

// After returns the records as a run has left them in the store.
func (r Records) After(stored *record.Cache) *Records {
	r.Cache, r.Validator = stored, stored.Against(r.present())
	return &r
}

// FreshValues reads the inputs anew, from this or a later workspace of the call, given what tests have left there.
func (r *Records) FreshValues(ctx context.Context, ws *workspace.Workspace, leftovers map[string]string) *input.Values {
	sources := ws.InputSources(r.Cache.Outputs)
	sources.Leftovers, sources.Boots, sources.LoadedWith = leftovers, r.Boots, r.loadedWith
	return input.NewValues(ctx, sources)
}

func (r *Records) loadedWith(test string) []string { return r.catalog.LoadedWith(test) }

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
		Value: r.Values.StoredSince, Unobserved: r.Values.Unobserved(r.Values.Environment()), Readable: r.Values.Readable,
		DotenvKeys: slices.Collect(maps.Keys(r.Values.DotenvKeys())), ChangedMethods: r.Values.ChangedMethods, Finds: r.Values.Finds, Now: r.ws.Began, MaxAge: r.ws.Config.MaxAge,
	}
}
