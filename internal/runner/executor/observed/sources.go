package observed

import (
	"bytes"
	"slices"
	"strings"

	"probe/internal/base/bounded"
	"probe/internal/project/tree"
	"probe/internal/record/input"
	"probe/internal/record/outline"
	"probe/internal/runner/executor/event"
	"probe/internal/runner/executor/spelling"
)

// source is what the text of a script or view shows, while the file has that value.
type source struct {
	value string
	input.Unseen
	// classNames has the names in it, if it is the project's own.
	classNames spelling.Names
	// seesLines means that it is the project's own, and may learn the line on which other code stands.
	seesLines bool
}

// addSources adds what the text of the process's code shows that it may read unseen, such as $_ENV, and
// returns the project's own sources with the class names in them. followed is false if the code takes PHP's file handling from the recorder.
func (b builder) addSources() (own map[string]source, classNames []spelling.Names, followed bool) {
	paths, own := slices.Clone(b.raw.Included), map[string]source{}
	for path, use := range b.raw.Paths {
		if strings.HasSuffix(path, ".blade.php") && use.Complete() && use.Direct() == event.Read {
			paths = append(paths, path)
		}
	}
	for _, text := range b.raw.FormerScripts {
		if text == nil {
			classNames = append(classNames, spelling.Unknown())
		} else {
			classNames = append(classNames, spelling.In(*text))
		}
	}
	var buffer bytes.Buffer
	for _, path := range paths {
		source, found := b.sourceAt(path, &buffer)
		if !found {
			classNames = append(classNames, b.namesInUnrecorded(path))
			continue
		}
		if source.ReplacesFiles {
			return nil, nil, false
		}
		if !b.places.inPackage(path) {
			own[path], classNames = source, append(classNames, source.classNames)
		}
		if use := b.raw.Paths[path]; len(source.Keys) > 0 && use.Complete() && use.Direct() < event.Included {
			b.observation.AddExtraKeys(input.File.Of(b.places.Name(path)), source.Keys...)
			continue
		}
		for _, key := range source.Keys {
			b.also[key] = true
		}
	}
	return own, classNames, true
}

// namesInUnrecorded reads a script that is no input, such as one that the test has written.
func (b builder) namesInUnrecorded(path string) spelling.Names {
	// A compiled view has the names of its template, which is an input.
	if b.places.inPackage(path) || b.places.isCompiledView(path) || slices.Contains(b.raw.RemovedScripts, path) {
		return spelling.Names{}
	}
	text, err := bounded.Source.ReadFile(path)
	if err != nil {
		return spelling.Unknown()
	}
	return spelling.In(string(text))
}

// sourceAt examines a file that has a value in the observation, unless it has been examined at that value.
func (b builder) sourceAt(path string, buffer *bytes.Buffer) (source, bool) {
	name := b.places.Name(path)
	value, recorded := b.observation.Facts[input.File.Of(name)]
	known := b.reader.sources[path]
	if !recorded || known.value == value {
		return known, recorded
	}
	if tree.ReadFile(path, buffer) != nil {
		return source{}, false
	}
	own := !b.places.inPackage(path)
	examined := source{value: value, Unseen: input.Examine(name, buffer.Bytes(), own)}
	if own {
		examined.classNames = spelling.In(buffer.String())
		examined.seesLines = outline.SeesLines(buffer.Bytes())
	}
	b.reader.sources[path] = examined
	return examined, true
}
