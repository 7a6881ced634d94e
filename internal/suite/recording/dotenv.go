package recording

import (
	"maps"
	"slices"

	"probe/internal/protocol/task"
	"probe/internal/record/input"
	"probe/internal/suite/reuse"
)

// useDotenvKeys replaces the .env file behind a test's boots by the keys that it read. A key that was read only
// for the config and routes needs no fact, since the boot's outputs stand for it. isReplaced says of a config or
// routes file whether they stand for all that it does.
func useDotenvKeys(observation *task.Observed, boots *reuse.Boots, way string, isReplaced func(file string) bool) {
	own, reference, keys := observation.Dotenv, boots.Of(way).Observed.Dotenv, observation.Keys()
	// The ordinary boot gives the keys their values in later calls.
	files, values := boots.Dotenv()
	isSame := func(dotenv *task.Dotenv) bool {
		return dotenv != nil && slices.Equal(dotenv.Files, files) && maps.Equal(dotenv.Keys, values)
	}
	isReadAsData := func(file string) bool { return !slices.Contains(observation.BootOnly, input.File.Of(file)) }
	if !isSame(own) || !isSame(reference) || slices.ContainsFunc(files, isReadAsData) || slices.Contains(keys, input.AllVariables.Key()) {
		return
	}

	var read []string
	for _, key := range keys {
		if key.Kind == input.Variable && !slices.Contains(own.BootOnly, key.Name) {
			read = append(read, key.Name)
		}
	}
	for file, variables := range reference.Steps {
		if !isReplaced(file) {
			read = append(read, variables...)
		}
	}
	for _, name := range read {
		observation.ExtraKeys = append(observation.ExtraKeys, input.Dotenv.Of(name))
	}
	for _, file := range files {
		delete(observation.Facts, input.File.Of(file))
		observation.ExtraKeys = append(observation.ExtraKeys, input.DotenvFile.Of(file))
	}
}
