package git

import "testing"

func TestAnEditThatGitIsToldToOverlookIsNotClean(t *testing.T) {
	for _, mark := range []string{"--assume-unchanged", "--skip-worktree"} {
		f := newFolder(t)
		f.git("init")
		f.commit("one", "a b.txt")
		f.git("update-index", mark, "a b.txt")
		worktree, _ := WorktreeOf(t.Context(), f.dir, f.env)
		before := worktree.IsClean()
		f.write("two", "a b.txt")
		if after := worktree.IsClean(); !before || after {
			t.Errorf("%s: clean is %t before the edit, and %t after", mark, before, after)
		}
	}
}
