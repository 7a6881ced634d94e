package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"probe/internal/testkit/stacks"
)

// copyProject copies a real project without the state of earlier runs, and gives it a vendor folder.
func copyProject(t *testing.T, source, vendor string) *project {
	t.Helper()
	p := emptyProject(t, defaultStack(t).aboutPHP(), "project")
	entries, err := os.ReadDir(source)
	must(t, err)
	for _, entry := range entries {
		if !slices.Contains([]string{".git", ".probe", "node_modules", "vendor"}, entry.Name()) {
			must(t, copyTree(filepath.Join(source, entry.Name()), p.path(entry.Name())))
		}
	}
	p.borrowVendor(vendor)
	return p
}

func newShop(t *testing.T) *project {
	t.Helper()
	p := copyProject(t, filepath.Join("..", "examples", "shop"), defaultStack(t).vendors["laravel"])
	// The manifests name the packages of whichever vendor folder the example was last run with.
	manifests, _ := filepath.Glob(p.path("bootstrap/cache/*.php"))
	for _, manifest := range manifests {
		must(t, os.Remove(manifest))
	}
	p.composer("dump-autoload", "--no-scripts")
	p.write(".env", p.read(".env.example"))
	p.tool(p.stack.php, "artisan", "key:generate")
	return p
}

func TestShop(t *testing.T) {
	t.Parallel()
	p := newShop(t)
	oracle := p.plain()
	if oracle.status != "passed" {
		t.Fatalf("the shop is red without Probe\n%s", oracle)
	}
	r := p.agree(oracle, "--all")
	r.want("value.ran", ">", "249")
	r.want("value.files", ">", "39")
	r.wantAbsent("value.notice")
}

func TestThirdPartySuites(t *testing.T) {
	t.Parallel()
	manifests, _ := filepath.Glob(filepath.Join(stacks.Cache(t), "suites", "*", "composer.json"))
	if len(manifests) < 2 {
		t.Fatalf("want two suites, found %v; run `make setup`", manifests)
	}
	for _, manifest := range manifests {
		suite := filepath.Dir(manifest)
		t.Run(filepath.Base(suite), func(t *testing.T) {
			t.Parallel()
			p := copyProject(t, suite, filepath.Join(suite, "vendor"))
			p.agree(p.plain(), "--all").want("value.ran", ">", "100")
		})
	}
}
