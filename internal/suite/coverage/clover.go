package coverage

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"probe/internal/base/fault"
	"probe/internal/project/tree"
)

// Clover is the absolute path of a Clover report. Empty means that none is wanted.
type Clover string

// Check is an error if the path holds anything but an earlier report.
func (c Clover) Check() error {
	if c == "" {
		return nil
	}
	if tree.CannotHoldReport(string(c)) {
		return fault.New(fault.Usage, "--coverage-clover is %s. Name a file; stdout carries the result.", c)
	}
	if tree.HasContent(string(c)) && !c.isReport() {
		return fault.New(fault.Usage, "--coverage-clover is %s, which holds something other than a coverage report. Name another file.", c)
	}
	return nil
}

func (c Clover) isReport() bool {
	head := tree.Head(string(c), 512)
	return bytes.Contains(head, []byte("<coverage ")) && bytes.Contains(head, []byte(" generated="))
}

// Clear empties an earlier report, so that it cannot pass for that of a call which writes none.
func (c Clover) Clear() {
	if c != "" && c.Check() == nil {
		_ = os.Truncate(string(c), 0)
	}
}

// Write stores a report that was made in the folder from, as if it had been made in root.
func (c Clover) Write(report []byte, from, root string) error {
	if c == "" {
		return nil
	}
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")
	start := func(dir string) []byte { return []byte(`<file name="` + escape.Replace(dir) + "/") }
	if err := os.MkdirAll(filepath.Dir(string(c)), 0o755); err != nil {
		return err
	}
	return os.WriteFile(string(c), bytes.ReplaceAll(report, start(from), start(root)), 0o644)
}
