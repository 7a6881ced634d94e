package suite

import "probe/internal/record/input"

// storedValue is a key's value as a record has it. Records go to CI's caches, so one that may come from a secret is keyed or stretched.
// The salt is the list of packages: every checkout has it, few projects share it, and no record outlives it.
func (p *present) storedValue(key, value string) string {
	if p.needsKey(key) {
		return input.Keyed(key, value, p.secrets().key)
	}
	return p.stretcher.Value(key, value, p.value(input.Packages))
}

// storedFacts applies storedValue to each.
func (p *present) storedFacts(facts map[string]string) map[string]string {
	stored := make(map[string]string, len(facts))
	for key, value := range facts {
		stored[key] = p.storedValue(key, value)
	}
	return stored
}

// storedSince is the value to hold against one in a record.
func (p *present) storedSince(key, was string) string {
	return p.storedValue(key, p.valueSince(key, was))
}
