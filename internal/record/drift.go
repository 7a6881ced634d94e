package record

import (
	"maps"
	"slices"

	"probe/internal/record/input"
)

// Unread stands, among a record's unobserved facts, for the value of a variable that the test cannot have read.
const Unread = "unread"

// drift is how a record's unobserved facts differ from the present ones. Most records share one.
type drift struct {
	changes []input.Change
	// variables names those among the changes.
	variables []string
	// readable caches the answers of Present.Readable, by the number of the fact.
	readable map[int][]string
}

func (v *Validator) driftOf(recorded Facts) *drift {
	if known := v.drifts[string(recorded.numbers)]; known != nil {
		return known
	}
	d, added := &drift{readable: map[int][]string{}}, maps.Clone(v.present.Unobserved)
	for fact := range recorded.All() {
		delete(added, fact.Key)
		if fact.Value == Unread && fact.Key.Kind == input.Variable && !v.countsForAll(fact.Key.Name) {
			continue
		}
		if is := v.present.Unobserved[fact.Key]; is != fact.Value || fact.Key.Kind == input.Unknown {
			d.changes = append(d.changes, input.Change{Key: fact.Key, Was: fact.Value, Is: is})
		}
	}
	for key, is := range added {
		d.changes = append(d.changes, input.Change{Key: key, Is: is})
	}
	for _, change := range d.changes {
		if change.Key.Kind == input.Variable {
			d.variables = append(d.variables, change.Key.Name)
		}
	}
	v.drifts[string(recorded.numbers)] = d
	return d
}

// countsForAll reports whether the settings now make the variable count for every test. Nothing else can
// make an unread one count while the record's inputs hold.
func (v *Validator) countsForAll(variable string) bool {
	return len(v.present.Readable(input.Framework.Key(), []string{variable})) > 0
}

// unobservedChanges lists the changes that count for the record: each of a link, since PHP follows
// links unseen, and each of a variable that the test may have read.
func (v *Validator) unobservedChanges(r Record) []input.Change {
	d := v.driftOf(r.Unobserved)
	if len(d.variables) == 0 {
		return d.changes
	}
	read := map[string]bool{}
	for number := range r.Inputs.numbers.all() {
		names, known := d.readable[number]
		if !known {
			names = v.present.Readable(v.cache.table.facts[number].Key, d.variables)
			d.readable[number] = names
		}
		for _, name := range names {
			read[name] = true
		}
		if len(read) == len(d.variables) {
			break
		}
	}
	return slices.DeleteFunc(slices.Clone(d.changes), func(change input.Change) bool {
		return change.Key.Kind == input.Variable && !read[change.Key.Name]
	})
}
