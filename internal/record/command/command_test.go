package command

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"probe/internal/base/environ"
)

func TestReadsOnly(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"git describe --tags --abbrev=0 2>/dev/null", `exec 'git' 'rev-parse' '--short' 'HEAD'`, `git log --pretty="%h" -n1 HEAD | head -c 7`,
		"which ffmpeg", "command -v node >/dev/null 2>&1 && echo yes", "/usr/bin/uname -a", "git -C /srv/app tag --points-at HEAD", "hostname", "cd /srv && git describe",
	} {
		if !Parse(text).ReadsOnly() {
			t.Errorf("%s is not taken as read-only", text)
		}
	}
	for _, text := range []string{
		"", "'", "rm -rf x", "git commit", "git tag v1", "git log --output=x", "git log --out=x", "git rev-list --stdin", "git -c core.pager=x log", "git describe > version",
		"git describe; touch x", "git describe | tee x", "which $(touch x)", "which `touch x`", "which $A", "which *", "A=1 which a", "./git describe", "bin/which a",
		"grep a", "uname < x", "uname &", "(uname)", "hostname other", "command touch x", "git describe\ntouch x", "git symbolic-ref HEAD refs/heads/x", "exec",
	} {
		if Parse(text).ReadsOnly() {
			t.Errorf("%q is taken as read-only", text)
		}
	}
}

func TestChangesNothing(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]bool{
		"git describe": true, "cat VERSION | head -1": true, "node -v": true, "exec 'composer' '--version'": true, "date +%s": true,
		"": false, "cat a > b": false, "cat $(rm a)": false, "./deploy --version": false, "make -v all": false, "rm -v": false, "date -s now": false, "ls; rm a": false,
	} {
		if got := Parse(text).ChangesNothing(); got != want {
			t.Errorf("%q gives %t", text, got)
		}
	}
}

func TestOutputRunsNothingElse(t *testing.T) {
	t.Parallel()
	dir, env := t.TempDir(), environ.Env(os.Environ())
	if got := Parse("touch made").Output(t.Context(), dir, env); got != "" {
		t.Errorf("got %q", got)
	}
	if _, err := os.Stat(filepath.Join(dir, "made")); err == nil {
		t.Error("it ran a command that writes")
	}
	one, again, two := Parse("echo 1").Output(t.Context(), dir, env), Parse("echo  1").Output(t.Context(), dir, env), Parse("echo 2").Output(t.Context(), dir, env)
	if one == "" || one != again || one == two {
		t.Errorf("got %q, %q and %q", one, again, two)
	}
}

func TestAccountBy(t *testing.T) {
	t.Parallel()
	entries := []string{"pdftotext", "node", "node scripts/chart.js", "git describe"}
	for text, want := range map[string]Account{
		"/usr/bin/pdftotext $FILE - > /tmp/a":   {Entries: []string{"pdftotext"}},
		"node scripts/chart.js a | head -1":     {Entries: []string{"node scripts/chart.js"}},
		"node other.js && pdftotext a":          {Entries: []string{"node", "pdftotext"}},
		"cd web && git describe && pdftotext a": {Entries: []string{"pdftotext"}, Questions: []string{"'cd' 'web' && 'git' 'describe'"}},
		"pdftotext a | sed -f rules":            {Unknown: "sed"},
		"exec '/opt/bin/ffmpeg' '-i' a":         {Unknown: "ffmpeg"},
		"cd web && git status":                  {Unknown: "git status"},
		"$EDITOR a":                             {Unknown: "a shell command"},
		"pdftotext $(cat list)":                 {Unknown: "a shell command"},
		"pdftotext - < a.pdf":                   {Unknown: "a shell command"},
	} {
		if got := Parse(text).AccountBy(entries); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %+v, want %+v", text, got, want)
		}
	}
}
