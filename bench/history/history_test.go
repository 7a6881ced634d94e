package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"probe/bench/internal/harness"
	"probe/internal/testkit/stacks"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// makeHistory commits the fixture's folders one after another, each with its name as the subject.
func makeHistory(t *testing.T) string {
	t.Helper()
	fixture, err := txtar.ParseFile("testdata/history.txtar")
	check(t, err)
	root, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	mustGit := func(args ...string) {
		_, err := harness.Git(t.Context(), root, slices.Concat([]string{"-c", "user.name=test", "-c", "user.email="}, args)...)
		check(t, err)
	}
	mustGit("init")
	for i, file := range fixture.Files {
		subject, name, _ := strings.Cut(file.Name, "/")
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		check(t, os.WriteFile(filepath.Join(root, name), file.Data, 0o600))
		if i+1 == len(fixture.Files) || !strings.HasPrefix(fixture.Files[i+1].Name, subject+"/") {
			mustGit("add", "--all")
			mustGit("commit", "--message="+subject)
		}
	}
	_, err = harness.Run(t.Context(), root, harness.Environ(), "cp", "-RLp", filepath.Join(stacks.Cache(t), "vendors/forky-phpunit/vendor"), "vendor")
	check(t, err)
	return root
}

func TestReplay(t *testing.T) {
	bin, root := t.TempDir(), makeHistory(t)
	// As `make build` does, so that Go's cache serves it.
	_, err := harness.Run(t.Context(), ".", harness.Environ("CGO_ENABLED=0"), "go", "build", "-trimpath", "-o", bin+"/", "probe/cmd/...")
	check(t, err)
	o := options{
		apps: root, php: stacks.PHP(t, "forky"), probe: filepath.Join(bin, "probe-coord"), commits: 7, audits: 2, seed: 1,
		// An install that fails has done harm by then.
		install: "grep -q available composer.lock || { rm vendor/autoload.php; false; }",
	}
	histories, err := o.check(t.Context())
	check(t, err)
	state := func() string {
		status, err := git(t.Context(), root, "status", "--porcelain=v2", "--branch", "--ignored")
		check(t, err)
		return status
	}
	before := state()
	steps, err := replay(t.Context(), o, histories[0], io.Discard)
	check(t, err)
	if after := state(); after != before {
		t.Errorf("the original was\n%s\nand is\n%s", before, after)
	}

	var out strings.Builder
	err = report(&out, "fixture", steps)
	t.Log("\n" + out.String())
	if !errors.Is(err, harness.ErrMissed) || !strings.Contains(err.Error(), "failures that Probe did not show") {
		t.Errorf("got %v", err)
	}
	all, err := figuresOf(steps[0], steps[1:])
	check(t, err)
	got := map[string]string{}
	for i, s := range steps[1:] {
		s.audit = nil
		got[s.subject] = strings.TrimSpace(fmt.Sprintf("%.0f%% %s", all[i].files, s.remarks()))
	}
	// Whether a lock file that installs nothing new reruns anything is not this benchmark's business.
	if strings.Contains(got["available"], "old packages") {
		t.Errorf("packages that were installed: %s", got["available"])
	}
	delete(got, "available")
	want := map[string]string{"readme": "0%", "break": "25% 1 red", "mend": "25%", "unavailable": "100% old packages", "slow": "25%", "hide": "25%"}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if slow := all[slices.IndexFunc(steps[1:], func(s step) bool { return s.subject == "slow" })]; slow.time <= slow.files {
		t.Errorf("the slow test is %.0f%% of the suite's time", slow.time)
	}
}

func TestWhatTestsLeaveOrDeleteReachesNoLaterCommit(t *testing.T) {
	root := makeHistory(t)
	c := clone{original: root, root: filepath.Join(t.TempDir(), "copy")}
	check(t, harness.CopyApp(t.Context(), root, c.root))
	cached := filepath.Join(c.root, "bootstrap/cache/config.php")
	check(t, errors.Join(os.RemoveAll(filepath.Join(c.root, "vendor")), os.MkdirAll(filepath.Dir(cached), 0o700), os.WriteFile(cached, nil, 0o600)))

	check(t, errors.Join(c.restoreIgnored(t.Context()), dropLaravelCaches(c.root)))
	_, err := os.Stat(filepath.Join(c.root, "vendor/autoload.php"))
	check(t, err)
	if _, err := os.Stat(cached); err == nil {
		t.Error("the cached config is still there")
	}
}

func TestOnlyACloneWithEnoughCommitsIsTaken(t *testing.T) {
	root := makeHistory(t)
	if _, err := readHistory(t.Context(), root, 8); err == nil {
		t.Error("took a history with no commit to start from")
	}
	linked := filepath.Join(t.TempDir(), "linked")
	_, err := git(t.Context(), root, "worktree", "add", "--detach", linked)
	check(t, err)
	if _, err := readHistory(t.Context(), linked, 1); err == nil {
		t.Error("took a linked worktree")
	}
}

func TestTheSampleIsSpreadOverTheCommits(t *testing.T) {
	picked := slices.Sorted(maps.Keys(sampleOf(30, 5, 1)))
	for i, at := range picked {
		if at/6 != i {
			t.Errorf("picked %v", picked)
		}
	}
	if len(picked) != 5 || len(sampleOf(3, 5, 1)) != 3 || maps.Equal(sampleOf(30, 5, 1), sampleOf(30, 5, 2)) {
		t.Errorf("picked %v", picked)
	}
}

func TestReportFailsOnEachKindOfMiss(t *testing.T) {
	const most = 17
	change := func(spoil func(*step)) func([]step) []step {
		return func(steps []step) []step {
			for i := 1; i < most; i++ {
				spoil(&steps[i])
			}
			return steps
		}
	}
	for want, spoil := range map[string]func([]step) []step{
		"":                      slices.Clone[[]step],
		"did not show":          func(steps []step) []step { steps[9].audit.missed = []string{"a"}; return steps },
		"at least 30 commits":   func(steps []step) []step { return steps[:30] },
		"runs 16.0%":            change(func(s *step) { s.ran, s.reused = 16, 84 }),
		"3.6× sooner":           change(func(s *step) { s.took = 11 * time.Second }),
		"runs 100.0%":           change(func(s *step) { s.oldPackages = true }),
		"0.5× sooner, under 4×": change(func(s *step) { s.call = call{took: time.Second, broken: "failed"} }),
	} {
		steps := slices.Repeat([]step{{call: call{took: 10 * time.Second, ran: 15, reused: 85}}}, 31)
		steps[0].took, steps[9].audit = 80*time.Second, &audit{took: 40 * time.Second}
		err := report(io.Discard, "app", spoil(steps))
		if want == "" && err != nil || want != "" && (!errors.Is(err, harness.ErrMissed) || !strings.Contains(err.Error(), want)) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
