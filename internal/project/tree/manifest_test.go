package tree

import (
	"io/fs"
	"testing"
)

// Receipts on users' machines hold this sum, so it is spelled out as it was first made.
func TestAManifestsSumIsTheOneThatReceiptsHold(t *testing.T) {
	manifest := Manifest{
		{Path: "a.php", Hash: "aa", Mode: 0o644},
		{Path: "folder", Mode: fs.ModeDir | 0o755},
		{Path: "link", Mode: fs.ModeSymlink | 0o777, Target: "a.php"},
		{Path: "locked", stamp: Stamp{Signature: Signature{Size: 1, Mtime: 2, Ctime: 3, Inode: 4}}},
		{Path: "run", Hash: "bb", Mode: 0o700},
	}
	want := Sum("a.php", "false", "aa", "link", "link", "a.php", "locked", "false", "unreadable{1 2 3 4}", "run", "true", "bb")
	if got := manifest.Sum(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
