package snippet

import (
	"errors"
	"os"
	"slices"
	"testing"

	"probe/internal/project/tree"
)

func TestAFileSetSeesEachKindOfChange(t *testing.T) {
	dir := t.TempDir()
	root := dir + "/project"
	write := func(name string) error { return os.WriteFile(dir+"/"+name, []byte(name), 0o600) }
	err := errors.Join(
		os.MkdirAll(root+"/app", 0o700), write("project/app/same"), write("project/app/edited"), write("project/app/removed"),
		write("project-beside"), write("one"), write("other"), os.Symlink("../../one", root+"/app/link"),
	)
	if err != nil {
		t.Fatal(err)
	}
	files := newFileSet(root)
	wantChanged := func(err error, want ...string) {
		t.Helper()
		if got := files.changed(); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q (%v), want %q", got, err, want)
		}
	}
	wantChanged(nil)
	for _, name := range []string{"/app/same", "//app/same", "/app/edited", "/app/removed", "/app/new", "/app/link", "-beside"} {
		files.add(root+name, tree.Stat(root+name))
	}
	wantChanged(nil)

	wantChanged(errors.Join(
		os.Truncate(root+"/app/edited", 0), os.Remove(root+"/app/removed"), write("project/app/new"), os.Truncate(root+"-beside", 0),
		os.Remove(root+"/app/link"), os.Symlink("../../other", root+"/app/link"),
	), root+"-beside", root+"/app/edited", root+"/app/link", root+"/app/new", root+"/app/removed")

	wantChanged(errors.Join(os.Rename(root, dir+"/away"), os.Mkdir(root, 0o700)),
		root+"-beside", root+"//app/same", root+"/app/edited", root+"/app/link", root+"/app/removed", root+"/app/same")
}
