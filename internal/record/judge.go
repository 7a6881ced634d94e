package record

import (
	"iter"
	"slices"
	"time"

	"probe/internal/record/input"
)

// Judge holds a book against the present. It is not for concurrent use.
type Judge struct {
	book     *Book
	value    func(key, was string) string
	backdrop Backdrop
	// now and maxAge are zero unless records expire.
	now    time.Time
	maxAge time.Duration

	// holds has, for each fact, 0 until it is known, then 1 or -1.
	holds  []int8
	drifts map[string]*drift
}

// Judge returns a judge that asks value for each key's present value, given the recorded one, and
// compares each record's backdrop with the given one.
func (b *Book) Judge(value func(key, was string) string, backdrop Backdrop) *Judge {
	return &Judge{book: b, value: value, backdrop: backdrop, holds: make([]int8, len(b.Facts)), drifts: map[string]*drift{}}
}

// Expiring makes a record hold only for maxAge after its run began. Zero means for ever.
func (j *Judge) Expiring(now time.Time, maxAge time.Duration) *Judge {
	j.now, j.maxAge = now, maxAge
	return j
}

// isExpired also holds for a record from far in the future, which a wrong clock would otherwise keep.
func (j *Judge) isExpired(r Record) bool {
	return j.maxAge > 0 && j.now.Sub(time.UnixMilli(r.At)).Abs() > j.maxAge
}

// Expired reports whether the file's newest record is green, but too old.
func (j *Judge) Expired(file string) bool {
	records := j.book.Files[file]
	return len(records) > 0 && records[0].Green && j.isExpired(records[0])
}

// Keys lists the keys of the book's facts that pass the test, each once.
func (b *Book) Keys(wanted func(key string) bool) []string {
	var keys []string
	seen := map[string]bool{}
	for _, f := range b.Facts {
		if wanted(f[0]) && !seen[f[0]] {
			keys, seen[f[0]] = append(keys, f[0]), true
		}
	}
	return keys
}

// Knows reports whether there is a record of what the file reaches, be it green or not.
func (b *Book) Knows(file string) bool {
	return len(b.Files[file]) > 0 && b.Files[file][0].Inputs != nil
}

// Revoked reports whether the file was last seen red or flaky.
func (b *Book) Revoked(file string) bool { return len(b.Files[file]) > 0 && !b.Files[file][0].Green }

// Holding returns the newest of the file's green records that holds, if one does.
func (j *Judge) Holding(file string) (Record, bool) {
	if at := j.valid(file); at >= 0 {
		return j.book.Files[file][at], true
	}
	return Record{}, false
}

func (j *Judge) valid(file string) int {
	return slices.IndexFunc(j.book.Files[file], func(r Record) bool {
		if j.isExpired(r) {
			return false
		}
		for number := range r.Inputs.all() {
			if !j.factHolds(number) {
				return false
			}
		}
		return r.Green && len(j.backdropChanges(r)) == 0
	})
}

func (j *Judge) factHolds(number int) bool {
	if j.holds[number] == 0 {
		j.holds[number] = -1
		if f := j.book.Facts[number]; input.AlwaysHolds(f[0]) || j.value(f[0], f[1]) == f[1] {
			j.holds[number] = 1
		}
	}
	return j.holds[number] > 0
}

// Inputs yields the keys of the record that holds, or else of the newest.
func (j *Judge) Inputs(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if records := j.book.Files[file]; len(records) > 0 {
			for number := range records[max(0, j.valid(file))].Inputs.all() {
				if !yield(j.book.Facts[number][0]) {
					return
				}
			}
		}
	}
}

// Changes says why the closest of the file's green records does not hold.
func (j *Judge) Changes(file string) (changes []input.Change) {
	for i, r := range j.book.Files[file] {
		if !r.Green {
			break
		}
		broken := slices.Clone(j.backdropChanges(r))
		for number := range r.Inputs.all() {
			if f := j.book.Facts[number]; !j.factHolds(number) {
				broken = append(broken, input.Change{Key: f[0], Was: f[1], Is: j.value(f[0], f[1])})
			}
		}
		if i == 0 || (len(broken) < len(changes) && !j.isExpired(r)) {
			changes = broken
		}
	}
	return changes
}
