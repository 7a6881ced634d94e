package main

import (
	"context"
	_ "embed"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"probe/bench/internal/harness"
	"probe/bench/internal/plain"
)

var (
	// notSource is what installing or using an app leaves behind, and Probe's settings.
	notSource = regexp.MustCompile(`^((vendor|node_modules|\.git|\.probe|\.phpunit\.cache)/|(\.git|probe\.yaml|\.phpunit\.result\.cache)$|(storage/(framework|logs)|bootstrap/cache)/.*[^/]$)`)
	// notShopSource also differs between checkouts of the shop, which needs none of it.
	notShopSource = regexp.MustCompile(`^(\.env$|database/.*\.sqlite$|storage/.*[^/]$)`)
	emptyKey      = regexp.MustCompile(`(?m)^APP_KEY=$`)
)

//go:embed extras.txtar
var extras []byte

// An app is the clean Laravel project. Only copies of it are changed or run.
type app struct {
	root, php string
	sources   files
}

// openApp finds an installed project, whose files read gives.
func openApp(folder, php string, read func(root string) (files, error)) (*app, error) {
	root, err := plain.FindProject(folder)
	if err != nil {
		return nil, err
	}
	a := &app{root: root}
	a.php, err = harness.FindProgram(php)
	if err != nil {
		return nil, fmt.Errorf("run make shop, or name PHP with -php: %w", err)
	}
	a.sources, err = read(root)
	return a, err
}

// readApp takes no link, so that nothing in a copy leads back to the app.
func readApp(root string) (files, error) {
	return readFiles(root, func(path string) bool { return notSource.MatchString(path) && filepath.Base(path) != ".gitignore" })
}

// readShop makes .env from .env.example and a fixed key, so that every checkout has the same faults and verdicts.
// It adds the extras: code and tests of the sorts that the shop lacks, such as a reader of docblocks.
func readShop(root string) (files, error) {
	sources, err := readApp(root)
	if err != nil {
		return nil, err
	}
	for path := range sources {
		if notShopSource.MatchString(path) && filepath.Base(path) != ".gitignore" {
			delete(sources, path)
		}
	}
	key := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("k", 32)))
	sources[".env"] = emptyKey.ReplaceAllLiteralString(sources[".env.example"], "APP_KEY=base64:"+key)
	for _, extra := range txtar.Parse(extras).Files {
		sources[extra.Name] += string(extra.Data)
	}
	return sources, nil
}

// fingerprint covers all that a plain verdict rests on but the fault: sources, packages and PHP.
func (a *app) fingerprint(ctx context.Context) (string, error) {
	// installed.php names the checkout's branch and commit.
	packages, err := readFiles(filepath.Join(a.root, "vendor"), func(path string) bool { return path == "composer/installed.php" || path == ".installed" })
	if err != nil {
		return "", err
	}
	parts := []string{a.sources.digest(), packages.digest()}
	for _, flag := range []string{"--version", "--modules"} {
		output, err := harness.Run(ctx, a.root, bareEnviron(), a.php, flag)
		if err != nil {
			return "", err
		}
		parts = append(parts, string(output))
	}
	return digest(parts...), nil
}

// bareEnviron passes on little, since an exported variable beats both .env and phpunit.xml: it
// would hide a fault, or point the tests at a real database.
func bareEnviron(pairs ...string) []string {
	var inherited []string
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "XDG_RUNTIME_DIR"} {
		if value, set := os.LookupEnv(name); set {
			inherited = append(inherited, name+"="+value)
		}
	}
	return append(inherited, pairs...)
}
