package record

import (
	"maps"
	"slices"

	"probe/internal/record/input"
)

// drift is how a record's unobserved facts differ from the present ones. Most records share one.
type drift struct {
	changes []input.Change
	// variables has the variables and .env keys among the changes.
	variables []input.Key
	// readable caches the answers of Present.Readable, by the number of the fact.
	readable map[int][]input.Key
}

func (v *Validator) driftOf(recorded Facts) *drift {
	if known := v.drifts[string(recorded.numbers)]; known != nil {
		return known
	}
	d, added := &drift{readable: map[int][]input.Key{}}, maps.Clone(v.present.Unobserved)
	dotenv := map[input.Key]bool{}
	for fact := range recorded.All() {
		delete(added, fact.Key)
		if fact.Key.Kind == input.Dotenv {
			dotenv[fact.Key] = true
		}
		if fact.Value == input.Unread && fact.Key.IsVariable() && !v.countsForAll(fact.Key) {
			continue
		}
		is := v.present.Unobserved[fact.Key]
		if fact.Key.Kind == input.Dotenv || (fact.Key.Kind == input.Variable && is != "") {
			is = v.present.Value(fact.Key, fact.Value)
		}
		if is != fact.Value || fact.Key.Kind == input.Unknown {
			d.changes = append(d.changes, input.Change{Key: fact.Key, Was: fact.Value, Is: is})
		}
	}
	for key, is := range added {
		d.changes = append(d.changes, input.Change{Key: key, Is: is})
	}
	// A record without any .env key has the whole file, or never loaded it.
	for _, key := range v.present.DotenvKeys {
		if len(dotenv) > 0 && !dotenv[key] {
			d.changes = append(d.changes, input.Change{Key: key, Is: v.present.Value(key, "")})
		}
	}
	for _, change := range d.changes {
		if change.Key.IsVariable() {
			d.variables = append(d.variables, change.Key)
		}
	}
	v.drifts[string(recorded.numbers)] = d
	return d
}

// countsForAll reports whether the settings now make the variable count for every test. Nothing else can
// make an unread one count while the record's inputs hold.
func (v *Validator) countsForAll(variable input.Key) bool {
	return len(v.present.Readable(input.Framework.Key(), []input.Key{variable})) > 0
}

// unobservedChanges lists the changes that count for the record: each of a link, since PHP follows
// links unseen, and each of a variable that the test may have read.
func (v *Validator) unobservedChanges(r Record) []input.Change {
	d := v.driftOf(r.Unobserved)
	if len(d.variables) == 0 {
		return d.changes
	}
	read := map[input.Key]bool{}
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
		return change.Key.IsVariable() && !read[change.Key]
	})
}
