package record

import "probe/internal/record/input"

// AddWitness gives each pass of a draft the witness for all their slow hashes, which spares a new checkout making each again.
func (c *Cache) AddWitness(values *input.Values) {
	var passed []string
	for _, file := range c.Files() {
		if !c.Revoked(file) {
			passed = append(passed, file)
		}
	}
	used := c.usedBy(passed)
	key, value, isWorthIt := values.Witness(func(yield func(input.Key, string) bool) {
		for number, fact := range c.facts() {
			if used[number] && !yield(fact.Key, fact.Value) {
				return
			}
		}
	})
	if !isWorthIt {
		return
	}
	for _, file := range passed {
		newest := &c.files[file][0]
		newest.Inputs = c.Facts(map[input.Key]string{key: value}, newest.Inputs)
	}
}
