package history

import (
	"os"
	"path/filepath"
	"testing"

	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/project/place"
	"probe/internal/project/tree"
	"probe/internal/suite/catalog"
	"probe/results"
)

func TestWorktreesShareDurationsButNotVerdicts(t *testing.T) {
	top := place.WithoutLinks(t.TempDir())
	write := func(files map[string]string) {
		for name, text := range files {
			path := filepath.Join(top, name)
			if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
				t.Fatalf("%s cannot be written", name)
			}
		}
	}
	open := func(checkout string) Store {
		return NewStore(project.Project{Root: top + checkout, Home: top + checkout + "/.probe"}, config.Config{Worktrees: true}, nil)
	}
	fail := func(checkout, file string, millis float64) {
		report := results.Report{Loaded: []string{file}, Millis: map[string]float64{file: millis}, Problems: []results.Problem{{}}}
		run := Run{Summary: results.Summary{Reports: []results.Report{report}}, Snapshot: &tree.Snapshot{}}
		learned, err := open(checkout).Learn(run, catalog.New(nil, nil, ""))
		if err != nil || !learned.Files[file].Red {
			t.Fatalf("learned %v (%v)", learned, err)
		}
	}

	write(map[string]string{"main/.git/HEAD": "", "main/A": ""})
	fail("/main", "A", 300)
	write(map[string]string{
		"main/.git/worktrees/fix/HEAD": "", "main/.git/worktrees/fix/commondir": "../..", "main/.git/worktrees/fix/gitdir": top + "/fix/.git",
		"fix/.git": "gitdir: ../main/.git/worktrees/fix", "fix/B": "",
	})
	fail("/fix", "B", 20)

	for _, want := range []struct {
		checkout, file string
		millis         float64
	}{{"/fix", "A", 300}, {"/main", "B", 20}} {
		past, err := open(want.checkout).Read()
		if got := past.Files[want.file]; err != nil || got.Millis != want.millis || got.Red {
			t.Errorf("%s has %+v for %s (%v)", want.checkout, got, want.file, err)
		}
	}
}
