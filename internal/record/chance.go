package record

import "probe/internal/record/input"

// EnteredBodies has the names of the bodies that a test file has entered in any of its records, while it had this content.
func (c *Cache) EnteredBodies(file, content string) map[string]bool {
	entered := map[string]bool{}
	for _, r := range c.files[file] {
		if r.contentOf(file) != content {
			continue
		}
		for fact := range r.Inputs.All() {
			if fact.Key.IsBody() {
				entered[fact.Key.Name] = true
			}
		}
	}
	return entered
}

// contentOf is the value that the record has for a whole file, or nothing.
func (r Record) contentOf(file string) string {
	for fact := range r.Inputs.All() {
		if fact.Key == input.File.Of(file) {
			return fact.Value
		}
	}
	return ""
}

// enteredSince lists the edited bodies that later runs of the same test file entered, and the run of the record at
// this place did not. It may have passed them by only by chance. A record has the bodies of earlier runs itself.
func (v *Validator) enteredSince(file string, at int) (changes []input.Change) {
	if at == 0 {
		return nil
	}
	r, own := v.cache.files[file][at], map[string]bool{}
	for fact := range r.Inputs.All() {
		if fact.Key.IsBody() {
			own[fact.Key.Name] = true
		}
	}
	content := r.contentOf(file)
	for _, later := range v.cache.files[file][:at] {
		if later.contentOf(file) != content {
			continue
		}
		for number := range later.Inputs.numbers.all() {
			fact := v.cache.table.facts[number]
			if !fact.Key.IsBody() || own[fact.Key.Name] || v.factHolds(number) {
				continue
			}
			if is := v.present.Value(fact.Key, fact.Value); input.BodyExists(is) {
				changes = append(changes, input.Change{Key: fact.Key, Was: fact.Value, Is: is})
			}
		}
	}
	return changes
}
