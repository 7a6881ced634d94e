package suite

import (
	"strconv"
	"strings"

	"probe/internal/project/tree"
)

// viewInputs identifies all that goes into a compiled view but its own source, which the worker checks.
// Packages such as Volt compile into the same folder and trust mtimes, so an edit that hides from those counts too.
func (s *session) viewInputs() string {
	if !s.toolchain.Laravel || s.habits().extendsBlade {
		return s.setup.Code
	}
	digest := tree.NewDigest()
	digest.Add(string(s.snapshot.Names), string(s.packages), strconv.FormatInt(s.snapshot.LastBackdating(), 10))
	for _, file := range s.snapshot.Files {
		if file.Hash != "" && !strings.HasSuffix(file.Path, ".blade.php") && mayShapeViews(file.Path) {
			digest.Add(string(file.Hash))
		}
	}
	return string(digest.Sum())
}

// mayShapeViews reports whether the file may be a component, a provider or a setting.
func mayShapeViews(path string) bool {
	for _, part := range []string{"View/", "Component", "Livewire/", "Provider"} {
		if strings.Contains(path, part) {
			return true
		}
	}
	return strings.HasPrefix(path, "config/") || strings.HasPrefix(path, "bootstrap/") || strings.HasPrefix(path, ".env")
}
