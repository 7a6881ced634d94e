package tree

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o644))
}

func scan(t *testing.T, scanner *Scanner, skip ...string) *Snapshot {
	t.Helper()
	snapshot, err := scanner.Scan(skip)
	check(t, err)
	return snapshot
}

func TestEditThatKeepsSizeAndMtimeIsSeen(t *testing.T) {
	root := t.TempDir()
	path, scanner := root+"/a.php", NewScanner(root)
	edit := func(text string) {
		t.Helper()
		write(t, path, text)
		check(t, os.Chtimes(path, time.Unix(1e9, 0), time.Unix(1e9, 0)))
		if want := HashBytes([]byte(text)); scan(t, scanner).Hash("a.php") != want || scanner.Hash(path) != want {
			t.Fatalf("the edit to %q was missed", text)
		}
	}
	edit("one")
	edit("two")
	// Only a settled hash is reused, so only then does the signature decide.
	for settled := false; !settled; {
		settled = scan(t, scanner).Files[0].stamp.settled
		scanner.Hash(path)
	}
	edit("six")
}

func TestScanSortsFilesAndLeavesFoldersOut(t *testing.T) {
	root := t.TempDir()
	want := []string{".env", "a-b.php", "a.php", "a/b.php", "a/vendor/c.txt", "a0.php", "é.php"}
	for _, path := range append([]string{"vendor/x.php", ".git/HEAD", "a/node_modules/x.js"}, want...) {
		write(t, root+"/"+path, path)
	}
	check(t, os.Symlink(".", root+"/loop"))
	check(t, os.Symlink("nowhere", root+"/dangling.php"))
	snapshot := scan(t, NewScanner(root), "vendor")
	var got []string
	for _, file := range snapshot.Files {
		got = append(got, file.Path)
		if hashed := snapshot.Hash(file.Path) != ""; hashed == (filepath.Ext(file.Path) == ".txt") {
			t.Errorf("%s: hashed = %v", file.Path, hashed)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("files = %q, want %q", got, want)
	}
	if got := slices.Sorted(slices.Values(snapshot.Unwalked)); !slices.Equal(got, []string{".git", "a/node_modules", "loop", "vendor"}) {
		t.Errorf("unwalked = %q", got)
	}
}

func TestNamesAndCodeFollowTheirOwnChanges(t *testing.T) {
	root := t.TempDir()
	scanner := NewScanner(root)
	last := scan(t, scanner)
	step := func(what string, names, code bool) {
		t.Helper()
		now := scan(t, scanner)
		if (now.Names != last.Names) != names || (now.Code != last.Code) != code {
			t.Errorf("%s: Names changed %v, Code changed %v", what, now.Names != last.Names, now.Code != last.Code)
		}
		last = now
	}
	write(t, root+"/a.php", "1")
	step("new code", true, true)
	write(t, root+"/a.php", "1")
	step("the same code again", false, false)
	write(t, root+"/a.php", "2")
	step("edited code", false, true)
	write(t, root+"/a.txt", "1")
	step("new text", true, false)
	write(t, root+"/a.txt", "2")
	step("edited text", false, false)
	check(t, os.Rename(root+"/a.php", root+"/b.php"))
	step("renamed code", true, true)
}

func TestHashes(t *testing.T) {
	path := t.TempDir() + "/file"
	if HashFile(path) != "" || Sum("ab", "c") == Sum("a", "bc") {
		t.Error("a missing file has a hash, or Sum runs its parts together")
	}
	for _, size := range []int{0, 64<<10 - 1, 64 << 10, 200 << 10} {
		content := bytes.Repeat([]byte("x"), size)
		write(t, path, string(content))
		if HashFile(path) != HashBytes(content) {
			t.Errorf("HashFile and HashBytes differ at %d bytes", size)
		}
	}
}
