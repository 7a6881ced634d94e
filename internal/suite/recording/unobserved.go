package recording

import (
	"fmt"
	"maps"
	"slices"

	"probe/internal/record"
	"probe/internal/record/input"
)

// redactor turns a unit's unobserved facts into those for its record. They keep no hash of a variable
// that a test with the unit's inputs cannot have read.
type redactor struct {
	values *input.Values
	// readable is by the list of variables, and then by input. Most inputs are those of many units, and most units have the same variables.
	readable map[string]map[record.Fact][]input.Key
}

func newRedactor(values *input.Values) redactor {
	return redactor{values: values, readable: map[string]map[record.Fact][]input.Key{}}
}

// redact returns the facts as stored.
func (r redactor) redact(unobserved map[input.Key]string, inputs record.Facts) map[input.Key]string {
	stored := maps.Clone(unobserved)
	var variables []input.Key
	for key := range unobserved {
		if key.IsVariable() {
			variables, stored[key] = append(variables, key), input.Unread
		}
	}
	slices.SortFunc(variables, input.Compare)
	list := fmt.Sprintf("%q", variables)
	if r.readable[list] == nil {
		r.readable[list] = map[record.Fact][]input.Key{}
	}
	known, read := r.readable[list], map[input.Key]bool{}
	for fact := range inputs.All() {
		names, isKnown := known[fact]
		if !isKnown {
			names = r.readableThrough(fact, variables)
			known[fact] = names
		}
		for _, name := range names {
			read[name] = true
		}
	}
	for key := range read {
		stored[key] = r.values.Stored(key, unobserved[key])
	}
	return stored
}

// readableThrough lists the variables that an input may have led a test to read. A file that has changed since may have named any.
func (r redactor) readableThrough(fact record.Fact, variables []input.Key) []input.Key {
	if fact.Key.IsContent() && r.values.StoredSince(fact.Key, fact.Value) != fact.Value {
		return variables
	}
	return r.values.Readable(fact.Key, variables)
}
