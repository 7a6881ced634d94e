package transfer

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"probe/internal/base/fault"
	"probe/internal/project"
)

func TestProjectsWithLaravelsNameAreToldApart(t *testing.T) {
	t.Parallel()
	repository := func(message, packages string) project.Project {
		p := project.Project{Root: t.TempDir()}
		if err := os.WriteFile(p.Path("composer.json"), []byte(packages), 0o600); err != nil {
			t.Fatal(err)
		}
		cmd := exec.CommandContext(t.Context(), "sh", "-c", "git init && git -c user.name=a -c user.email=a@example.test commit --allow-empty -m "+message)
		cmd.Dir = p.Root
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return p
	}
	shop, blog, copied := repository("shop", "1"), repository("blog", "2"), repository("copied", "1")
	areForeign := func(a, b project.Project, name string) bool {
		return OriginOf(t.Context(), a, name).IsForeign(OriginOf(t.Context(), b, name))
	}
	if !areForeign(shop, blog, "laravel/laravel") || !areForeign(shop, blog, "") {
		t.Error("two projects were taken for one")
	}
	if areForeign(shop, blog, "acme/shop") || areForeign(shop, copied, "") || areForeign(shop, project.Project{Root: t.TempDir()}, "") {
		t.Error("one project was taken for two")
	}
}

func TestWhatGitIgnoresStaysBeforeTheFirstCommit(t *testing.T) {
	t.Parallel()
	for excluded, travels := range map[string]bool{"*.key": false, "*": true} {
		p := project.Project{Root: t.TempDir(), Home: t.TempDir()}
		cmd := exec.CommandContext(t.Context(), "sh", "-c", `git init && mkdir -p .git/info && echo "$0" >.git/info/exclude && touch composer.json my.key`, excluded)
		cmd.Dir = p.Root
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		toolchain := project.Toolchain{Packages: project.Packages{Vendor: "vendor"}, Framework: "vendor/bin/phpunit"}
		files, err := NewSender(p).Snapshot(t.Context(), Choice{Toolchain: toolchain})
		if err != nil {
			t.Fatal(err)
		}
		_, hasKey := files.root.Find("my.key")
		if _, hasProject := files.root.Find("composer.json"); !hasProject || hasKey != travels {
			t.Errorf("with %s excluded, composer.json travels: %v, and the key: %v", excluded, hasProject, hasKey)
		}
	}
}

func TestWhatCannotBeSentIsAnError(t *testing.T) {
	t.Parallel()
	p := project.Project{Root: t.TempDir(), Home: t.TempDir()}
	huge, err := os.Create(p.Path("dump.sql"))
	if err != nil || huge.Truncate(2<<30) != nil || huge.Close() != nil {
		t.Fatalf("cannot make a sparse file: %v", err)
	}
	in := func(vendor string) project.Toolchain {
		return project.Toolchain{Packages: project.Packages{Vendor: vendor}, Framework: vendor + "/bin/phpunit"}
	}
	for want, choice := range map[string]Choice{
		"transfer: The project cannot be sent to remote runners: dump.sql has 2048 MiB": {Toolchain: in("vendor")},
		"transfer: /opt/vendor is outside the project":                                  {Toolchain: in("/opt/vendor")},
		`config: fleet.send has "../keys"`:                                              {Toolchain: in("vendor"), Send: []string{"../keys"}},
	} {
		_, err := NewSender(p).Snapshot(t.Context(), choice)
		if err == nil || !strings.HasPrefix(string(fault.From(err).ID)+": "+err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
