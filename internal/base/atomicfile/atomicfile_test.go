package atomicfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"probe/internal/base/atomicfile"
)

func TestAFailedWriteLeavesNoDraft(t *testing.T) {
	dir := t.TempDir()
	occupied := filepath.Join(dir, "folder")
	if err := os.Mkdir(occupied, 0o755); err != nil {
		t.Fatal(err)
	}
	if atomicfile.Write(occupied, []byte("new"), atomicfile.Options{Draft: "draft", Mode: 0o600}) == nil {
		t.Fatal("a folder was replaced")
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestAUsersFileKeepsItsModeAndItsLink(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	for _, err := range []error{os.WriteFile(target, []byte("the old text"), 0o600), os.Chmod(target, 0o666), os.Symlink(target, link)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := atomicfile.WriteUserFile(link, []byte("new")); err != nil {
		t.Fatal(err)
	}
	if content, _ := os.ReadFile(target); string(content) != "new" {
		t.Errorf("the link's target holds %q", content)
	}
	if info, err := os.Stat(target); err != nil || info.Mode().Perm() != 0o666 {
		t.Errorf("the target is %v, %v", info, err)
	}
}
