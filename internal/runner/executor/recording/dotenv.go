package recording

import (
	"probe/internal/base/bounded"
	"probe/internal/protocol/task"
	"probe/internal/record/input"
)

// dotenvFile is a .env file at one moment. value is that of its File key.
type dotenvFile struct{ name, value, text string }

// rewrittenDotenv returns a .env file that the fork read and then changed, as the test of an installer does. Its name is empty if there is none.
func (r recorder) rewrittenDotenv(observation *task.Observed) dotenvFile {
	for _, name := range observation.Written() {
		read := observation.Facts[input.File.Of(name)]
		if read == "" || !input.IsDotenv(name) {
			continue
		}
		if left := r.readDotenv(name); left.value != read {
			return left
		}
	}
	return dotenvFile{}
}

// readDotenv gives the zero value for a file that cannot be read.
func (r recorder) readDotenv(name string) dotenvFile {
	// The value comes first, so that a write in between does not pass for the text's.
	value := r.executor.reader.Disk().Value(input.File.Of(name), r.setup.Vendor)
	text, err := bounded.Written.ReadFile(r.launcher.Project.Path(name))
	if err != nil {
		return dotenvFile{}
	}
	return dotenvFile{name: name, value: value, text: string(text)}
}

// acceptRewrite lets the second run of a unit stand for the next, if it passed on the .env file that the first run
// left, and left the same but for random values. Otherwise a test that generates a key would select itself on every call.
func (r recorder) acceptRewrite(left dotenvFile, first, second *task.Observed) {
	key, now := input.File.Of(left.name), r.readDotenv(left.name)
	if second.Facts[key] != left.value || now.name == "" || !input.DifferOnlyByChance(left.text, now.text) {
		return
	}
	for wrote, value := range first.Facts {
		if wrote.Kind == input.Wrote {
			second.Facts[wrote] = value
		}
	}
	second.Facts[key] = now.value
	*first = *second
}
