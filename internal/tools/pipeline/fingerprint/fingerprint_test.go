package fingerprint

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"probe/internal/base/environ"
	"probe/internal/project"
)

func TestAProjectInAFolderIsBoundToItsWholeRepository(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	env := environ.Env{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	taker := NewTaker(project.Project{Root: top + "/app", Home: top + "/app/.probe"})
	after := func(script string) State {
		t.Helper()
		shell := exec.CommandContext(t.Context(), "sh", "-ec", `commit() { git add -A; git -c user.name=a -c user.email=a@example.com commit -qm a; }; `+script)
		shell.Dir, shell.Env = top, env
		if output, err := shell.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", script, err, output)
		}
		state, err := taker.Take(t.Context(), env)
		if err != nil {
			t.Fatal(err)
		}
		return state
	}

	last := after("git init -q; mkdir app; echo {} > app/composer.json; git init -q sub; (cd sub; echo 1 > a; commit); git submodule -q add ./sub sub; commit")
	for _, c := range []struct {
		script           string
		moves, committed bool
	}{
		{"echo 1 > beside", true, false},
		{"commit", false, true},
		{"git mv beside renamed", true, false},
		{"echo 2 > sub/a", true, false},
		{"commit", false, false},
		{"(cd sub; commit); commit", false, true},
	} {
		now := after(c.script)
		if moved, committed := now.Tree != last.Tree, taker.IsCommitted(t.Context(), env); moved != c.moves || committed != c.committed {
			t.Errorf("after %q, the fingerprint moved: %v, and all is committed: %v", c.script, moved, committed)
		}
		last = now
	}
}
