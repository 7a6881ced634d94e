package ahead

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"probe/internal/project"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor/event"
	"probe/internal/runner/executor/fork"
)

// dataExtensions are those of the files outside tests/ that a test may take a class's name from.
const dataExtensions = ".json .jsonl .ndjson .json5 .yaml .yml .neon .toml .xml .ini .conf .cfg .properties .env .dist .csv .tsv .txt .sql"

// folder has the paths of one folder's data files, and of the folders in it that may have more.
type folder struct{ files, folders []string }

// DataOf lists the data files that a process may have read. Only one that records tells which it did.
func (g *Guard) DataOf(t *fork.Transcript, p project.Project, setup task.Setup) []string {
	recorded, _ := fork.Last[event.Observed](t)
	if recorded.Inputs == nil {
		return g.AllData(p, setup)
	}
	files := []string{p.Path(setup.Configuration)}
	for _, path := range g.list(p.Root, p, setup).files {
		if isDotenv(filepath.Base(path)) {
			files = append(files, path)
		}
	}
	for path, use := range recorded.Inputs.Paths {
		if use.Complete() && use.Kind() == event.File && max(use.Direct(), use.InBoot()) == event.Read && filepath.Ext(path) != ".php" {
			files = append(files, path)
		}
	}
	return files
}

// AllData lists the project's data files. It costs one stat for each folder that is unchanged.
func (g *Guard) AllData(p project.Project, setup task.Setup) []string {
	files := []string{p.Path(setup.Configuration)}
	for pending := []string{p.Root}; len(pending) > 0; pending = pending[1:] {
		listed := g.list(pending[0], p, setup)
		files, pending = append(files, listed.files...), append(pending, listed.folders...)
	}
	return files
}

func (g *Guard) list(dir string, p project.Project, setup task.Setup) folder {
	return g.folders.Get(dir, func() (listed folder) {
		inTests := strings.HasPrefix(dir+"/", p.Path("tests")+"/")
		// What the app stores and serves can be a great many files.
		skipped := []string{p.Path(setup.Vendor), p.Path("storage"), p.Path("public")}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name, path := entry.Name(), filepath.Join(dir, entry.Name())
			switch {
			case !entry.IsDir():
				if isData(name, inTests) {
					listed.files = append(listed.files, path)
				}
			case name[0] != '.' && name != "node_modules" && name != "vendor" && !slices.Contains(skipped, path):
				listed.folders = append(listed.folders, path)
			}
		}
		return listed
	})
}

func isData(name string, inTests bool) bool {
	extension := strings.ToLower(filepath.Ext(name))
	if extension == ".php" || name == "package-lock.json" {
		return false
	}
	return inTests || isDotenv(name) || slices.Contains(strings.Fields(dataExtensions), extension)
}

func isDotenv(name string) bool { return strings.HasPrefix(name, ".env") }
