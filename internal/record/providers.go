package record

import "probe/internal/record/input"

// hasStandIn reports whether a fact that has changed describes a provider, and the record's other description of it
// holds. Either is enough: the provider's own key leaves out its listeners, and its parts leave out the bodies that did not run.
func (v *Validator) hasStandIn(r Record, changed int) bool {
	key := v.cache.table.facts[changed].Key
	isStandIn := func(other input.Key) bool { return other == input.Provider.Of(key.PartOf()) }
	switch {
	case key.Kind == input.Provider:
		isStandIn = func(other input.Key) bool { return other.PartOf() == key.Name }
	case key.PartOf() == "":
		return false
	}
	found := false
	for number := range r.Inputs.numbers.all() {
		if !isStandIn(v.cache.table.facts[number].Key) {
			continue
		}
		if !v.factHolds(number) {
			return false
		}
		found = true
	}
	return found
}
