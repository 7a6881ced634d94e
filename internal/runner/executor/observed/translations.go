package observed

import (
	"strings"

	"probe/internal/record/input"
)

// addTranslations adds the keys that were looked up in each language file. Where it cannot value them, it adds the whole file.
func (b builder) addTranslations() {
	for path, used := range b.raw.Translations {
		name, asRead := b.places.Name(path), input.Short(used.Hash)+strings.TrimLeft(used.Hash, "0123456789abcdef")
		lines, value := b.reader.disk.Language(name)
		_, isRecorded := b.observation.Facts[input.File.Of(name)]
		if isRecorded || len(used.Keys) == 0 || lines == nil || value != asRead {
			b.observation.Facts[input.File.Of(name)] = asRead
			continue
		}
		for _, key := range used.Keys {
			translation, value := input.TranslationFact(name, lines, key)
			b.observation.Facts[translation] = value
		}
	}
}
