package input

import (
	"maps"
	"slices"
)

// Unread stands, among a record's unobserved facts, for the value of a variable that the test cannot have read.
const Unread = "unread"

// Links has a fact for each symbolic link that is neither inert nor ignored. The caller must not change it.
func (v *Values) Links() map[Key]string { return v.links() }

// Unobserved has what the tests of a runner with these variables could depend on without the
// recorder's knowledge: the project's links, and the variables that are not incidental.
func (v *Values) Unobserved(environment Environment) map[Key]string {
	facts := maps.Clone(v.Links())
	for _, name := range environment.Counted {
		facts[Variable.Of(name)] = environment.values[name]
	}
	return facts
}

// Readable returns those of the variables and .env keys that a test with this input may have read unseen.
func (v *Values) Readable(key Key, variables []Key) []Key {
	var files []string
	switch key.Kind {
	case Framework:
		// Every record has this key, so it carries the variables that count for all.
		return slices.DeleteFunc(slices.Clone(variables), func(variable Key) bool { return !v.environment.IsUniversal(variable.Name) })
	case File, Shape, Provider:
		files = []string{key.Name}
	case Migrations:
		// The record has tables in place of these.
		files = v.pathsIn(key.Name)
	case Effects:
		// The test loaded these too, though its record has their outputs in their place.
		files = v.sources.Boots.Hidden()
	}
	var named []Key
	for _, file := range files {
		named = append(named, v.sources.Disk.Mentioned(file, v.Value(File.Of(file)), variables)...)
	}
	return slices.DeleteFunc(named, func(variable Key) bool {
		if variable.Kind == Dotenv {
			// PHPUnit's configuration names a variable in order to set it.
			return key == File.Of(v.sources.Configuration)
		}
		return v.environment.IsIncidental(variable.Name)
	})
}
