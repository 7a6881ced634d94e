package config

import (
	"strings"
	"testing"
)

func TestYAMLThatWouldBeMisreadIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"php: a\n---\nopcache: false\n":                      "second document",
		"selective:\n  depth: 1\nSelective:\n  workers: 2\n": "line 3: Selective is given twice",
		"selective:\n  workers: 010\n":                       "octal",
		"selective:\n\tworkers: 1\n":                         "not tabs",
	} {
		if _, err := parseShape([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
	if _, err := parseShape([]byte("---\nselective:\n  workers: 0\n---\n")); err != nil {
		t.Errorf("markers around one document: %v", err)
	}
}
