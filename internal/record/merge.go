package record

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"
)

// put applies an update. Every pass goes in before any failure, so that a failure in one draft has the last word.
func (c *Cache) put(update Update, now time.Time) {
	for _, draft := range update.Drafts {
		c.merge(draft, now, true)
	}
	c.revoke(update, now)
}

// revoke applies all of an update but its passes.
func (c *Cache) revoke(update Update, now time.Time) {
	for _, draft := range update.Drafts {
		c.merge(draft, now, false)
	}
	for _, file := range update.Outputs {
		c.noteOutput(file)
	}
	if update.Keep != nil {
		c.trim(*update.Keep)
	}
}

// newestFor yields the newest record of each file that is green, or of each that is not, with its facts in another cache's table.
func (c *Cache) newestFor(into *Cache, green bool) iter.Seq2[string, Record] {
	return func(yield func(string, Record) bool) {
		files := slices.DeleteFunc(c.Files(), func(file string) bool { return c.files[file][0].Green != green })
		translate := c.translator(into.ownTable(), c.usedBy(files))
		for _, file := range files {
			if !yield(file, translate(c.files[file][0])) {
				return
			}
		}
	}
}

// merge adds a draft's passes or its revocations, and its notes. A revocation counts from now.
func (c *Cache) merge(draft *Cache, now time.Time, green bool) {
	for file, r := range draft.newestFor(c, green) {
		if !r.Green {
			r.At = now.UnixMilli()
		}
		c.Add(file, r)
	}
	for file, reason := range draft.Wasted {
		c.NoteWasted(file, reason)
	}
	if c.Leftovers == nil {
		c.Leftovers = map[string]string{}
	}
	maps.Copy(c.Leftovers, draft.Leftovers)
}

// trim drops the oldest files beyond the bound that are no longer tests, the notes on paths that are
// gone, and the facts that no record has.
func (c *Cache) trim(keep Retention) {
	isGone := func(name, _ string) bool { return !keep.Exists(name) }
	maps.DeleteFunc(c.Leftovers, isGone)
	maps.DeleteFunc(c.Wasted, isGone)
	retired := slices.DeleteFunc(c.Files(), keep.IsTest)
	slices.SortStableFunc(retired, func(x, y string) int { return cmp.Compare(c.files[y][0].At, c.files[x][0].At) })
	for _, file := range retired[min(len(retired), maxRetired):] {
		delete(c.files, file)
		delete(c.revoked, file)
		delete(c.failures, file)
	}

	used := c.usedBy(c.Files())
	if !slices.Contains(used, false) {
		return
	}
	compact := &table{}
	translate := c.translator(compact, used)
	for _, lists := range []map[string][]Record{c.files, c.failures} {
		for _, records := range lists {
			for i, r := range records {
				records[i] = translate(r)
			}
		}
	}
	c.table = compact
}

// usedBy says of each fact, by number, whether a record of these files has it.
func (c *Cache) usedBy(files []string) []bool {
	used := make([]bool, len(c.facts()))
	for _, file := range files {
		for _, r := range slices.Concat(c.files[file], c.failures[file]) {
			for _, set := range []Facts{r.Inputs, r.Unobserved} {
				for number := range set.numbers.all() {
					used[number] = true
				}
			}
		}
	}
	return used
}

// translator adds the used facts to another table, and returns what turns this cache's records into that
// table's. It looks each fact up once, and keeps their order, on which the length of a set's runs depends.
func (c *Cache) translator(into *table, used []bool) func(Record) Record {
	numbers := make([]int, len(used))
	for number, fact := range c.facts() {
		if used[number] {
			numbers[number] = into.add(fact)
		}
	}
	return func(r Record) Record {
		r.Inputs, r.Unobserved = Facts{into, r.Inputs.numbers.mapped(numbers)}, Facts{into, r.Unobserved.numbers.mapped(numbers)}
		return r
	}
}
