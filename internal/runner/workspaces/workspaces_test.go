package workspaces

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/protocol/filetree"
	"probe/internal/protocol/transfer"
	"probe/internal/runner/executor"
)

// files maps paths to content. A path that ends with a slash is a folder, "-> X" is a link to X, and "#!" makes a file executable.
type files map[string]string

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newProject(t *testing.T, content files) project.Project {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	p := project.Project{Root: base + "/app", Home: base + "/app/.probe"}
	check(t, os.Mkdir(p.Root, 0o755))
	write(t, p.Root, content)
	return p
}

func write(t *testing.T, root string, content files) {
	t.Helper()
	for name, text := range content {
		file := filepath.Join(root, name)
		check(t, os.MkdirAll(filepath.Dir(file), 0o755))
		target, isLink := strings.CutPrefix(text, "-> ")
		switch {
		case strings.HasSuffix(name, "/"):
			check(t, os.MkdirAll(file, 0o755))
		case isLink:
			check(t, os.Symlink(strings.ReplaceAll(target, "ROOT", root), file))
		case strings.HasPrefix(text, "#!"):
			check(t, os.WriteFile(file, []byte(text), 0o755))
		default:
			check(t, os.WriteFile(file, []byte(text), 0o644))
		}
	}
}

// wantFiles compares a folder with what write would need to make it.
func wantFiles(t *testing.T, root string, want files) {
	t.Helper()
	got := files{}
	check(t, filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		check(t, err)
		name := strings.TrimPrefix(file, root+"/")
		if entry.IsDir() {
			if inside, _ := os.ReadDir(file); len(inside) == 0 {
				got[name+"/"] = ""
			}
			return nil
		}
		if target, err := os.Readlink(file); err == nil {
			got[name] = "-> " + target
			return nil
		}
		text, err := os.ReadFile(file)
		got[name] = string(text)
		if info, _ := entry.Info(); (info.Mode()&0o100 != 0) != strings.HasPrefix(got[name], "#!") {
			t.Errorf("%s has the mode %s", name, info.Mode())
		}
		return err
	}))
	both := maps.Clone(got)
	maps.Copy(both, want)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		is, isThere := got[name]
		if wanted, isWanted := want[name]; is != wanted || isThere != isWanted {
			t.Errorf("%q: there %v with %.40q, wanted %v with %.40q", name, isThere, is, isWanted, wanted)
		}
	}
}

func git(t *testing.T, p project.Project, commands ...string) {
	t.Helper()
	for _, command := range commands {
		cmd := exec.CommandContext(t.Context(), "git", strings.Fields(command)...)
		cmd.Dir = p.Root
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", command, err, out)
		}
	}
}

func newPool(t *testing.T, folder project.Project, dir string) *Pool {
	t.Helper()
	pool, err := Open(folder, dir, nil, func(project.Project) (*executor.Slot, func(), error) { return nil, func() {}, nil })
	check(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func snapshot(t *testing.T, p project.Project, send ...string) *transfer.Snapshot {
	t.Helper()
	toolchain := project.Toolchain{Packages: project.Packages{Vendor: "vendor", Laravel: true}, Framework: "vendor/bin/phpunit"}
	s, err := transfer.NewSender(p).Snapshot(t.Context(), transfer.Choice{Toolchain: toolchain, Send: send, Outputs: []string{"junit.xml"}})
	check(t, err)
	return s
}

// served is a run that has its workspace.
type served struct {
	*Lease
	end func()
	// fetched counts files, and bytes counts what the packs had.
	fetched int
	bytes   int64
}

func serve(t *testing.T, pool *Pool, s *transfer.Snapshot) served {
	t.Helper()
	ctx, end := context.WithCancel(t.Context())
	run := served{end: end}
	var bytes atomic.Int64
	var err error
	run.Lease, err = pool.Prepare(ctx, s.Summary, func(request []byte) ([]byte, error) {
		pack, err := s.Pack(request)
		bytes.Add(int64(len(pack)))
		return pack, err
	}, func(count int, _ int64) { run.fetched = count })
	check(t, err)
	run.bytes = bytes.Load()
	return run
}

func TestWhatTravels(t *testing.T) {
	t.Parallel()
	travels := files{
		"composer.json": "{}", ".gitignore": "/vendor\n/public/build\n/public/storage\n/storage/*.key\n/packages/ignored\n", ".env.example": "A=", ".env.testing": "T=1",
		"app/a b\n\xff*.php": "odd", "app/A.php": "upper", "app/Empty.php": "", "artisan": "#!php", "lang/en/auth.json": "words", "tests/empty/": "",
		"bootstrap/cache/.gitignore": "*\n!.gitignore", "storage/logs/": "", "storage/framework/views/": "", "storage/app/public/.gitignore": "*\n!.gitignore",
		"storage/sent.key": "named", "packages/inner/I.php": "inner", "vendor/acme/inner": "-> ../../packages/inner", "vendor/bin/tool": "-> ../acme/tool/run",
		"vendor/acme/tool/run": "#!sh", "vendor/acme/tool/.gitignore": "run", "vendor/acme/tool/big.bin": strings.Repeat("0123456789", filetree.PackBytes/4),
	}
	stays := files{
		".env": "S=1", ".env.production": "S=2", "auth.json": "S", "bootstrap/cache/config.php": "S", "storage/oauth.key": "S", "storage/logs/laravel.log": "S",
		"storage/framework/views/a.php": "S", "storage/app/public/upload.png": "S", "public/build/app.js": "S", "node_modules/a/a.js": "S", ".probe/runs/1": "S",
		"junit.xml": "S", "vendor/acme/tool/.git/config": "S", "outside": "-> ../secret", "../secret": "S", "public/storage": "-> ROOT/storage/app/public",
		"vendor/acme/outer": "-> ../../../outer/", "../outer/O.php": "outer", "../outer/.env": "S", "../outer/.gitignore": "local.php", "../outer/local.php": "S",
		"../outer/back": "-> ../app/app", "../outer/out": "-> ../secret", "vendor/acme/ignored": "-> ../../packages/ignored", "packages/ignored/G.php": "ignored",
	}
	want := files{
		"public/storage": "-> ../storage/app/public", "vendor/acme/outer/O.php": "outer", "vendor/acme/outer/.gitignore": "local.php",
		"vendor/acme/outer/back": "-> ../../../app", "vendor/acme/ignored/G.php": "ignored",
	}
	maps.Copy(want, travels)
	p := newProject(t, travels)
	write(t, p.Root, stays)
	pool := newPool(t, newProject(t, nil), t.TempDir())
	run := serve(t, pool, snapshot(t, p, "storage/s*.key"))
	wantFiles(t, run.Root, want)
	if !slices.Contains(run.Lacks, ".env") || !slices.Contains(run.Lacks, "public/build") || !slices.Contains(run.Lacks, "outside") {
		t.Errorf("it lacks %v", run.Lacks)
	}
	run.end()

	// Git adds its own rules, and has a tracked file travel that a rule matches. .env stays all the same.
	git(t, p, "init", "add -f composer.json .env auth.json bootstrap/cache/config.php public/build/app.js")
	write(t, p.Root, files{".git/info/exclude": "notes.txt", "notes.txt": "S", "public/build/other.js": "S"})
	git(t, project.Project{Root: p.Path("../outer")}, "init")
	write(t, p.Root, files{"../outer/.git/info/exclude": "*.pem", "../outer/dev.pem": "S"})
	want["public/build/app.js"] = "S"
	wantFiles(t, serve(t, pool, snapshot(t, p, "storage/s*.key")).Root, want)
}

func TestEachRunFindsExactlyItsFiles(t *testing.T) {
	t.Parallel()
	content := files{"composer.json": "{}", "app/Kept.php": "kept", "app/Edited.php": "one", "app/old/Moved.php": "moved", "kind": "file", "run": "#!sh"}
	for i := range 2 * filetree.MaxParts {
		content["vendor/p"+strconv.Itoa(i%50)+"/"+strconv.Itoa(i)] = strconv.Itoa(i)
	}
	p, outside := newProject(t, content), t.TempDir()
	pool := newPool(t, newProject(t, nil), t.TempDir())
	first := serve(t, pool, snapshot(t, p))
	first.end()
	// This scan finds everything settled, so the next may reuse what it read.
	first.LetFilesSettle()
	serve(t, pool, snapshot(t, p)).end()

	// What tests might do.
	check(t, os.RemoveAll(first.Root+"/vendor/p1"))
	write(t, first.Root, files{"vendor/p2/2": "9", "vendor/p3/new": "", "app/Kept.php": "KEPT", "left/behind": "", "../beside": "", "vendor/p1": "-> " + outside})
	check(t, errors.Join(os.Chmod(first.Root+"/left", 0o500), os.Chmod(first.Root+"/run", 0o600)))
	// What the developer does.
	check(t, errors.Join(os.Rename(p.Path("app/old"), p.Path("app/Old")), os.Remove(p.Path("kind"))))
	edits := files{"app/Edited.php": "two", "app/Old/Moved.php": "moved", "kind/inside": "folder"}
	write(t, p.Root, edits)
	maps.Copy(content, edits)
	delete(content, "app/old/Moved.php")
	delete(content, "kind")

	second := serve(t, pool, snapshot(t, p))
	wantFiles(t, second.Root, content)
	wantFiles(t, outside, files{outside + "/": ""})
	if _, err := os.Stat(second.Root + "/../beside"); second.Root != first.Root || err == nil || second.fetched != 44 {
		t.Errorf("the run is in %s after %s, fetched %d files, and has a file beside it: %v", second.Root, first.Root, second.fetched, err == nil)
	}
	second.end()

	write(t, p.Root, files{"app/Edited.php": "six"})
	if third := serve(t, pool, snapshot(t, p)); third.fetched != 1 || third.bytes > 1000 {
		t.Errorf("one edit took %d files and %d bytes", third.fetched, third.bytes)
	}
}

func TestRunnersOwnFiles(t *testing.T) {
	t.Parallel()
	common := files{"composer.json": "{}", "bootstrap/app.php": "app", ".gitignore": "/public/build\n/named.txt", "vendor/a/A.php": "a"}
	p, checkout := newProject(t, common), newProject(t, common)
	write(t, p.Root, files{".env": "theirs", "named.txt": "theirs", "storage/their.key": "theirs"})
	write(t, checkout.Root, files{"deleted.json": "tracked"})
	git(t, checkout, "init", "add .")
	own := files{"public/build/app.js": "built", "made-by-ci.pem": "key", "storage/own.key": "key"}
	write(t, checkout.Root, own)
	write(t, checkout.Root, files{
		".env": "-> ../mounted", "../mounted": "own", "named.txt": "own", "tests/ExtraTest.php": "no", "vendor/b/B.php": "no", "bootstrap/cache/config.php": "no",
	})

	run := serve(t, newPool(t, checkout, t.TempDir()), snapshot(t, p, "named.txt"))
	want := files{".env": "own", "named.txt": "theirs", "bootstrap/cache/": "", "tests/": ""}
	maps.Copy(want, common)
	maps.Copy(want, own)
	wantFiles(t, run.Root, want)
	if built, source := tree.Stat(run.Root+"/public/build/app.js"), tree.Stat(run.Root+"/bootstrap/app.php"); built.Mtime >= source.Mtime {
		t.Error("what the runner built looks newer than the run's sources")
	}
	if run.fetched != 1 || !slices.Equal(run.Lacks, []string{"storage/their.key"}) {
		t.Errorf("it fetched %d files, and lacks %v", run.fetched, run.Lacks)
	}
}

func TestWorkspaceIsNotChangedUnderARunOrAJob(t *testing.T) {
	t.Parallel()
	p, dir := newProject(t, files{"a": "one", "vendor/v": "v"}), t.TempDir()
	pool := newPool(t, newProject(t, nil), dir)
	first := serve(t, pool, snapshot(t, p))
	write(t, p.Root, files{"a": "two"})
	second := serve(t, pool, snapshot(t, p))
	check(t, first.Use(func(*executor.Slot) error {
		first.end()
		serve(t, pool, snapshot(t, p))
		return nil
	}))
	wantFiles(t, first.Root, files{"a": "one", "vendor/v": "v"})
	wantFiles(t, second.Root, files{"a": "two", "vendor/v": "v"})
	if err := first.Use(nil); !errors.Is(err, ErrEnded) {
		t.Errorf("a job after the run's end gave %v", err)
	}

	// Another runner on the machine, for another developer, needs only what no workspace has.
	other := serve(t, newPool(t, newProject(t, nil), dir), snapshot(t, newProject(t, files{"a": "six", "vendor/v": "v"})))
	if other.fetched != 1 || other.Root == first.Root {
		t.Errorf("it fetched %d files into %s", other.fetched, other.Root)
	}
}

func TestOnlyTheSnapshotsContentArrives(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"out.txt": "one", "vendor/v": "one"})
	pool, s := newPool(t, newProject(t, nil), t.TempDir()), snapshot(t, p)
	prepare := func(fetch Fetch) error {
		_, err := pool.Prepare(t.Context(), s.Summary, fetch, func(int, int64) {})
		return err
	}
	write(t, p.Root, files{"out.txt": "two", "vendor/v": "two"})
	if err := prepare(s.Pack); err == nil || s.Changed() == nil || err.Error() != "vendor/v has changed since the run began" {
		t.Errorf("a changed file gave %v", err)
	}
	other := snapshot(t, p)
	wrongFiles := func(request []byte) ([]byte, error) {
		if pack, err := s.Pack(request); err == nil {
			return pack, nil
		}
		return other.Pack(request)
	}
	for _, fetch := range []Fetch{other.Pack, wrongFiles} {
		if err := prepare(fetch); !errors.Is(err, errMismatch) {
			t.Errorf("other content gave %v", err)
		}
	}

	// A file that had just been written comes from memory.
	write(t, p.Root, files{"vendor/v": "one"})
	wantFiles(t, serve(t, pool, s).Root, files{"out.txt": "one", "vendor/v": "one"})
}

func TestOldWorkspacesAreRemoved(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, files{namePrefix + "mine/notes": ""})
	pool := newPool(t, newProject(t, nil), dir)
	var runs []served
	for i := range maxKept + 3 {
		runs = append(runs, serve(t, pool, snapshot(t, newProject(t, files{"a": strconv.Itoa(i)}))))
	}
	for _, run := range runs[1:] {
		run.end()
	}
	longAgo := time.Now().Add(-keptFor - time.Hour)
	check(t, os.Chtimes(filepath.Join(runs[5].Root, "..", ownerFile), longAgo, longAgo))
	pool.Sweep()

	for i, run := range runs {
		if _, err := os.Stat(run.Root); (err != nil) != (i == 1 || i == 5) {
			t.Errorf("workspace %d: %v", i, err)
		}
	}
	wantFiles(t, filepath.Join(dir, namePrefix+"mine"), files{"notes": ""})
}
