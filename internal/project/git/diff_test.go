package git

import (
	"errors"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"probe/internal/base/environ"
	"probe/internal/base/fault"
)

// folder is a place for real git, away from the user's own configuration and repositories.
type folder struct {
	*testing.T
	dir string
	env environ.Env
}

func newFolder(t *testing.T) folder {
	dir := t.TempDir()
	return folder{t, dir, environ.Env{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir),
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com",
	}}
}

func (f folder) git(args ...string) {
	f.Helper()
	cmd := exec.CommandContext(f.Context(), "git", args...)
	cmd.Dir, cmd.Env = f.dir, f.env
	if out, err := cmd.CombinedOutput(); err != nil {
		f.Fatalf("git %q: %v\n%s", args, err, out)
	}
}

func (f folder) write(text string, paths ...string) {
	f.Helper()
	for _, path := range paths {
		path = filepath.Join(f.dir, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			f.Fatal(err)
		}
	}
}

func (f folder) commit(text string, paths ...string) {
	f.Helper()
	f.write(text, paths...)
	f.git("add", ".")
	f.git("commit", "-m", text)
}

// branched is a repository on a branch that has parted from main, with a project in app.
func branched(t *testing.T) folder {
	f := newFolder(t)
	f.git("init", "-b", "main")
	f.write("ignored*\n", ".gitignore")
	f.commit("base", "app/same.php", "app/old.php", "app/édité.php", "app/deleted.php")
	f.git("branch", "work")
	f.commit("later on main", "app/main.php")
	f.git("checkout", "work")
	f.commit("work", "app/committed.php", "outside.php")
	return f
}

func TestSinceListsEveryKindOfChangeInASubfolder(t *testing.T) {
	f := branched(t)
	f.git("mv", "app/old.php", "app/new.php")
	f.git("rm", "app/deleted.php")
	f.write("edit", "app/édité.php", "app/sub/未 追跡.php", "app/ignored.php", "untracked-outside.php")
	got, err := Since(t.Context(), f.dir+"/app", "main", f.env)
	want := []string{"committed.php", "deleted.php", "new.php", "old.php", "sub/未 追跡.php", "édité.php"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
}

func TestLinesFollowRenames(t *testing.T) {
	const text = "the first line\nthe second line\nthe third line\nthe fourth line\n"
	f := branched(t)
	f.commit(text, "app/a.php", "app/staged.php")
	f.commit(strings.ToUpper(text), "app/b.php")
	f.git("mv", "app/a.php", "app/ä *.php")
	f.git("mv", "app/b.php", "app/only-moved.php")
	f.write(text+"5\n6\n", "app/staged.php")
	f.git("add", ".")
	f.write(strings.Replace(text, "second", "2nd", 1), "app/ä *.php", "app/untracked.php")
	base, err := BaseOf(t.Context(), f.dir+"/app", "HEAD", f.env)
	if err != nil {
		t.Fatal(err)
	}
	got, err := base.Lines(func(string) bool { return true })
	want := map[string]Lines{"ä *.php": {{2, 2}}, "staged.php": {{5, 6}}, "untracked.php": {{1, math.MaxInt}}}
	if err != nil || !maps.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, %v\nwant %v", got, err, want)
	}
}

func TestUnknownRefIsTheUsersMistake(t *testing.T) {
	f := branched(t)
	for _, ref := range []string{"mian", "--all"} {
		if _, err := Since(t.Context(), f.dir, ref, f.env); err == nil || fault.From(err).ID != fault.Git {
			t.Errorf("%s: %v", ref, err)
		}
	}
}

func TestUnanswerable(t *testing.T) {
	f, shallow := branched(t), newFolder(t)
	shallow.git("clone", "--depth=1", "--no-single-branch", "file://"+f.dir, ".")
	f.write("{}", "ignored/composer.json")
	for _, c := range []struct {
		root, ref string
		env       environ.Env
		want      string
	}{
		{shallow.dir, "origin/main", f.env, "no merge base"},
		{shallow.dir, "HEAD~1", f.env, "shallow clone does not have"},
		{t.TempDir(), "main", f.env, "cannot read a repository"},
		{f.dir + "/ignored", "main", f.env, "ignores the project"},
		{f.dir, "main", nil, "not on PATH"},
	} {
		var reason Unanswerable
		if got, err := Since(t.Context(), c.root, c.ref, c.env); !errors.As(err, &reason) || !strings.Contains(reason.Error(), c.want) {
			t.Errorf("got %q, %v, want %q", got, err, c.want)
		}
	}
}

func TestCommittedLeavesOutWhatIsNew(t *testing.T) {
	f := branched(t)
	f.write("edited", "app/same.php", "app/new.php")
	got := Committed(t.Context(), f.dir+"/app", f.env, []string{"same.php", "new.php", "committed.php"})
	if len(got) != 2 || string(got["same.php"]) != "base" || string(got["committed.php"]) != "work" {
		t.Errorf("got %q", got)
	}
}
