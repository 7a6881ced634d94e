package project

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"probe/internal/base/charset"
	"probe/internal/base/environ"
	"probe/internal/base/fault"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newProject makes a project named app, alone in a folder, with empty files.
func newProject(t *testing.T, files ...string) Project {
	t.Helper()
	root := t.TempDir() + "/app"
	for _, file := range append(files, "composer.json") {
		check(t, os.MkdirAll(filepath.Dir(root+"/"+file), 0o755))
		check(t, os.WriteFile(root+"/"+file, nil, 0o644))
	}
	p, err := Find(root, "/", nil)
	check(t, err)
	return p
}

func TestFind(t *testing.T) {
	p := newProject(t, "tests/a.php")
	check(t, os.Symlink(p.Root, p.Root+"-link"))
	if got, err := Find("", p.Root+"-link/tests", nil); err != nil || got != p {
		t.Errorf("from a linked subfolder: %+v, %v", got, err)
	}
	if _, err := Find("tests", p.Root, nil); err == nil || fault.From(err).ID != fault.NoProject {
		t.Errorf("a given folder without composer.json: %v", err)
	}
	for _, home := range []string{".", "..", "tests"} {
		if _, err := Find("", p.Root, environ.Env{"PROBE_HOME=" + home}); err == nil {
			t.Errorf("PROBE_HOME=%s holds the project's files and was accepted", home)
		}
	}
}

func TestHomeHoldsNobodyElsesFiles(t *testing.T) {
	p := newProject(t, "docs/guide.md", "var/cache/app.bin", "../notes/todo.txt", "restored/cache/records.json", ".probe/bin/probe-coord")
	for home, allowed := range map[string]bool{"docs": false, "var": false, "../notes": false, "restored": true, "new": true, ".probe": true} {
		if _, err := Find("", p.Root, environ.Env{"PROBE_HOME=" + home}); (err == nil) != allowed {
			t.Errorf("PROBE_HOME=%s: %v", home, err)
		}
	}
}

func TestRelative(t *testing.T) {
	p := newProject(t, "a.php", "b.php", "tests/a.php", "../app2/c.php")
	check(t, os.Symlink(p.Root, p.Root+"-link"))
	check(t, os.Symlink("../app2", p.Root+"/package"))
	for path, want := range map[string]string{
		"a.php":                   "tests/a.php",
		"b.php":                   "b.php",
		"../a.php":                "a.php",
		"..":                      ".",
		"new.php":                 "tests/new.php",
		"package/c.php":           "package/c.php",
		p.Root + "/tests/":        "tests",
		p.Root + "-link/a.php":    "a.php",
		p.Root + "-link/gone/x.y": "gone/x.y",
	} {
		if got, err := p.Relative(path, p.Root+"/tests"); err != nil || got != want {
			t.Errorf("Relative(%q) = %q, %v, want %q", path, got, err, want)
		}
	}
	for _, path := range []string{"../../app2/c.php", p.Root + "2/c.php", "/"} {
		if got, err := p.Relative(path, p.Root+"/tests"); err == nil || fault.From(err).ID != fault.Usage {
			t.Errorf("Relative(%q) = %q, %v, want a usage error", path, got, err)
		}
	}
}

func TestTokensAreStableDistinctNumbers(t *testing.T) {
	seen := map[string]bool{}
	for _, p := range []Project{{"/a", "/a/.probe"}, {"/b", "/b/.probe"}, {"/a", "/state"}} {
		for slot := range 257 {
			token := p.Token(slot)
			if n, err := strconv.ParseInt(token, 10, 64); err != nil || strconv.FormatInt(n, 10) != token || seen[token] || token != p.Token(slot) {
				t.Fatalf("%v, slot %d: %q is not a number, is taken or changes", p, slot, token)
			}
			seen[token] = true
		}
	}
}

func utf16(ascii string) string { return strings.Join(strings.Split(ascii, ""), "\x00") + "\x00" }

func TestIncludesAreSeenInAnyEncoding(t *testing.T) {
	const including = `<phpunit xmlns:xi="http://www.w3.org/2001/XInclude"/>`
	p := newProject(t)
	for text, want := range map[string]bool{including: true, "\xff\xfe" + utf16(including): true, utf16(including): true, "<phpunit/>": false} {
		check(t, os.WriteFile(p.Path("phpunit.xml"), []byte(text), 0o644))
		if got, err := p.FrameworkConfig(""); err != nil || got.Includes != want {
			t.Errorf("%q: %v, %v", text, got.Includes, err)
		}
	}
}

// What is refused, PHPUnit's own parser refuses too. What is not UTF-8 is left to it.
func TestWellFormed(t *testing.T) {
	wide := utf16(`<?xml version="1.0" encoding="UTF-16"?><phpunit/>`)
	for text, want := range map[string]bool{
		wide:                              true,
		`<?xml version="1.1"?><phpunit/>`: true,
		`<?xml version="1.1"?><phpunit>`:  false,
		"<?xml version='1.0' encoding='cp1252'?><phpunit a='\xe9'/>": true,
		"<phpunit a='\xe9'/>":           true,
		"\xff\xfe" + utf16("<phpunit>"): false,
		"<phpunit/>":                    true,
		"\uFEFF<phpunit/>\r\n":          true,
		"\xff\xfe" + wide:               true,
		"<?xml version='1.0' encoding='ISO-8859-1'?><phpunit a='\xe9'/>": true,
		`<!DOCTYPE phpunit [<!ENTITY e "x">]><phpunit>&e;</phpunit>`:     true,
		"":                       false,
		"<!-- only -->":          false,
		"<phpunit>":              false,
		"<phpunit><a></phpunit>": false,
		"<phpunit a=b/>":         false,
	} {
		if err := wellFormed(charset.ToUTF8([]byte(text))); (err == nil) != want {
			t.Errorf("%q: %v", text, err)
		}
	}
}
