package record

// isOutOfReach reports whether a fact that has changed is a class's list of methods, and nothing
// else in the record could have found any of the methods that differ.
func (v *Validator) isOutOfReach(r Record, changed int) bool {
	if v.present.ChangedMethods == nil {
		return false
	}
	fact := v.cache.table.facts[changed]
	methods := v.present.ChangedMethods(fact.Key, fact.Value)
	for _, method := range methods {
		for number := range r.Inputs.numbers.all() {
			if number != changed && v.factFinds(number, method) {
				return false
			}
		}
	}
	return len(methods) > 0
}

func (v *Validator) factFinds(number int, method string) bool {
	finds := v.finds[method]
	if finds == nil {
		finds = make([]int8, len(v.holds))
		v.finds[method] = finds
	}
	if finds[number] == 0 {
		finds[number] = -1
		fact := v.cache.table.facts[number]
		if v.present.Finds(fact.Key, fact.Value, method) {
			finds[number] = 1
		}
	}
	return finds[number] > 0
}
