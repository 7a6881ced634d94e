package input

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// IsDotenv reports whether the path is .env or one of its variants, such as .env.testing.
func IsDotenv(name string) bool { return strings.HasPrefix(path.Base(name), ".env") }

// DotenvKeys has a fact for each key of the .env file that the app boots with.
func (v *Values) DotenvKeys() map[Key]string {
	_, keys := v.sources.Boots.Dotenv()
	facts := make(map[Key]string, len(keys))
	for name, value := range keys {
		facts[Dotenv.Of(name)] = value
	}
	return facts
}

func (v *Values) dotenvKey(key Key) string {
	_, keys := v.sources.Boots.Dotenv()
	return cmp.Or(keys[key.Name], Absent)
}

func (v *Values) dotenvFile(key Key) string {
	if files, _ := v.sources.Boots.Dotenv(); slices.Contains(files, key.Name) {
		return Present
	}
	return Absent
}

// DifferOnlyByChance reports whether two texts of a .env file are the same, but for values that
// are long enough to be random and have the same length in both, as two APP_KEYs have.
func DifferOnlyByChance(a, b string) bool {
	return slices.EqualFunc(strings.Split(a, "\n"), strings.Split(b, "\n"), func(was, is string) bool {
		name, value, _ := strings.Cut(was, "=")
		return was == is || (len(was) == len(is) && len(value) >= minStrong && strings.HasPrefix(is, name+"="))
	})
}
