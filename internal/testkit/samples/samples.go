// Package samples holds what Probe's binaries wrote in each version of each format, for the tests of
// the packages that read them. A released sample is never edited. docs/formats.md says how to add one.
package samples

import (
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"probe/internal/project/store"
)

//go:embed testdata
var files embed.FS

// Text returns a sample. A version without one fails the test.
func Text(t *testing.T, name string, version int) []byte {
	t.Helper()
	text, err := files.ReadFile(fmt.Sprintf("testdata/v%d/%s", version, name))
	if err != nil {
		t.Fatalf("version %d needs a sample; see docs/formats.md: %v", version, err)
	}
	return text
}

// File copies a sample into a folder of its own, and returns its path.
func File(t *testing.T, name string, version int) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), filepath.Base(name))
	if err := os.WriteFile(path, Text(t, name, version), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Stored opens a store.Document's sample of every version up to this one, and fails the test unless T holds all of it.
func Stored[T any](t *testing.T, name string, version int) {
	t.Helper()
	for old := 1; old <= version; old++ {
		value, err := store.Document[T]{Path: File(t, name, old), Version: version}.Read()
		if err != nil {
			t.Fatal(err)
		}
		Holds(t, Field(t, Text(t, name, old), "data"), value)
	}
}

// Decode decodes JSON, and fails the test unless T holds all of it.
func Decode[T any](t *testing.T, text []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatalf("%T: %v", value, err)
	}
	Holds(t, text, value)
	return value
}

// Field returns one field of a JSON object.
func Field(t *testing.T, text []byte, name string) []byte {
	t.Helper()
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(text, &fields); err != nil || fields[name] == nil {
		t.Fatalf("the sample has no %s: %v", name, err)
	}
	return fields[name]
}

// Holds fails the test unless the value, as JSON, has all that the text has. It may have more fields.
func Holds(t *testing.T, text []byte, value any) {
	t.Helper()
	encoded, err := json.Marshal(value)
	var want, got any
	if err != nil || json.Unmarshal(text, &want) != nil || json.Unmarshal(encoded, &got) != nil {
		t.Fatalf("%T or its sample is not JSON: %v", value, err)
	}
	for _, place := range lost("", want, got) {
		t.Errorf("%T loses or changes %s of its sample", value, place)
	}
}

func lost(place string, want, got any) (places []string) {
	switch want := want.(type) {
	case map[string]any:
		fields, isObject := got.(map[string]any)
		if !isObject {
			return []string{place + "{}"}
		}
		for _, name := range slices.Sorted(maps.Keys(want)) {
			places = append(places, lost(place+"."+name, want[name], fields[name])...)
		}
	case []any:
		items, isList := got.([]any)
		if !isList || len(items) != len(want) {
			return []string{place + "[]"}
		}
		for i := range want {
			places = append(places, lost(fmt.Sprintf("%s[%d]", place, i), want[i], items[i])...)
		}
	default:
		if want != got {
			return []string{place}
		}
	}
	return places
}
