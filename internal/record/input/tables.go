package input

import (
	"encoding/json"
	"path"
	"strings"

	"probe/internal/project/tree"
)

// A record may have the tables that its test used in place of the migrations' files. The value of such a key has three
// parts, with tabs between them: a digest, a hash of the files that it was made from, and the Migration that made it.
// While the files are the same the key holds, and nothing has to be migrated. After an edit, a reference migration gives the digest.

// Migration is how a test had its database migrated.
type Migration struct {
	// Way is that of the boot before it.
	Way     string          `json:"way,omitempty"`
	Command string          `json:"command"`
	Options json.RawMessage `json:"options"`
	// Folders are the project's own folders of migrations.
	Folders []string `json:"folders"`
}

// String is the same for equal migrations.
func (m Migration) String() string {
	// The options were read from JSON.
	text, _ := json.Marshal(m)
	return string(text)
}

// MigratedValue is the value of a key whose digest the migration has made from the files as they are now.
func (v *Values) MigratedValue(digest string, m Migration) string {
	return digest + "\t" + v.origin(m) + "\t" + m.String()
}

// Outdated returns the migration behind a recorded value of a key for which IsMigrated holds, and whether its files have changed since.
func (v *Values) Outdated(was string) (m Migration, isOutdated bool) {
	_, rest, _ := strings.Cut(was, "\t")
	origin, text, _ := strings.Cut(rest, "\t")
	if json.Unmarshal([]byte(text), &m) != nil {
		return Migration{}, true
	}
	return m, origin != v.origin(m)
}

// migratedSince is StoredSince for those keys. The digest is empty if no reference migration has given one.
func (v *Values) migratedSince(key Key, was string) string {
	m, isOutdated := v.Outdated(was)
	if !isOutdated {
		return was
	}
	_, rest, _ := strings.Cut(was, "\t")
	return v.Stored(key, v.sources.Boots.Migrated(m, key)+"\t"+rest)
}

func (v *Values) origin(m Migration) string {
	digest := tree.NewDigest()
	for _, folder := range m.Folders {
		digest.Add(v.Value(Migrations.Of(folder)))
	}
	return Short(digest.Sum())
}

// migrationFiles is a hash of the folder's entries, and of those that are files.
func (v *Values) migrationFiles(key Key) string {
	digest := tree.NewDigest()
	digest.Add(v.Value(Listing.Of(key.Name)))
	for _, file := range v.pathsIn(key.Name) {
		digest.Add(path.Base(file), v.Value(File.Of(file)))
	}
	return Short(digest.Sum())
}

func (v *Values) pathsIn(folder string) (paths []string) {
	entries, _ := v.sources.Disk.Entries(folder)
	for _, entry := range entries {
		paths = append(paths, path.Join(folder, entry))
	}
	return paths
}

func migrationEdited(edit *Edit, key Key) string {
	if !edit.isInFolder(key.Name) {
		return ""
	}
	return "uses tables that " + key.Name + " makes"
}
