package record

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// put applies an update. Every pass goes in before any failure, so that a failure in one draft has the last word.
func (c *Cache) put(update Update, now time.Time) {
	for _, draft := range update.Drafts {
		c.merge(draft, now, func(r Record) bool { return r.Green })
	}
	c.revoke(update, now)
}

// revoke applies all of an update but its passes.
func (c *Cache) revoke(update Update, now time.Time) {
	for _, draft := range update.Drafts {
		c.merge(draft, now, func(r Record) bool { return !r.Green })
	}
	for _, file := range update.Outputs {
		c.noteOutput(file)
	}
	if update.Keep != nil {
		c.trim(*update.Keep)
	}
}

// merge adds the newest record of each of a draft's files, if it is wanted, and the draft's notes. A revocation counts from now.
func (c *Cache) merge(draft *Cache, now time.Time, wanted func(Record) bool) {
	files := slices.DeleteFunc(draft.Files(), func(file string) bool { return !wanted(draft.files[file][0]) })
	translate := draft.translator(c.ownTable(), draft.usedBy(files))
	for _, file := range files {
		r := draft.files[file][0]
		r.Inputs, r.Unobserved = translate(r.Inputs), translate(r.Unobserved)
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
	}

	used := c.usedBy(c.Files())
	if !slices.Contains(used, false) {
		return
	}
	compact := &table{}
	translate := c.translator(compact, used)
	for _, records := range c.files {
		for i, r := range records {
			records[i].Inputs, records[i].Unobserved = translate(r.Inputs), translate(r.Unobserved)
		}
	}
	c.table = compact
}

// usedBy says of each fact, by number, whether a record of these files has it.
func (c *Cache) usedBy(files []string) []bool {
	used := make([]bool, len(c.facts()))
	for _, file := range files {
		for _, r := range c.files[file] {
			for _, set := range []Facts{r.Inputs, r.Unobserved} {
				for number := range set.numbers.all() {
					used[number] = true
				}
			}
		}
	}
	return used
}

// translator adds the used facts to another table, and returns what turns this cache's sets into that
// table's. It looks each fact up once, and keeps their order, on which the length of a set's runs depends.
func (c *Cache) translator(into *table, used []bool) func(Facts) Facts {
	numbers := make([]int, len(used))
	for number, fact := range c.facts() {
		if used[number] {
			numbers[number] = into.add(fact)
		}
	}
	return func(set Facts) Facts {
		var translated []int
		for number := range set.numbers.all() {
			translated = append(translated, numbers[number])
		}
		return into.setOf(translated)
	}
}
