package record

import (
	"cmp"
	"maps"
	"slices"
)

// Source is a place where other checkouts keep records too. It serves one call, and never fails it:
// a source that is in trouble gives less, and adds its own notice.
type Source interface {
	// Fetch returns others' green records and revocations, or nil. own has this checkout's, and must not be changed.
	Fetch(own *Cache) *Cache
	// Publish hands on what this checkout's runs showed. stored is the checkout's own cache with the update in it, or nil
	// if that could not be written. Its RevokedAt has the time of each new revocation, which a draft lacks.
	// Unless whole, only the revocations count.
	Publish(update Update, stored *Cache, whole bool)
}

// Joined is the Store of one call: the checkout's own, and the sources that it shares with others. What a source
// gives stays out of the own store, so that others cannot crowd out a checkout's records. It is for one goroutine.
type Joined struct {
	own     Store
	sources []Source
	fetched []*Cache
	// last is the latest join, and lastOwn the own cache that it was made from.
	last, lastOwn *Cache
}

// Join returns a store that writes to all of these, and reads only its own until Fetch is called.
func Join(own Store, sources ...Source) *Joined { return &Joined{own: own, sources: sources} }

// Fetch asks the sources. It returns what Get does from then on: the own records, and theirs.
func (j *Joined) Fetch() (*Cache, error) {
	own, err := j.own.Get()
	if err != nil {
		return nil, err
	}
	j.fetched, j.lastOwn = nil, nil
	for _, source := range j.sources {
		if theirs := source.Fetch(own); theirs != nil {
			j.fetched = append(j.fetched, theirs)
		}
	}
	return j.join(own), nil
}

// Get implements Store.
func (j *Joined) Get() (*Cache, error) {
	own, err := j.own.Get()
	if err != nil {
		return nil, err
	}
	return j.join(own), nil
}

// Put implements Store.
func (j *Joined) Put(update Update) (*Cache, error) {
	own, err := j.own.Put(update)
	j.publish(update, own, true)
	if err != nil {
		return nil, err
	}
	return j.join(own), nil
}

// Revoke implements Store.
func (j *Joined) Revoke(update Update) error {
	err := j.own.Revoke(update)
	var own *Cache
	if err == nil {
		own, err = j.own.Get()
	}
	j.publish(update, own, false)
	return err
}

func (j *Joined) publish(update Update, own *Cache, whole bool) {
	if slices.ContainsFunc(update.Drafts, (*Cache).HasRecords) {
		for _, source := range j.sources {
			source.Publish(update, own, whole)
		}
	}
}

func (j *Joined) join(own *Cache) *Cache {
	if own != j.lastOwn {
		j.last, j.lastOwn = own.with(j.fetched), own
	}
	return j.last
}

// with returns a cache that also has the others' records. It has only its own notes, which describe one checkout.
//
// A revocation in any of them ends the earlier passes in all. A file that is revoked here stays so until it
// passes here. A file's own records come first, and then the others', newest first.
func (c *Cache) with(others []*Cache) *Cache {
	if len(others) == 0 {
		return c
	}
	joined := &Cache{
		table: &table{facts: slices.Clone(c.facts())}, files: map[string][]Record{}, failures: map[string][]Record{}, revokedElsewhere: map[string]bool{},
		Outputs: c.Outputs, Leftovers: c.Leftovers, Wasted: c.Wasted,
	}
	for file, records := range c.files {
		joined.noteRevoked(file, c.RevokedAt(file))
		for _, r := range records {
			r.Inputs.table, r.Unobserved.table = joined.table, joined.table
			joined.files[file] = append(joined.files[file], r)
		}
	}
	for _, other := range others {
		joined.takeNews(other)
	}
	for file, records := range joined.files {
		slices.SortStableFunc(records[len(c.files[file]):], func(a, b Record) int { return cmp.Compare(b.At, a.At) })
		if c.Revoked(file) {
			joined.files[file] = records[:1]
		} else {
			joined.dropRevoked(file)
		}
	}
	return joined
}

// takeNews takes another cache's revocations and failures, and appends its records, but for those that are here already.
func (c *Cache) takeNews(other *Cache) {
	for file, at := range other.revoked {
		c.noteRevoked(file, at)
	}
	news := &Cache{table: other.table, files: map[string][]Record{}, failures: other.failures}
	for file, records := range other.files {
		c.noteRevoked(file, other.RevokedAt(file))
		news.files[file] = slices.DeleteFunc(slices.Clone(records), func(r Record) bool { return slices.ContainsFunc(c.files[file], r.isSameRun) })
	}
	translate := news.translator(c.table, news.usedBy(slices.AppendSeq(news.Files(), maps.Keys(news.failures))))
	for file, records := range news.files {
		for _, r := range records {
			c.files[file] = append(c.files[file], translate(r))
		}
	}
	for file, failures := range news.failures {
		for _, r := range failures {
			c.failures[file] = append(c.failures[file], translate(r))
		}
	}
}

// dropRevoked leaves the file's passes since its last revocation. Without one, it leaves a revocation that tells what the file reaches.
func (c *Cache) dropRevoked(file string) {
	records, at := c.files[file], c.revoked[file]
	revocation := Record{At: at}
	if known := slices.IndexFunc(records, func(r Record) bool { return !r.Inputs.IsEmpty() }); known >= 0 {
		revocation.Inputs = records[known].Inputs
	}
	records = slices.DeleteFunc(records, func(r Record) bool { return !r.Green || (at > 0 && r.At <= at) })
	if len(records) == 0 {
		records, c.revokedElsewhere[file] = []Record{revocation}, true
	}
	c.files[file] = records
}

// isSameRun compares two records of one file. A wrong yes only leaves one of them unused.
func (r Record) isSameRun(other Record) bool {
	return r.Green == other.Green && r.At == other.At && r.Branch == other.Branch
}
