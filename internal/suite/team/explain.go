package team

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"probe/internal/record/input"
	"probe/internal/suite/reuse"
)

// sinceItsRuns follows the description of a change, which is not the user's own edit.
const sinceItsRuns = " (from its runs to this one)"

// Origin is a sentence on who made the file's standing, if the store gave it.
func (s *Session) Origin(file string, records *reuse.Records) string {
	if s.shared == nil {
		return ""
	}
	held, holds := records.Validator.Holding(file)
	if by := s.shared.by[pass{file, held.At}]; holds && by != "" {
		if held.Branch != "" {
			return fmt.Sprintf("It is from the team's store, where the writer %s signed it on the branch %s.", s.writers[by], held.Branch)
		}
		return fmt.Sprintf("It is from the team's store, where the writer %s signed it.", s.writers[by])
	}
	if records.Cache.Revoked(file) && s.shared.records.Revoked(file) && !s.own.Revoked(file) {
		return "The team's store has that failure."
	}
	return ""
}

// ExplainMiss adds a notice with the reason, if most test files must run and the store spares none.
// changes lists why no shared record of a file holds, the likeliest root cause first.
func (s *Session) ExplainMiss(records *reuse.Records, due []string, changes func(shared *reuse.Records, file string) []string) {
	if s.shared == nil || s.trouble != nil || 2*len(due) <= len(records.Standings) {
		return
	}
	for file, standing := range records.Standings {
		if standing.Green && s.shared.by[pass{file, standing.At}] != "" {
			return
		}
	}
	shared, counts := records.After(s.shared.records), map[string]int{}
	for _, file := range due {
		reason := s.whyNoOffer(file, records.Values.StoredSince)
		if reason == "" && !s.own.Revoked(file) {
			reason = s.whyNoneHolds(shared, file, changes(shared, file))
		}
		if reason != "" {
			counts[reason]++
		}
	}
	if len(counts) > 0 {
		reason := slices.MinFunc(slices.Collect(maps.Keys(counts)), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
		s.notices.Add("The team's store spares no test, because " + reason + ".")
	}
}

// whyNoOffer is empty if the index has a pass of the file that may hold. Otherwise it speaks of the one that comes closest.
func (s *Session) whyNoOffer(file string, present Present) string {
	x := s.index
	switch {
	case len(s.writers) == 0:
		return "store.writers lists no writer"
	case len(x.Runs) == 0 && x.Untrusted > 0:
		return "none of its runs is by a writer that store.writers lists"
	case len(x.Runs) == 0:
		return "it has no pass of this project yet"
	}
	reason, closest := "it has no pass of these test files as they are here", 0
	closer := func(step int, why string) {
		if step > closest {
			reason, closest = why, step
		}
	}
	for _, r := range x.Runs {
		if !s.isSameFile(r, file) {
			continue
		}
		switch changes := toolchainChanges(r, present); {
		case s.isRevoked(r, file):
			closer(1, "the tests have failed since their last pass")
		case s.isExpired(r):
			closer(2, "its passes are older than selective.max_age")
		case len(changes) > 0:
			closer(3, changes[0].String()+sinceItsRuns)
		default:
			return ""
		}
	}
	return reason
}

// whyNoneHolds also names the key for secrets' hashes, if that may be all that differs.
func (s *Session) whyNoneHolds(shared *reuse.Records, file string, reasons []string) string {
	if len(reasons) == 0 {
		return ""
	}
	ownKey := cacheKeyOf(s.call.Env)
	if !slices.ContainsFunc(s.index.Runs, func(r run) bool { return r.Summary.CacheKey == ownKey }) {
		return input.KeyVariable + " is not the same here as in its runs"
	}
	reason := reasons[0] + sinceItsRuns
	isKeyed := func(change input.Change) bool { return shared.Values.NeedsCacheKey(change.Key) }
	if ownKey == "" && slices.ContainsFunc(shared.Validator.Changes(file), isKeyed) {
		reason += ", or only seems to have: a short secret's hash is another on each machine, unless all set " + input.KeyVariable
	}
	return reason
}

// Health says for `doctor` what the store has, and whether all is well. It leaves the reasons in the notices.
func (s *Session) Health() (detail string, ok bool) {
	x := s.current()
	role := "reads"
	if s.IsWriter() {
		role = "writes as " + s.writers[s.client.Options().Key.Public()]
	}
	files := map[string]bool{}
	for _, r := range x.Runs {
		for file := range r.Summary.Files {
			if !s.isExpired(r) && !s.isRevoked(r, file) {
				files[file] = true
			}
		}
	}
	detail = fmt.Sprintf("%s; this checkout %s; %d test files have a trusted pass", s.address, role, len(files))
	if x.Untrusted > 0 {
		detail += fmt.Sprintf("; %d runs are by keys that store.writers does not list", x.Untrusted)
	}
	if len(x.Unsent) > 0 {
		detail += fmt.Sprintf("; %d failures are yet to be sent", len(x.Unsent))
	}
	if len(s.writers) == 0 {
		detail += "; list a writer in store.writers"
	}
	return detail, len(files) > 0 && len(s.notices.All()) == 0
}
