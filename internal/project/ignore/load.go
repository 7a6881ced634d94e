package ignore

import (
	"path"
	"slices"
	"strings"

	"probe/internal/base/bounded"
	"probe/internal/project/tree"
)

// Files lists a snapshot's .gitignore files, from the top down.
func Files(snapshot *tree.Snapshot) (files []string) {
	for _, file := range snapshot.Files {
		if file.Path == ".gitignore" || strings.HasSuffix(file.Path, "/.gitignore") {
			files = append(files, file.Path)
		}
	}
	slices.SortStableFunc(files, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return files
}

// Load reads the .gitignore files of the project in root. One that cannot be read ignores nothing, so more files count.
func Load(root string, snapshot *tree.Snapshot) *Rules {
	rules := &Rules{}
	for _, file := range Files(snapshot) {
		text, _ := bounded.Written.ReadFile(root + "/" + file)
		rules.Add(path.Dir(file), strings.Split(string(text), "\n")...)
	}
	return rules
}
