package tree

import (
	"os"
	"path/filepath"
	"testing"
)

func TestStatAllAnswersForEachPathInOrder(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "file")
	if err := os.WriteFile(file, []byte("text"), 0o600); err != nil {
		t.Fatal(err)
	}
	kinds := []string{file, dir, filepath.Join(dir, "missing")}
	for _, count := range []int{0, 1, 3*minStatShare + 1} {
		var paths []string
		for i := range count {
			paths = append(paths, kinds[i%len(kinds)])
		}
		got := StatAll(paths)
		if len(got) != count {
			t.Fatalf("got %d signatures for %d paths", len(got), count)
		}
		for i, path := range paths {
			if got[i] != Stat(path) {
				t.Fatalf("path %d of %d has %v, want %v", i, count, got[i], Stat(path))
			}
		}
	}
}
