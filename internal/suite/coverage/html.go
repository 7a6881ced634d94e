package coverage

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"probe/internal/base/bounded"
	"probe/internal/base/fault"
)

// ignoreFile keeps a report out of git, and with that out of selection and of the comparison of
// checkouts, also on a machine whose cache knows nothing of it.
const ignoreFile = "# A coverage report, written by Probe.\n/.gitignore\n*.html\n*.css\n*.js\n*.svg\n"

// HTML is the absolute path of an HTML report's folder. Empty means that none is wanted.
type HTML string

// IsPage reports whether a file with this name could be part of an HTML report.
func IsPage(name string) bool {
	return slices.Contains([]string{".html", ".css", ".js", ".svg", ".gitignore"}, path.Ext(name))
}

func (h HTML) path(name string) string { return filepath.Join(string(h), name) }

// Check is an error unless the folder is missing, empty or an earlier report.
func (h HTML) Check() error {
	if h == "" {
		return nil
	}
	if info, err := os.Stat(string(h)); err == nil && !info.IsDir() {
		return fault.New(fault.Usage, "--coverage-html is %s, which is a file. Name a folder.", h)
	}
	entries, _ := os.ReadDir(string(h))
	if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return !strings.HasPrefix(entry.Name(), ".") }) && !h.isReport() {
		return fault.New(fault.Usage, "--coverage-html is %s, which holds other files than a coverage report. Name a new or empty folder.", h)
	}
	return nil
}

// isReport also knows the plain runner's report.
func (h HTML) isReport() bool {
	ignores, _ := bounded.Generated.ReadFile(h.path(".gitignore"))
	dashboard, _ := bounded.Generated.ReadFile(h.path("dashboard.html"))
	return string(ignores) == ignoreFile || bytes.Contains(dashboard, []byte(">php-code-coverage "))
}

// Clear empties an earlier report's first page, so that it cannot pass for that of a call which writes none.
func (h HTML) Clear() {
	if h != "" && h.isReport() {
		_ = os.Truncate(h.path("index.html"), 0)
	}
}

// Write unpacks a zip archive over whatever report the folder holds.
func (h HTML) Write(archive []byte) error {
	if h == "" {
		return nil
	}
	pages, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(h), 0o755); err != nil {
		return err
	}
	// No link in the folder leads a page out of it.
	root, err := os.OpenRoot(string(h))
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if _, err := root.Lstat(".gitignore"); err != nil {
		if err := root.WriteFile(".gitignore", []byte(ignoreFile), 0o644); err != nil {
			return err
		}
	}
	return fs.WalkDir(pages, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return root.MkdirAll(name, 0o755)
		}
		content, err := fs.ReadFile(pages, name)
		if err != nil {
			return err
		}
		return root.WriteFile(name, content, 0o644)
	})
}
