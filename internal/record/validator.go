package record

import (
	"iter"
	"slices"
	"time"

	"probe/internal/record/input"
)

// Present is the project as it is now, for a Validator.
type Present struct {
	// Value gives a key's value, given the recorded one.
	Value func(key input.Key, was string) string
	// Unobserved has each symbolic link, and each variable that is set and not incidental. Value gives what a record has for such a variable.
	Unobserved map[input.Key]string
	// DotenvKeys lists the keys of the .env file that the app boots with.
	DotenvKeys []input.Key
	// Readable returns those of the variables and .env keys that a test with this input may have read unseen.
	Readable func(key input.Key, variables []input.Key) []input.Key
	// ChangedMethods names the methods to which a change in a fact comes down, if it is such a fact.
	// Finds reports whether a test with the fact could have found a method of that name in any class.
	ChangedMethods func(key input.Key, was string) []string
	Finds          func(key input.Key, was, method string) bool
	// A record holds only for MaxAge after its run began. Zero means for ever.
	Now    time.Time
	MaxAge time.Duration
}

// Validator holds a cache against the present. It is for one goroutine.
type Validator struct {
	cache   *Cache
	present Present

	// holds has, for each fact, 0 until it is known, then 1 or -1.
	holds []int8
	// valid has, for each file that was asked about, the place of the record that holds, or -1.
	valid  map[string]int
	drifts map[string]*drift
	// finds has, for each method and then each fact, 0 until it is known, then 1 or -1.
	finds map[string][]int8
}

// Against returns a validator of the cache as it is now.
func (c *Cache) Against(present Present) *Validator {
	return &Validator{cache: c, present: present, holds: make([]int8, len(c.facts())), valid: map[string]int{}, drifts: map[string]*drift{}, finds: map[string][]int8{}}
}

// Holding returns the newest of the file's green records that holds, if one does.
func (v *Validator) Holding(file string) (Record, bool) {
	if at := v.find(file); at >= 0 {
		return v.cache.files[file][at], true
	}
	return Record{}, false
}

// Expired reports whether the file's newest record is green, but too old.
func (v *Validator) Expired(file string) bool {
	records := v.cache.files[file]
	return len(records) > 0 && records[0].Green && v.isExpired(records[0])
}

// Inputs yields the keys of the record that holds, or else of the newest.
func (v *Validator) Inputs(file string) iter.Seq[input.Key] {
	return func(yield func(input.Key) bool) {
		if !v.cache.Has(file) {
			return
		}
		for fact := range v.cache.files[file][max(0, v.find(file))].Inputs.All() {
			if !yield(fact.Key) {
				return
			}
		}
	}
}

// Changes says why the closest of the file's green records does not hold.
func (v *Validator) Changes(file string) (changes []input.Change) {
	for i, r := range v.cache.files[file] {
		if !r.Green {
			break
		}
		broken := slices.Clone(v.unobservedChanges(r))
		for number := range r.Inputs.numbers.all() {
			if !v.factHolds(number) && !v.hasStandIn(r, number) && !v.isOutOfReach(r, number) {
				fact := v.cache.table.facts[number]
				broken = append(broken, input.Change{Key: fact.Key, Was: fact.Value, Is: v.present.Value(fact.Key, fact.Value)})
			}
		}
		if len(broken) == 0 {
			broken = v.enteredSince(file, i)
		}
		if i == 0 || (len(broken) < len(changes) && !v.isExpired(r)) {
			changes = broken
		}
	}
	return changes
}

func (v *Validator) find(file string) int {
	at, known := v.valid[file]
	if !known {
		at = slices.IndexFunc(v.cache.files[file], func(r Record) bool { return v.recordHolds(r) && !v.isContradicted(file, r) })
		if at > 0 && len(v.enteredSince(file, at)) > 0 {
			at = -1
		}
		v.valid[file] = at
	}
	return at
}

func (v *Validator) recordHolds(r Record) bool {
	if !r.Green || v.isExpired(r) {
		return false
	}
	methods, hold := v.inputsHold(r)
	// This searches the test's files, so it comes last.
	return hold && len(v.unobservedChanges(r)) == 0 && !slices.ContainsFunc(methods, func(number int) bool { return !v.isOutOfReach(r, number) })
}

// inputsHold passes over the lists of methods, and gives those that have changed.
func (v *Validator) inputsHold(r Record) (methods []int, hold bool) {
	for number := range r.Inputs.numbers.all() {
		if v.factHolds(number) || v.hasStandIn(r, number) {
			continue
		}
		if v.cache.table.facts[number].Key.Kind != input.Methods {
			return nil, false
		}
		methods = append(methods, number)
	}
	return methods, true
}

// isExpired also holds for a record from far in the future, which a wrong clock would otherwise keep.
func (v *Validator) isExpired(r Record) bool {
	return v.present.MaxAge > 0 && v.present.Now.Sub(time.UnixMilli(r.At)).Abs() > v.present.MaxAge
}

// factHolds is false for a kind that this build does not know, since it cannot tell.
func (v *Validator) factHolds(number int) bool {
	if v.holds[number] == 0 {
		v.holds[number] = -1
		fact := v.cache.table.facts[number]
		if fact.Key.IsNote() || (fact.Key.Kind != input.Unknown && v.present.Value(fact.Key, fact.Value) == fact.Value) {
			v.holds[number] = 1
		}
	}
	return v.holds[number] > 0
}
