package recording

import (
	"probe/internal/record"
	"probe/internal/record/input"
)

// earlierBodies has the bodies that the files entered in earlier runs and not in this one, as they are now.
// A method that a test enters only by chance would otherwise count only if the newest run had that chance.
func (r *Recorder) earlierBodies(files []string, inputs record.Facts) map[input.Key]string {
	values, earlier := r.records.Values, map[input.Key]string{}
	for _, file := range files {
		for name := range r.records.Cache.EnteredBodies(file, values.Value(input.File.Of(file))) {
			earlier[input.EarlierBody.Of(name)] = ""
		}
	}
	for fact := range inputs.All() {
		if fact.Key.Kind == input.Body {
			delete(earlier, input.EarlierBody.Of(fact.Key.Name))
		}
	}
	for key := range earlier {
		earlier[key] = values.Value(key)
		if !values.HasBody(key) {
			delete(earlier, key)
		}
	}
	return earlier
}
