package workspace

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"probe/internal/base/bounded"
	"probe/internal/project/tree"
)

// ShapesViews reports whether a compiled view may depend on the file.
func (w *Workspace) ShapesViews(file string) bool {
	return w.Settings.Toolchain.Laravel && (mayShapeViews(file) || w.extendsBlade())
}

// viewInputs identifies all that goes into a compiled view but its own source, which the worker checks.
// Packages such as Volt compile into the same folder and trust mtimes, so an edit that hides from those counts too.
func (w *Workspace) viewInputs() string {
	if !w.Settings.Toolchain.Laravel || w.extendsBlade() {
		return w.Code
	}
	digest := tree.NewDigest()
	digest.Add(string(w.Snapshot.Names), string(w.Packages), strconv.FormatInt(w.Snapshot.LastBackdating(), 10))
	for _, file := range w.Snapshot.Files {
		if file.Hash != "" && !strings.HasSuffix(file.Path, ".blade.php") && mayShapeViews(file.Path) {
			digest.Add(string(file.Hash))
		}
	}
	return string(digest.Sum())
}

// mayShapeViews reports whether the file may be a component, a provider or a setting.
func mayShapeViews(file string) bool {
	for _, part := range []string{"View/", "Component", "Livewire/", "Provider"} {
		if strings.Contains(file, part) {
			return true
		}
	}
	return strings.HasPrefix(file, "config/") || strings.HasPrefix(file, "bootstrap/") || strings.HasPrefix(file, ".env")
}

// bladeCache remembers which sources extend Blade, so that each content is read once.
type bladeCache struct {
	mu sync.Mutex
	// extended is the answer for the workspace with this Code.
	code     string
	extended bool
	byHash   map[tree.Hash]bool
}

// extendsBlade reports whether the project has code that runs as a view compiles, and may call any class.
func (w *Workspace) extendsBlade() bool {
	c := &w.reader.blade
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.code == w.Code {
		return c.extended
	}
	extended, byHash := false, make(map[tree.Hash]bool, len(c.byHash))
	for _, file := range w.Snapshot.Files {
		extends, known := c.byHash[file.Hash]
		if !known && file.Hash != "" {
			source, err := bounded.Source.ReadFile(w.Project.Path(file.Path))
			extends = err != nil || tree.HashBytes(source) != file.Hash || callsBladeExtension(source)
		}
		byHash[file.Hash], extended = extends, extended || extends
	}
	c.code, c.extended, c.byHash = w.Code, extended, byHash
	return extended
}

var callPattern = regexp.MustCompile(`^[\w:]+\s*\(`)

// callsBladeExtension tries the pattern only where one of the names stands, since those are quick to find.
func callsBladeExtension(source []byte) bool {
	const maxMatch = 200
	for _, name := range []string{"directive", "precompiler", "prepareStringsForCompilationUsing", "Blade::extend"} {
		for rest := source; ; rest = rest[len(name):] {
			at := bytes.Index(rest, []byte(name))
			if at < 0 {
				break
			}
			rest = rest[at:]
			if callPattern.Match(rest[:min(len(rest), maxMatch)]) {
				return true
			}
		}
	}
	return false
}
