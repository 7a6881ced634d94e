package observed

import (
	"maps"
	"slices"

	"probe/internal/record/input"
	"probe/internal/record/outline"
	"probe/internal/runner/executor/event"
)

// narrowToBodies adds the shape of each file that ran with markers, and the bodies that were entered. Those
// replace the file, unless more of it was used, or the project's own code may have seen line numbers, which it reports.
func (b builder) narrowToBodies(sources map[string]source, knownToSeeLines bool) bool {
	var replaced []input.Key
	anySeesLines, hasParts := knownToSeeLines, false
	for path, source := range sources {
		name := b.places.Name(path)
		facts, seesLines := b.partsOf(path)
		anySeesLines = anySeesLines || seesLines || (facts == nil && source.seesLines)
		if facts == nil {
			b.observation.Facts[input.Unmarked.Of(name)] = ""
			continue
		}
		maps.Copy(b.observation.Facts, facts)
		hasParts = true
		// It is for the reference boot to say whether a provider's file can be left out.
		if !b.raw.Marked[path].Examined && !slices.Contains(b.raw.Providers, path) {
			replaced = append(replaced, input.File.Of(name))
		}
	}
	if b.raw.Lookups != nil && hasParts {
		for _, method := range b.raw.Lookups.Asked {
			b.observation.Facts[input.Asked.Of(method)] = ""
		}
	}
	if anySeesLines {
		return true
	}
	for _, key := range replaced {
		delete(b.observation.Facts, key)
	}
	return false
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
	if b.raw.Lookups == nil || slices.Contains(b.raw.Lookups.Listed, path) {
		facts[input.Signatures.Of(name)] = input.SignaturesValue(parts)
	} else {
		facts[input.Methods.Of(name)] = input.MethodsValue(parts)
	}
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
