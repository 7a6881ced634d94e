package main

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func shopSources(t *testing.T) files {
	t.Helper()
	sources, err := readShop(shop)
	if err != nil {
		t.Fatal(err)
	}
	return sources
}

func TestTheSeedAloneOrdersTheFaults(t *testing.T) {
	app := shopSources(t)
	for _, k := range kinds() {
		ids := func(seed uint64) (ids []string) {
			for _, f := range k.deal(app, seed) {
				ids = append(ids, f.id())
			}
			return ids
		}
		first, other := ids(1), ids(2)
		if !slices.Equal(first, ids(1)) || slices.Equal(first, other) {
			t.Errorf("%s: the order does not follow the seed", k.name)
		}
		if !slices.Equal(slices.Sorted(slices.Values(first)), slices.Sorted(slices.Values(other))) {
			t.Errorf("%s: two seeds have different faults, so -only could not find them all", k.name)
		}
	}
}

func TestEachOperatorChangesTheAppAndIsUndone(t *testing.T) {
	sources := shopSources(t)
	c := workCopy{&app{root: "/shop", sources: sources}, t.TempDir()}
	if err := c.restore(); err != nil {
		t.Fatal(err)
	}
	change := func(f fault) (clean bool) {
		if err := c.apply(f); err != nil {
			t.Fatal(err)
		}
		return maps.Equal(contentOf(t, c.root), sources)
	}
	tried := map[string]bool{}
	for _, k := range kinds() {
		for _, op := range k.operators {
			faults := k.faults(op, sources)
			tried[op.name] = tried[op.name] || len(faults) > 0
			if len(faults) > 0 && (change(faults[0]) || !change(faults[0].inverse(sources))) {
				t.Fatalf("%s changed nothing, or was not undone", faults[0])
			}
		}
	}
	for name, applies := range tried {
		if !applies {
			t.Errorf("%q applies nowhere in the shop", name)
		}
	}
	if _, err := os.Stat(filepath.Join(c.root, "app/Models/Policies")); err == nil {
		t.Error("the folder of an added file is still there")
	}
}

func contentOf(t *testing.T, root string) files {
	t.Helper()
	content, err := readFiles(root, func(string) bool { return false })
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestACopyIsRestoredAndDoesNotLeadToTheApp(t *testing.T) {
	c := workCopy{&app{root: "/app", sources: files{".env": "DB=/app/db.sqlite", "a/edited": "1", "a/removed": "2", "a/kept": "3"}}, t.TempDir()}
	mess := fault{write: files{"a/edited": "9", "a/added": "", "cache/view": "", "vendor/package": "4"}, remove: []string{"a/removed"}}
	if err := errors.Join(c.restore(), c.apply(mess)); err != nil {
		t.Fatal(err)
	}
	if used := slices.Sorted(slices.Values(c.used())); !slices.Equal(used, []string{"a/edited", "a/removed"}) {
		t.Errorf("used %v", used)
	}
	if err := c.restore(); err != nil {
		t.Fatal(err)
	}
	want := files{".env": "DB=" + c.root + "/db.sqlite", "a/edited": "1", "a/removed": "2", "a/kept": "3", "vendor/package": "4"}
	if got := contentOf(t, c.root); !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestRulesLeaveCommentsAndStringsAlone(t *testing.T) {
	const source = "<?php\ndeclare(strict_types=1);\n// it's 2\n/* 3 */\nf('4 \\' 5', \"6\", 7);\n"
	faults := changeNumber().faults("a.php", source)
	if len(faults) != 1 || faults[0].what != `a.php:5: "7" becomes "15"` {
		t.Errorf("got %v", faults)
	}
}

func TestAShadowComesFirstAndHasAnotherURI(t *testing.T) {
	const route = "Route::view('help/faq', 'faq');"
	var got []string
	for _, f := range shadowRoute().faults("web.php", "<?php\n"+route) {
		got = append(got, f.write["web.php"])
	}
	want := []string{
		"<?php\nRoute::get('help/{shadow?}', fn () => abort(418)); " + route,
		"<?php\nRoute::get('help/{shadow}', fn () => abort(418))->where('shadow', 'faq'); " + route,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
