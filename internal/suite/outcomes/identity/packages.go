package identity

import (
	"path"

	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/suite/workspace"
)

// packageEdits finds the packages' files that were written after Composer installed them, by hand or in a path repository.
//
// The list of packages stands for all others. Those cannot count one by one, since a test that fails loads other files than one that passes.
type packageEdits struct {
	ws          *workspace.Workspace
	installedAt int64
	known       map[string]bool
}

func newPackageEdits(ws *workspace.Workspace) packageEdits {
	return packageEdits{ws: ws, installedAt: tree.Stat(ws.Project.Path(ws.PackageList())).Mtime, known: map[string]bool{}}
}

func (e packageEdits) has(name string) bool {
	vendor := e.ws.Settings.Toolchain.Vendor
	if !project.Under(name, vendor) {
		return false
	}
	isEdited, isKnown := e.known[name]
	if !isKnown {
		// Composer writes its own files after the list.
		isComposers := path.Dir(name) == vendor || path.Dir(name) == vendor+"/composer"
		isEdited = !isComposers && tree.Stat(e.ws.Project.Path(name)).Mtime > e.installedAt
		e.known[name] = isEdited
	}
	return isEdited
}
