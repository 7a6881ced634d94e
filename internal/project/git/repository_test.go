package git

import (
	"os"
	"slices"
	"testing"

	"probe/internal/project/place"
)

func TestRepositoryOfEachKindOfCheckout(t *testing.T) {
	f := newFolder(t)
	top := place.WithoutLinks(f.dir)
	f.git("init")
	f.commit("{}", "api/composer.json")
	f.git("worktree", "add", "--detach", "api/trees/fix")
	f.git("worktree", "add", "--detach", "api/site")
	if err := os.Remove(top + "/api/site/api/composer.json"); err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(top+"/copy", os.DirFS(top+"/api/trees/fix")); err != nil {
		t.Fatal(err)
	}

	for dir, want := range map[string]Repository{
		"/api":               {top, top + "/.git", top + "/.git"},
		"/api/trees/fix/api": {top + "/api/trees/fix", top + "/.git/worktrees/fix", top + "/.git"},
	} {
		if got, found := RepositoryOf(top + dir); !found || got != want || got.MainTop() != top {
			t.Errorf("%s is in %+v", dir, got)
		}
	}
	if got, found := RepositoryOf(top + "/copy/api"); found {
		t.Errorf("a copy of a worktree is in %+v", got)
	}
	if got := NestedWorktrees(top + "/api"); !slices.Equal(got, []string{"trees/fix"}) {
		t.Errorf("the nested worktrees are %q", got)
	}
}
