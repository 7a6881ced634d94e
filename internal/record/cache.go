package record

import (
	"iter"
	"maps"
	"slices"

	"probe/internal/record/input"
)

// The bounds of a cache.
const (
	// A file keeps its newest records, and the newest that each of its last few branches made.
	maxNewest   = 4
	maxBranches = 6
	// maxRetired bounds the files that are not tests on the present branch.
	maxRetired = 1000
	maxOutputs = 50
)

// Cache is the records of one project, or the draft of those that one run made. The zero value is
// empty. One that a Store returned is shared, and must not be changed.
type Cache struct {
	// table has the facts of every record in files.
	table *table
	// files has each test file's records, newest first. Either all are green or there is one.
	files map[string][]Record
	// revoked has, for each file, a time before which no pass counts. It outlasts a later pass, since other checkouts may have
	// earlier ones. While the file is red, it is when it turned red.
	revoked map[string]int64
	// failures has the later red runs of other checkouts, newest first. See failures.go.
	failures map[string][]Record
	// revokedElsewhere has, in a join, the files that are revoked though they have not failed here.
	revokedElsewhere map[string]bool

	// Outputs are files that Probe itself wrote into the project. A folder ends in a slash.
	Outputs []string
	// Leftovers has the files and folders that tests made and did not remove, each with the value of its File key then.
	Leftovers map[string]string
	// Wasted says, for each test file whose last pass cannot be reused, why not. Each reason completes "because …".
	Wasted map[string]string
}

func (c *Cache) ownTable() *table {
	if c.table == nil {
		c.table = &table{}
	}
	return c.table
}

func (c *Cache) facts() []Fact {
	if c.table == nil {
		return nil
	}
	return c.table.facts
}

// Facts makes one set of these values and those sets. It shares its storage with the cache's records.
func (c *Cache) Facts(values map[input.Key]string, sets ...Facts) Facts {
	own, numbers := c.ownTable(), make([]int, 0, len(values))
	var fresh []input.Key
	for key, value := range values {
		if number, known := own.find(Fact{key, value}); known {
			numbers = append(numbers, number)
		} else {
			fresh = append(fresh, key)
		}
	}
	slices.SortFunc(fresh, input.Compare)
	for _, key := range fresh {
		numbers = append(numbers, own.add(Fact{key, values[key]}))
	}
	for _, set := range sets {
		numbers = own.appendNumbers(numbers, set)
	}
	return own.setOf(numbers)
}

// Files lists the test files that have a record, in order.
func (c *Cache) Files() []string { return slices.Sorted(maps.Keys(c.files)) }

// HasRecords reports whether any test file has one.
func (c *Cache) HasRecords() bool { return len(c.files) > 0 }

// Has reports whether the file has a record.
func (c *Cache) Has(file string) bool { return len(c.files[file]) > 0 }

// Knows reports whether there is a record of what the file reaches, be it green or not.
func (c *Cache) Knows(file string) bool { return c.Has(file) && !c.files[file][0].Inputs.IsEmpty() }

// Revoked reports whether the file was last seen red or flaky.
func (c *Cache) Revoked(file string) bool { return c.Has(file) && !c.files[file][0].Green }

// RevokedAt is when the file was last revoked, in Unix milliseconds, even if it has passed since. It is 0 if it never was.
func (c *Cache) RevokedAt(file string) int64 {
	if c.Revoked(file) {
		return max(c.revoked[file], c.files[file][0].At)
	}
	return c.revoked[file]
}

func (c *Cache) noteRevoked(file string, at int64) {
	if at <= c.revoked[file] {
		return
	}
	if c.revoked == nil {
		c.revoked = map[string]int64{}
	}
	c.revoked[file] = at
}

// Records lists the file's records, newest first. The list must not be changed.
func (c *Cache) Records(file string) []Record { return c.files[file] }

// AllFacts yields the facts of all records, each once.
func (c *Cache) AllFacts() iter.Seq[Fact] { return slices.Values(c.facts()) }

// AllValues is AllFacts as keys and values.
func (c *Cache) AllValues() iter.Seq2[input.Key, string] {
	return func(yield func(input.Key, string) bool) {
		for _, fact := range c.facts() {
			if !yield(fact.Key, fact.Value) {
				return
			}
		}
	}
}

// Keys lists the keys of the cache's facts that pass the test, each once.
func (c *Cache) Keys(wanted func(input.Key) bool) []input.Key {
	var keys []input.Key
	seen := map[input.Key]bool{}
	for _, fact := range c.facts() {
		if wanted(fact.Key) && !seen[fact.Key] {
			keys, seen[fact.Key] = append(keys, fact.Key), true
		}
	}
	return keys
}

// Add makes a record the file's newest. One that is not green revokes the others, and a green one
// whose run began before that is dropped.
func (c *Cache) Add(file string, r Record) { c.add(file, r, maxNewest) }

func (c *Cache) add(file string, r Record, keepNewest int) {
	old, revokedAt := c.files[file], c.RevokedAt(file)
	switch {
	case r.Green && (c.Revoked(file) || revokedAt > 0) && r.At <= revokedAt:
		c.NoteWasted(file, "another call saw it fail while it ran")
		return
	case r.Green:
		c.noteRevoked(file, revokedAt)
	case !c.Revoked(file):
		c.noteRevoked(file, r.At)
	}
	if !r.Green && r.Inputs.IsEmpty() && len(old) > 0 {
		r.Inputs = old[0].Inputs
	}
	r.Inputs, r.Unobserved = c.ownTable().adopt(r.Inputs), c.ownTable().adopt(r.Unobserved)
	if c.files == nil {
		c.files = map[string][]Record{}
	}
	c.files[file] = withEarlier(r, old, keepNewest)
	delete(c.Wasted, file)
}

// withEarlier lists a new record and those of the earlier ones that are worth keeping beside it.
func withEarlier(newest Record, old []Record, keepNewest int) []Record {
	kept, branches := []Record{newest}, []string{newest.Branch}
	for _, earlier := range old {
		isSame := slices.Equal(earlier.Inputs.numbers, newest.Inputs.numbers) && slices.Equal(earlier.Unobserved.numbers, newest.Unobserved.numbers)
		switch {
		case !newest.Green || !earlier.Green || isSame:
		case !slices.Contains(branches, earlier.Branch) && len(branches) < maxBranches:
			kept, branches = append(kept, earlier), append(branches, earlier.Branch)
		case len(kept) < keepNewest:
			kept = append(kept, earlier)
		}
	}
	return kept
}

// NoteWasted says why the file's last pass cannot be reused.
func (c *Cache) NoteWasted(file, reason string) {
	if c.Wasted == nil {
		c.Wasted = map[string]string{}
	}
	c.Wasted[file] = reason
}

// noteOutput marks a file as written by Probe, so that a change to it selects no test.
func (c *Cache) noteOutput(file string) {
	if !slices.Contains(c.Outputs, file) {
		c.Outputs = append(c.Outputs[max(0, len(c.Outputs)+1-maxOutputs):], file)
	}
}
