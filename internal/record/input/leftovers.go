package input

import (
	"path"
	"slices"
)

// A leftover is a file or folder that a test made and did not remove, such as an upload. While it is
// as the test left it, it is no change to the project. A test that reads one depends on it as on any file.

// IsLeftover reports whether the path is as a test left it. A folder must hold only leftovers.
// A .env file that the app may boot with is a change, whoever wrote it.
func (v *Values) IsLeftover(name string) bool {
	left, known := v.sources.Leftovers[name]
	if !known || (IsDotenv(name) && !v.sources.Boots.Shadows(name)) || v.Value(File.Of(name)) != left {
		return false
	}
	if left != Folder {
		return true
	}
	entries, _ := v.sources.Disk.Entries(name)
	return len(v.withoutLeftovers(name, entries)) == 0
}

// ListingFacts stands for a folder in which a test saw these entries. The leftovers among them are
// facts of their own, so that others may join them.
func (v *Values) ListingFacts(folder string, entries []string) map[Key]string {
	facts := map[Key]string{Listing.Of(folder): HashEntries(v.withoutLeftovers(folder, entries))}
	for _, entry := range entries {
		if name := path.Join(folder, entry); v.IsLeftover(name) {
			facts[Exists.Of(name)] = v.Value(Exists.Of(name))
		}
	}
	return facts
}

func (v *Values) withoutLeftovers(folder string, entries []string) []string {
	return slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return v.IsLeftover(path.Join(folder, entry)) })
}

// holdsButForLeftovers reports whether the key would have the recorded value if there were no leftovers.
func (v *Values) holdsButForLeftovers(key Key, was string) bool {
	switch key.Kind {
	case Exists:
		return was == Absent && v.IsLeftover(key.Name)
	case Listing:
		entries, isFolder := v.sources.Disk.Entries(key.Name)
		return isFolder && HashEntries(v.withoutLeftovers(key.Name, entries)) == was
	}
	return false
}
