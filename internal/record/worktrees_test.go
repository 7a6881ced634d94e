package record

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/project/tree"
)

// checkout is a project in a worktree, with the test files 0 to 7.
type checkout struct {
	*testing.T
	project project.Project
	notices []string
}

// checkouts lays out a repository as git does. The first is the main worktree.
func checkouts(t *testing.T, count int) (all []*checkout) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for i := range count {
		root := fmt.Sprintf("%s/%d", top, i)
		c := &checkout{T: t, project: project.Project{Root: root, Home: root + "/.probe"}}
		for test := range 8 {
			c.write(fmt.Sprintf("%s/%d", root, test), "")
		}
		dir := top + "/0/.git"
		if i > 0 {
			dir = fmt.Sprintf("%s/worktrees/%d", dir, i)
			c.write(dir+"/commondir", "../..\n")
			c.write(dir+"/gitdir", root+"/.git\n")
			c.write(root+"/.git", "gitdir: "+dir+"\n")
		}
		c.write(dir+"/HEAD", "ref: refs/heads/main\n")
		c.check(c.project.EnsureHome())
		all = append(all, c)
	}
	return all
}

func (c *checkout) check(err error) {
	c.Helper()
	if err != nil {
		c.Error(err)
	}
}

func (c *checkout) write(path, text string) {
	c.check(os.MkdirAll(filepath.Dir(path), 0o700))
	c.check(os.WriteFile(path, []byte(text), 0o600))
}

func (c *checkout) shared() project.Shared {
	shared, isShared := c.project.Shared(config.Config{Worktrees: true})
	if !isShared {
		c.Error("nothing is shared")
	}
	return shared
}

func (c *checkout) open() *Joined {
	snapshot, err := tree.NewScanner(c.project.Root).Scan([]string{".probe"})
	c.check(err)
	decoded := &tree.Cache[*Cache]{}
	worktrees := Worktrees{Shared: c.shared(), Snapshot: snapshot, Decoded: decoded, Notice: func(notice string) { c.notices = append(c.notices, notice) }}
	return Join(NewFileStore(c.project, decoded, nil), worktrees.Sources()...)
}

// run stores a run of the file on that content, in a millisecond of its own.
func (c *checkout) run(file, value string, green bool) {
	time.Sleep(2 * time.Millisecond)
	draft := &Cache{}
	draft.Add(file, Record{Green: green, At: time.Now().UnixMilli(), Inputs: draft.Facts(content(value))})
	_, err := c.open().Put(Update{Drafts: []*Cache{draft}, Keep: &Retention{IsTest: always, Exists: always}})
	c.check(err)
}

func (c *checkout) wantGreen(file, value string, want bool) {
	c.Helper()
	cache, err := c.open().Fetch()
	c.check(err)
	if got := isGreen(cache, file, content(value)); got != want {
		c.Errorf("%s on %q is green: %v", file, value, got)
	}
}

func TestAFileThatStaysRedRevokesOthersPassesOnce(t *testing.T) {
	t.Parallel()
	all := checkouts(t, 3)
	main, broken, other := all[0], all[1], all[2]
	main.run("0", "sound", true)
	other.wantGreen("0", "sound", true)

	broken.run("0", "broken", false)
	main.wantGreen("0", "sound", false)
	other.wantGreen("0", "sound", false)

	other.run("0", "sound", true)
	other.run("0", "broken", true)
	broken.run("0", "broken", false)
	main.wantGreen("0", "sound", true)
	main.wantGreen("0", "broken", false)
	broken.wantGreen("0", "sound", false)

	broken.run("0", "mended", true)
	other.wantGreen("0", "broken", false)
	other.wantGreen("0", "sound", true)
	broken.run("0", "broken anew", false)
	other.wantGreen("0", "sound", false)
}

func TestWorktreesThatTestAtOnceLoseNothing(t *testing.T) {
	t.Parallel()
	all := checkouts(t, 8)
	var group sync.WaitGroup
	for i, c := range all {
		group.Go(func() { c.run(fmt.Sprint(i), "sound", true) })
	}
	group.Wait()
	for i := range all {
		all[0].wantGreen(fmt.Sprint(i), "sound", true)
	}
}

func TestTroubleWithTheSharedFileCostsOnlyReuse(t *testing.T) {
	t.Parallel()
	all := checkouts(t, 2)
	main, other := all[0], all[1]
	main.run("0", "sound", true)
	other.run("1", "sound", true)

	// A later release's file may hold revocations.
	other.write(other.shared().File(fileName), `{"version":99}`)
	other.wantGreen("0", "sound", false)
	other.wantGreen("1", "sound", true)

	other.write(other.shared().File(fileName), `{"version":1,"data":{"su`)
	other.wantGreen("0", "sound", true)
	if len(other.notices) != 3 {
		t.Errorf("the notices are %q", other.notices)
	}

	main.write(main.project.CacheFile(fileName), "{")
	other.wantGreen("0", "sound", false)
	if _, err := os.Stat(main.project.CacheFile(fileName)); err != nil {
		t.Errorf("another checkout's file was moved: %v", err)
	}
}
