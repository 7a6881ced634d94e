package filecache

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"probe/internal/base/bounded"
	"probe/internal/project"
	"probe/internal/project/tree"
)

// Save adds to the store what PHP has compiled, and drops what Restore found to be outdated. compiled has the
// signature that each script had when it was compiled. PHP must be idle.
func (c *Cache) Save(compiled map[string]tree.Signature) {
	defer c.store.trimOthers()
	added := slices.DeleteFunc(slices.Sorted(maps.Keys(compiled)), func(script string) bool {
		return c.IsRestored(script) || !strings.HasPrefix(script, c.options.Vendor+"/")
	})
	if len(added) > 0 {
		folders := sharedFolders(c.options.Vendor)
		added = slices.DeleteFunc(added, func(script string) bool {
			return !slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(script, folder) })
		})
	}
	if len(added) == 0 && len(c.outdated) == 0 {
		return
	}
	c.store.update(func(index index) {
		maps.DeleteFunc(index, func(name string, entry stored) bool { return c.outdated[name] == entry })
		var buffer bytes.Buffer
		room := maxBytes - index.size()
		for _, script := range added {
			name, source := strings.TrimPrefix(script, c.options.Vendor+"/"), tree.HashFile(script)
			// Another slot may have saved it already.
			if source == "" || source == index[name].Source || tree.Stat(script) != compiled[script] {
				continue
			}
			if entry, ok := c.take(script, seconds(compiled[script]), room, &buffer); ok {
				entry.Source = source
				index[name] = entry
				room -= entry.Size
			}
		}
	})
}

// take puts a script's entry in the store, if PHP has written all of it and it fits in the room.
func (c *Cache) take(script string, mtime, room int64, buffer *bytes.Buffer) (entry stored, ok bool) {
	private := c.entryOf(script)
	if tree.ReadFile(private, buffer) != nil || int64(buffer.Len()) > room {
		return stored{}, false
	}
	content := buffer.Bytes()
	if !c.layout.isWhole(content) || !c.layout.isDated(content, mtime) {
		return stored{}, false
	}
	entry = stored{Sum: c.layout.sum(content), Size: int64(len(content))}
	path := c.store.path(entry)
	_ = os.Remove(path)
	return entry, os.Link(private, path) == nil || writeNew(path, content) == nil
}

// origin is where Composer got a package from.
type origin struct {
	Type string `json:"type"`
}

// sharedFolders lists those whose scripts may be saved, each with a slash at its end. A package that needed a
// licence or a password to get is left out, since more people may be able to read a CI's cache than have those.
func sharedFolders(vendor string) []string {
	var list struct {
		Packages []struct {
			Path     string `json:"install-path"`
			Dist     origin `json:"dist"`
			Source   origin `json:"source"`
			Registry string `json:"notification-url"`
		} `json:"packages"`
	}
	text, _ := bounded.Generated.ReadFile(project.PackageList(vendor))
	// A list that cannot be read names no package.
	_ = json.Unmarshal(text, &list)
	composer := filepath.Join(vendor, "composer")
	folders := []string{composer + "/"}
	var private []string
	for _, installed := range list.Packages {
		if installed.Path == "" {
			continue
		}
		folder := filepath.Join(composer, installed.Path) + "/"
		isLocal := installed.Dist.Type == "path" || installed.Dist.Type+installed.Source.Type == ""
		if isLocal || strings.HasPrefix(installed.Registry, "https://packagist.org/") {
			folders = append(folders, folder)
		} else {
			private = append(private, folder)
		}
	}
	return slices.DeleteFunc(folders, func(folder string) bool {
		return slices.ContainsFunc(private, func(other string) bool { return strings.HasPrefix(other, folder) })
	})
}
