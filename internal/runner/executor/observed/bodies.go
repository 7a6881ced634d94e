package observed

import (
	"slices"

	"probe/internal/record/input"
	"probe/internal/record/outline"
	"probe/internal/runner/executor/event"
)

// narrowToBodies replaces each file that the process only ran, with its markers, by its shape and the bodies
// that were entered. All files stay whole for a process whose own code may have seen their line numbers.
func (b builder) narrowToBodies(sources map[string]source) {
	narrowed := map[string]map[input.Key]string{}
	for path, source := range sources {
		facts, seesLines := b.partsOf(path)
		if facts == nil {
			seesLines = source.seesLines
		}
		if seesLines {
			return
		}
		// A provider has a key of its own, which leaves out its listeners.
		if facts != nil && !slices.Contains(b.raw.Providers, path) {
			narrowed[b.places.Name(path)] = facts
		}
	}
	for name, facts := range narrowed {
		delete(b.observation.Facts, input.File.Of(name))
		for key, value := range facts {
			b.observation.Facts[key] = value
		}
	}
}

// partsOf gives the facts that can stand for a file, or nil unless its markers are proven to be those of its present outline.
func (b builder) partsOf(path string) (facts map[input.Key]string, seesLines bool) {
	name := b.places.Name(path)
	marks, isMarked := b.raw.Marked[path]
	content := b.observation.Facts[input.File.Of(name)]
	if !isMarked || input.Short(marks.Hash) != input.ContentHash(content) {
		return nil, false
	}
	parts := b.reader.disk.Outline(name, content)
	if parts == nil || !hasEveryMarker(parts, marks) {
		return nil, false
	}
	facts, seesLines = map[input.Key]string{input.Shape.Of(name): input.ShapeValue(content, parts)}, parts.Shape.SeesLines
	for number, body := range parts.Bodies {
		if slices.Contains(marks.Entered, number) {
			facts[input.BodyOf(name, body.Name)], seesLines = input.Short(body.Hash), seesLines || body.SeesLines
		}
	}
	return facts, seesLines
}

// hasEveryMarker reports whether PHP's own lexer found the same bodies.
func hasEveryMarker(parts *outline.Outline, marks event.Marks) bool {
	return slices.EqualFunc(parts.Bodies, marks.Starts, func(body outline.Body, start int) bool { return body.Start == start })
}
