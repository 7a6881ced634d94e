package ignore

import (
	"os"
	"testing"

	"probe/internal/base/bounded"
	"probe/internal/project/tree"
)

func TestMatch(t *testing.T) {
	t.Parallel()
	var rules Rules
	rules.Add(".", "\uFEFF*.log\r", "# note", "", "/build", "cache/", "docs/**/*.png", "!keep.log", "{odd}", "out/**", "!out/kept")
	rules.Add("storage", "*", "!.gitignore")
	for file, want := range map[string]bool{
		"a.log": true, "deep/er/a.log": true, "keep.log": false, "# note": false,
		"build": true, "build/a": true, "src/build/a": false,
		"cache": false, "src/cache/a": true, "cache/keep.log": true,
		"docs/a.png": true, "docs/b/c/a.png": true, "src/docs/a.png": false,
		"{odd}": true, "odd": false, "out/a": true, "out/kept": false,
		"storage/a": true, "storage/.gitignore": false, "storage-other/a": false,
	} {
		if got := rules.Match(file); got != want {
			t.Errorf("Match(%q) = %v, want %v", file, got, want)
		}
	}
}

func TestOversizedFileIgnoresNothing(t *testing.T) {
	t.Parallel()
	root, snapshot := t.TempDir(), &tree.Snapshot{Files: []tree.File{{Path: ".gitignore"}}}
	if err := os.WriteFile(root+"/.gitignore", []byte("*.log\n"), 0o600); err != nil || !Load(root, snapshot).Match("a.log") {
		t.Fatalf("a small file was not read: %v", err)
	}
	if err := os.Truncate(root+"/.gitignore", int64(bounded.Written)+1); err != nil || Load(root, snapshot).Match("a.log") {
		t.Errorf("a large file was read: %v", err)
	}
}
