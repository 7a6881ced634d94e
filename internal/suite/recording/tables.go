package recording

import (
	"maps"
	"path"
	"slices"
	"strconv"

	"probe/internal/protocol/task"
	"probe/internal/record/input"
)

// useTables replaces the project's migrations by the tables that the test used. Its boots equal the way's reference boot but for these variables.
func useTables(observation *task.Observed, values *input.Values, way string, otherVariables []string) {
	tables := observation.Tables
	// Any process that is not known to only read brings all variables with it, and it may have used the database.
	if tables == nil || len(tables.Migration.Folders) == 0 || slices.Contains(observation.Keys(), input.AllVariables.Key()) {
		return
	}
	migration := tables.Migration
	migration.Way = way
	isMigration := func(key input.Key) bool {
		return (key.Kind == input.Listing && slices.Contains(migration.Folders, key.Name)) ||
			(key.Kind == input.File && slices.Contains(migration.Folders, path.Dir(key.Name)))
	}
	// The tables' values name the files as this call found them.
	for key, seen := range observation.Facts {
		if isMigration(key) && values.Value(key) != seen {
			return
		}
	}
	if slices.ContainsFunc(migration.Folders, func(folder string) bool { return observation.Facts[input.Listing.Of(folder)] == "" }) {
		return
	}
	maps.DeleteFunc(observation.Facts, func(key input.Key, _ string) bool { return isMigration(key) && !slices.Contains(tables.Used, key.Name) })

	digests := maps.Clone(tables.Digests)
	for _, folder := range migration.Folders {
		digests[input.Migrations.Of(folder)] = digests[input.Migrations.Key()]
	}
	delete(digests, input.Migrations.Key())
	for _, key := range tables.Changed {
		digests[input.Unmigrated.Of(key.String())] = strconv.FormatBool(true)
	}
	for _, name := range otherVariables {
		digests[input.Unmigrated.Of(input.Variable.Of(name).String())] = strconv.FormatBool(true)
	}
	for key, digest := range digests {
		observation.Facts[key] = values.MigratedValue(digest, migration)
	}
}
