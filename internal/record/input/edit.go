package input

import (
	"path"
	"strings"
)

// Edit is some changed files, in the terms in which inputs can depend on them.
type Edit struct {
	// Assets means that one of the files is an asset. Routes means that one does nothing but define routes.
	Assets, Routes bool
	// Configs has the config key, such as "app", of each file that does nothing but give settings.
	Configs []string

	paths, folders map[string]bool
}

// NewEdit starts with the paths. What only the project's boot can tell is for the caller to set.
func NewEdit(paths []string) *Edit {
	edit := &Edit{paths: map[string]bool{}, folders: map[string]bool{}}
	for _, file := range paths {
		edit.paths[file], edit.folders[path.Dir(file)] = true, true
	}
	return edit
}

// Touches says how a test with this input depends on the edit, or nothing if it does not.
func (e *Edit) Touches(key Key) string {
	if touchedBy := kinds[key.Kind].touchedBy; touchedBy != nil {
		return touchedBy(e, key)
	}
	return ""
}

// MayHaveChanged reports whether the edit can be why the input has another value. What a boot
// produces, what a folder holds and where a path leads can change with a file that the test never saw.
func (e *Edit) MayHaveChanged(key Key) bool {
	if key.Kind == Unknown {
		return true
	}
	followsEdit := kinds[key.Kind].followsEdit
	return followsEdit != nil && followsEdit(e, key.Name)
}

func (e *Edit) isInFolder(folder string) bool { return e.folders[folder] }

func anyEdit(*Edit, string) bool { return true }

func pathEdited(verb string) func(*Edit, Key) string {
	return func(edit *Edit, key Key) string {
		if !edit.paths[key.Name] {
			return ""
		}
		return verb + key.Name
	}
}

func assetEdited(edit *Edit, _ Key) string {
	if !edit.Assets {
		return ""
	}
	return "uses an extension that may read any file that is not PHP"
}

func configEdited(edit *Edit, key Key) string {
	for _, config := range edit.Configs {
		if strings.HasPrefix(key.Name+".", config+".") || strings.HasPrefix(key.Name, "*") {
			return "uses " + key.Describe()
		}
	}
	return ""
}

func routesEdited(edit *Edit, key Key) string {
	if !edit.Routes {
		return ""
	}
	return "uses " + key.Describe()
}
