package workspace

import (
	"os"
	"os/exec"
	"testing"
	"time"

	"probe/internal/project"
	"probe/internal/project/place"
	"probe/internal/project/tree"
)

func TestCommittedTextFollowsACommitThatIsTakenBack(t *testing.T) {
	t.Parallel()
	p := project.Project{Root: place.WithoutLinks(t.TempDir())}
	env := []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	git := func(args ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=A", "-c", "user.email=a@example.com"}, args...)...)
		cmd.Dir, cmd.Env = p.Root, env
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %q: %v\n%s", args, err, output)
		}
	}
	git("init")
	for _, text := range []string{"DOOR_PIN=0000", "DOOR_PIN=4711"} {
		if err := os.WriteFile(p.Path(".env.ci"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		git("add", ".env.ci")
		git("commit", "--message", "Set the PIN")
	}
	// Nothing is cached for a file that has just changed.
	time.Sleep(2 * tree.Lag)

	w := Workspace{Project: p, Env: env, reader: NewReader(p)}
	if got := string(w.committedText(".env.ci")); got != "DOOR_PIN=4711" {
		t.Fatalf("HEAD has %q", got)
	}
	git("reset", "--soft", "HEAD~")
	if got := string(w.committedText(".env.ci")); got != "DOOR_PIN=0000" {
		t.Errorf("after the reset, HEAD has %q", got)
	}
}
