package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"probe/bench/internal/harness"
	"probe/bench/internal/plain"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func writeApp(t *testing.T, files map[string]string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	for name, text := range files {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		check(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o600))
	}
	return root
}

func read(t *testing.T, root, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, name))
	check(t, err)
	return string(text)
}

func TestTheCopyHasNoSettingsAndNoWayBack(t *testing.T) {
	outer := writeApp(t, map[string]string{"beside/a": "beside", "app/probe.yaml": "", "app/.probe/state": "", "app/storage/upload": "original"})
	original, private := filepath.Join(outer, "app"), filepath.Join(t.TempDir(), "copy")
	check(t, os.WriteFile(filepath.Join(original, ".env"), []byte("DB_DATABASE="+original+"/db.sqlite"), 0o600))
	for link, target := range map[string]string{"absolute": original + "/storage", "roundabout": "../app/storage", "relative": "storage", "outside": "../beside"} {
		check(t, os.Symlink(target, filepath.Join(original, link)))
	}
	check(t, harness.CopyApp(t.Context(), original, private))

	for _, link := range []string{"absolute", "roundabout", "relative"} {
		check(t, os.WriteFile(filepath.Join(private, link, "upload"), []byte(link), 0o600))
		equal(t, "the copy's file", read(t, private, "storage/upload"), link)
	}
	equal(t, "the original's file", read(t, original, "storage/upload"), "original")
	equal(t, "a file outside", read(t, private, "outside/a"), "beside")
	equal(t, ".env", read(t, private, ".env"), "DB_DATABASE="+private+"/db.sqlite")
	left, _ := filepath.Glob(filepath.Join(private, "*probe*"))
	equal(t, "Probe's files", len(left), 0)
}

func TestFindSources(t *testing.T) {
	got, err := findSources(os.DirFS(writeApp(t, map[string]string{
		"readme.md":                            "",
		"resources/js/app.ts":                  "",
		"vendor/x/XController.php":             "class XController {}",
		"app/Controller.php":                   "class Controller {}",
		"app/BaseController.php":               "abstract class BaseController {}",
		"app/CartController.php":               "final class CartController { view('cart.show'); view('cart.show'); view('gone'); route('layout'); }",
		"routes/web.php":                       "Route::view('layout', 'about');",
		"resources/views/cart/show.blade.php":  "",
		"resources/views/about.blade.php":      "",
		"resources/views/layout.blade.php":     "",
		"node_modules/x/resources/js/index.js": "",
	})))
	check(t, err)
	equal(t, "sources", got, sources{
		readmes: []string{"readme.md"}, frontEnd: []string{"resources/js/app.ts"}, controllers: []string{"app/CartController.php"},
		pages: []string{"resources/views/about.blade.php", "resources/views/cart/show.blade.php"},
	})
}

func TestTheSeedFixesTheDraw(t *testing.T) {
	files := strings.Split("abcdefghijklmnop", "")
	equal(t, "the same seed", draw(files, 5, 1), draw(files, 5, 1))
	equal(t, "a large sample", len(draw(files, 99, 1)), len(files))
	if slices.Equal(draw(files, 5, 1), draw(files, 5, 2)) {
		t.Error("two seeds drew the same files")
	}
}

// scriptedProbe selects the tests in always, and those of each file that differs from the app's.
type scriptedProbe struct {
	root    string
	app     map[string]string
	always  []string
	selects map[string][]string
	reading []string
	skips   []string
}

func (p scriptedProbe) selected(context.Context, ...string) ([]string, error) {
	selected := slices.Clone(p.always)
	for name, tests := range p.selects {
		if text, _ := os.ReadFile(filepath.Join(p.root, name)); string(text) != p.app[name] {
			selected = append(selected, without(tests, selected)...)
		}
	}
	return selected, nil
}

func (p scriptedProbe) readers(context.Context, string) ([]string, error) { return p.reading, nil }

func (p scriptedProbe) retriedSkips(context.Context) ([]string, error) { return p.skips, nil }

func TestRetriedSkipIsCountedApart(t *testing.T) {
	probe := scriptedProbe{always: []string{"Skips"}, skips: []string{"Skips"}}
	got, err := editor{root: writeApp(t, map[string]string{"README.md": "text"}), files: 2, probe: probe}.measure(t.Context(), 1, 1)
	if want := "0 (+1 for skips)"; err != nil || got.secondCell() != want {
		t.Errorf("the second call's cell is %q (%v), want %q", got.secondCell(), err, want)
	}
}

func TestSelectionExcusesOnlyWhatIsRedOrReadsTheFile(t *testing.T) {
	app := map[string]string{
		"README.md":           "text",
		"app/AController.php": "class A {}", "app/BController.php": "class B {}", "app/CController.php": "class C {}",
		"tests/Arch.php": "arch('controllers');", "tests/Lists.php": "glob('*');", "tests/Wide.php": "",
	}
	root := writeApp(t, app)
	e := editor{root: root, red: []string{"Red"}, files: 10, probe: scriptedProbe{
		root: root, app: app, always: []string{"Red"}, reading: []string{"Docs"},
		selects: map[string][]string{
			"README.md":                          {"Docs", "tests/Wide.php"},
			"app/ProbeBenchUnusedController.php": {"tests/Wide.php"},
			"app/AController.php":                {"tests/Arch.php", "tests/Wide.php", "tests/Lists.php"},
			"app/BController.php":                {"tests/Arch.php", "tests/Wide.php"},
			"app/CController.php":                {"tests/Arch.php", "tests/Wide.php", "C1", "C2"},
		},
	}}
	got, err := e.measure(t.Context(), 9, 1)
	check(t, err)
	slices.Sort(got.controllers.shares)
	equal(t, "a second call", len(got.second.files), 0)
	equal(t, "the README", got.readme, rerun{after: "README.md", files: []string{"tests/Wide.php"}})
	equal(t, "the front end", got.frontEnd, rerun{absent: true})
	equal(t, "controllers", got.controllers, sample{edits: 3, shares: []float64{0.2, 0.3}, unreached: 1, sourceReaders: []string{"tests/Arch.php"}})
	for name, text := range app {
		equal(t, name, read(t, root, name), text)
	}
}

func TestAnEditIsPairedWithASmallFileThatItSelects(t *testing.T) {
	app := map[string]string{"app/AController.php": "class A {}", "app/BController.php": "class B {}", "tests/Arch.php": "arch('controllers');"}
	root := writeApp(t, app)
	e := editor{root: root, probe: scriptedProbe{root: root, app: app, always: []string{"Always"}, selects: map[string][]string{
		"app/AController.php": {"tests/Arch.php", "Large", "Small"}, "app/BController.php": {"Large"},
	}}}
	report := plain.Report{{File: "Always"}, {File: "tests/Arch.php"}, {File: "Small"}}
	got, err := e.findPairs(t.Context(), append(report, slices.Repeat(plain.Report{{File: "Large"}}, maxSmall+1)...), 1)
	check(t, err)
	equal(t, "pairs", got, []editPair{{"app/AController.php", "Small"}})
}

func TestEachMethodIsEditedInItsBody(t *testing.T) {
	const cart = "class Cart {\n    abstract public function rate(): int;\n    public static function total(\n        int $a = 1,\n    ): int {\n}\n}"
	app := map[string]string{"app/Cart.php": cart, "app/Unused.php": "class Unused {\n    private function a() {}\n}"}
	root := writeApp(t, app)
	found, err := findSources(os.DirFS(root))
	check(t, err)
	equal(t, "the first method", found.methods[0], method{"app/Cart.php", strings.Index(cart, "int {") + len("int {")})

	e := editor{root: root, files: 20, probe: scriptedProbe{root: root, app: app, selects: map[string][]string{"app/Cart.php": {"CartTest"}}}}
	got, err := e.sampleMethods(t.Context(), found.methods)
	check(t, err)
	equal(t, "methods", got, sample{edits: 2, shares: []float64{0.05}, unreached: 1})
}

func TestSelectingEverythingIsNotTakenForUnreached(t *testing.T) {
	root := writeApp(t, map[string]string{"app/AController.php": "class A {}"})
	got, err := editor{root: root, files: 2, probe: scriptedProbe{always: []string{"a", "b"}}}.measure(t.Context(), 1, 1)
	check(t, err)
	equal(t, "the cell", got.controllers.cell(maxShare), "100.0% (0/1 unreached)"+missed)
}

// ran is a report from words such as a=passed.
func ran(words string) plain.Report {
	var report plain.Report
	for word := range strings.FieldsSeq(words) {
		id, outcome, _ := strings.Cut(word, "=")
		report = append(report, plain.Test{ID: id, Outcome: plain.Outcome(outcome)})
	}
	return report
}

func TestVerdictsAreComparedTestForTest(t *testing.T) {
	got, err := compare(
		[]plain.Report{ran("red=red flaky=passed wrong=passed lost=passed twice=passed"), ran("red=red flaky=red wrong=passed lost=passed twice=passed")},
		[]plain.Report{ran("red=red flaky=red wrong=skipped twice=passed twice=passed")},
	)
	check(t, err)
	equal(t, "verdicts", got, verdicts{red: 1, flaky: []string{"flaky: the runner passed, red; Probe red"}, different: []string{
		"lost: the runner passed, passed; Probe absent",
		"twice: the runner passed, passed; Probe passed+passed",
		"wrong: the runner passed, passed; Probe skipped",
	}})
}

func TestARunnerThatLeftTestsOutIsNoBaseline(t *testing.T) {
	if _, err := compare([]plain.Report{ran("a=passed b=passed"), ran("a=passed")}, nil); err == nil {
		t.Error("accepted the shorter run")
	}
}

func TestSidesTakeTurnsAndMayBeRed(t *testing.T) {
	var turns string
	red := func(name string) *side {
		return &side{Runner: plain.Runner{Run: func(context.Context) (plain.Report, error) {
			turns += name
			return ran("a=red"), errors.New("exit status 1")
		}}}
	}
	check(t, interleave(t.Context(), 2, [2]*side{red("p"), red("r")}, func(string) {}))
	equal(t, "turns", turns, "prrp")
}

func TestReportFailsOnEachKindOfMiss(t *testing.T) {
	faster := func(ratio float64) row {
		times := match{runner: []time.Duration{time.Duration(ratio * 1000)}, probe: []time.Duration{1000}}
		return row{first: times, warm: times, ci: times, edit: match{runner: []time.Duration{3000}, probe: times.probe}, selection: selection{controllers: sample{edits: 1, shares: []float64{0.1}}}}
	}
	for name, spoil := range map[string]func(rows []row){
		"nothing":        nil,
		"a verdict":      func(rows []row) { rows[0].verdicts.different = []string{"a"} },
		"a rerun":        func(rows []row) { rows[0].selection.readme.files = []string{"a"} },
		"a share":        func(rows []row) { rows[0].selection.pages = sample{edits: 1, shares: []float64{0.11}} },
		"a method":       func(rows []row) { rows[0].selection.methods = sample{edits: 1, shares: []float64{0.06}} },
		"none reached":   func(rows []row) { rows[0].selection.pages = sample{edits: 1, unreached: 1} },
		"the CI jobs":    func(rows []row) { rows[1].ci = faster(1.29).ci },
		"one slow app":   func(rows []row) { rows[0] = faster(0.99) },
		"the median app": func(rows []row) { rows[1] = faster(1.59) },
		"first calls":    func(rows []row) { rows[0].first, rows[1].first = faster(0.9).first, faster(0.9).first },
		"edits":          func(rows []row) { rows[0].edit, rows[1].edit = faster(2.9).first, faster(2.9).first },
	} {
		rows, want := []row{faster(1), faster(1.6), faster(3)}, error(nil)
		if spoil != nil {
			spoil(rows)
			want = harness.ErrMissed
		}
		var out strings.Builder
		if err := report(&out, options{}, rows); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v\n%s", name, err, want, out.String())
		}
	}
}

func TestANewCheckoutMustBothReuseAndBeSooner(t *testing.T) {
	calls := func(reused float64, sooner time.Duration) firstCalls {
		return firstCalls{match: match{runner: []time.Duration{sooner}, probe: []time.Duration{1}}, reused: reused}
	}
	for name, test := range map[string]struct {
		row  checkoutRow
		want error
	}{
		"both":            {checkoutRow{worktree: calls(0.95, 10), clone: calls(1, 11)}, nil},
		"a slow worktree": {checkoutRow{worktree: calls(1, 9), clone: calls(1, 11)}, harness.ErrMissed},
		"a clone's share": {checkoutRow{worktree: calls(1, 10), clone: calls(0.94, 11)}, harness.ErrMissed},
	} {
		if err := reportCheckouts(io.Discard, []checkoutRow{test.row}); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
