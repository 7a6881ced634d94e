package record

import "slices"

// A file that turns red revokes its earlier passes in every worktree, since the cause may be one that no record has.
// The others then run it once. While it stays red, most likely from an edit that only one worktree has, each
// further failure counts only for a checkout that has the same inputs.

// maxFailures bounds the failures that are kept for a file.
const maxFailures = 8

// addFailure notes a run that was red, of a file that has been red since then.
func (c *Cache) addFailure(file string, failure Record, since int64) {
	if !c.Has(file) {
		c.Add(file, Record{At: since, Inputs: failure.Inputs})
	}
	c.noteRevoked(file, since)
	if c.failures == nil {
		c.failures = map[string][]Record{}
	}
	isNeedless := func(old Record) bool {
		return old.At <= c.revoked[file] || slices.Equal(old.Inputs.numbers, failure.Inputs.numbers)
	}
	kept := slices.DeleteFunc(c.failures[file], isNeedless)
	if failure.At > c.revoked[file] {
		kept = slices.Insert(kept, 0, failure)
	}
	c.failures[file] = kept[:min(len(kept), maxFailures)]
}

// redSince is when a revoked file first failed after its last pass.
func (c *Cache) redSince(file string) int64 { return c.revoked[file] }

// FailedElsewhere reports whether the file has no pass to reuse because of a failure in another checkout.
func (v *Validator) FailedElsewhere(file string) bool {
	if v.cache.revokedElsewhere[file] {
		return true
	}
	return v.find(file) < 0 && slices.ContainsFunc(v.cache.files[file], func(r Record) bool { return v.isContradicted(file, r) && v.recordHolds(r) })
}

// isContradicted reports whether the file has failed since this pass, on inputs that are all as they are now.
func (v *Validator) isContradicted(file string, pass Record) bool {
	return slices.ContainsFunc(v.cache.failures[file], func(failure Record) bool {
		if failure.At < pass.At {
			return false
		}
		_, holds := v.inputsHold(failure)
		return holds
	})
}
