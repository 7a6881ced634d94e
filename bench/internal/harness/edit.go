package harness

import (
	"bytes"
	"fmt"
	"os"
)

// ClassEditor returns a function that gives the class in a file code that it has never had.
// It changes a constant, since a comment could be told from a real edit and ignored.
func ClassEditor(path string) (func() error, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	end := bytes.LastIndexByte(source, '}')
	if end < 0 {
		return nil, fmt.Errorf("%s declares no class", path)
	}
	edits := 0
	return func() error {
		edits++
		return os.WriteFile(path, fmt.Appendf(nil, "%s\n    private const BENCH_EDIT = %d;\n%s", source[:end], edits, source[end:]), 0o600)
	}, nil
}
