package team

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"probe/internal/base/environ"
	"probe/internal/record"
	"probe/internal/record/input"
	"probe/jobs/teamstore"
	"probe/results"
)

// filesPerPack keeps a pack small enough to arrive within a call's budget. Its files share one table of facts.
const filesPerPack = 250

// Outcome is what a call knows of its run, besides the records.
type Outcome struct {
	Reports []results.Report
	// HashOf gives a test file's hash, in short.
	HashOf func(file string) string
	// Revealing names, for each test file whose record spells out a variable's value, that variable.
	Revealing func() map[string]string
	// Remote means that runners of other machines could join.
	Remote bool
	// Planned, if the tests ran in the shards of a plan, is the plan's Time.
	Planned *int64
	// Holding, if set, holds records against the inputs of the run. It returns nil if it cannot.
	Holding func(*record.Cache) *record.Validator
}

// Expect tells the session of a run, before its records are stored.
func (s *Session) Expect(outcome Outcome) { s.outcome = outcome }

// Time is the server's time at the start of the call, or 0 if that is not known.
func (s *Session) Time() int64 {
	if s.clock.server.IsZero() {
		return 0
	}
	return s.clock.at(s.began)
}

// Publish implements record.Source. It takes passes only from the drafts, so never one that was restored or downloaded.
func (s *Session) Publish(update record.Update, _ *record.Cache, whole bool) {
	if !s.IsOn() {
		return
	}
	passes, failed := map[string]record.Record{}, map[string]bool{}
	for _, draft := range update.Drafts {
		for _, file := range draft.Files() {
			if made := draft.Records(file)[0]; !made.Green {
				failed[file] = true
			} else if whole && s.IsWriter() && made.ConditionalSkip == "" {
				passes[file] = made
			}
		}
	}
	maps.DeleteFunc(passes, func(file string, _ record.Record) bool { return failed[file] })
	s.withhold(passes)

	reds := slices.Sorted(maps.Keys(failed))
	if s.ctx.Err() != nil {
		// A run that was interrupted has still seen its failures.
		s.ctx = context.WithoutCancel(s.ctx)
	}
	s.budget, s.reserve = max(s.budget, 0)+s.reserve, 0
	if !s.IsWriter() {
		reds = s.contradicted(reds)
	}
	if len(reds)+len(passes) == 0 {
		return
	}
	s.sync(reds)
	if len(passes) > 0 {
		s.upload(passes)
	}
}

// contradicted lists those of the failed files of which a shared pass holds. Any other red of a reader is about code that only it has.
func (s *Session) contradicted(failed []string) []string {
	if len(failed) == 0 || s.outcome.Holding == nil {
		return nil
	}
	s.download(failed, maxPasses, nil)
	records := s.gather().records
	failed = slices.DeleteFunc(failed, func(file string) bool { return !records.Has(file) || records.Revoked(file) })
	if len(failed) == 0 {
		return nil
	}
	validator := s.outcome.Holding(records)
	if validator == nil {
		return nil
	}
	return slices.DeleteFunc(failed, func(file string) bool {
		_, holds := validator.Holding(file)
		return !holds
	})
}

// withhold takes out the passes that must not be shared, and says why.
func (s *Session) withhold(passes map[string]record.Record) {
	if len(passes) == 0 {
		return
	}
	if s.outcome.Remote && !s.call.Config.Store.TrustRunners {
		s.notices.Add("The team's store gets no passes from this run, since whoever can join its broker can report one. If only trusted machines can, set store.trust_runners.")
		clear(passes)
		return
	}
	revealing := s.outcome.Revealing()
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(revealing)), func(file string) bool { return !passes[file].Green })
	for _, file := range files {
		delete(passes, file)
	}
	if len(files) > 0 {
		s.notices.Add(fmt.Sprintf("The team's store does not get the passes that would show a variable's value (%d), as that of %s would show %s.", len(files), files[0], revealing[files[0]]))
	}
}

func (s *Session) upload(passes map[string]record.Record) {
	began := s.Time()
	if began == 0 {
		// The notice has been given.
		return
	}
	// No red can be older than the buckets.
	if planned := s.outcome.Planned; planned != nil && (*planned != 0 || !s.isNew) {
		began = *planned
	}
	if began == 0 {
		s.notices.Add("The team's store gets no passes from this matrix, since `plan` did not reach it.")
		return
	}
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(passes)), func(file string) bool { return began <= s.index.Reds[file] })
	var uploads []teamstore.Upload
	for part := range slices.Chunk(files, filesPerPack) {
		upload, err := s.pack(part, passes, began)
		if err != nil {
			s.report("did not get this run's passes", err)
			return
		}
		uploads = append(uploads, upload)
	}
	if err := s.ask(func(ctx context.Context) error { return s.client.Publish(ctx, uploads) }); err != nil {
		s.report("did not get this run's passes", err)
	}
}

func (s *Session) pack(files []string, passes map[string]record.Record, began int64) (upload teamstore.Upload, err error) {
	about := summary{Version: summaryVersion, Began: began, Toolchain: map[input.Key]string{}, CacheKey: cacheKeyOf(s.call.Env), Files: map[string]passed{}}
	millis := map[string]float64{}
	for _, report := range s.outcome.Reports {
		maps.Copy(millis, report.Millis)
	}
	var records record.Cache
	for _, file := range files {
		records.Add(file, passes[file])
		about.Files[file] = passed{Hash: s.outcome.HashOf(file), Millis: math.Ceil(millis[file])}
	}
	for fact := range passes[files[0]].Inputs.All() {
		if kind := fact.Key.Kind; kind == input.PHP || kind == input.Packages || kind == input.Framework {
			about.Toolchain[fact.Key] = fact.Value
		}
	}
	upload.Pack, err = encode(records)
	if err != nil {
		return upload, err
	}
	about.Pack = teamstore.PackName(upload.Pack)
	upload.Summary, err = encode(about)
	return upload, err
}

// cacheKeyOf is a hash that tells one key for secrets' hashes from another. It gives away no more than those do.
func cacheKeyOf(env environ.Env) string {
	key := input.Sources{Env: env}.SharedKey()
	if key == "" {
		return ""
	}
	return input.Keyed(input.Variable.Of(input.KeyVariable), "name", key)
}
