package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"probe/bench/internal/harness"
)

const phpunitBin = "vendor/bin/phpunit"

var (
	// notSource is what installing or using the app leaves behind, and differs between checkouts.
	notSource = regexp.MustCompile(`^((vendor|node_modules|\.git|\.probe|\.phpunit\.cache)/|\.env$|database/.*\.sqlite$|(storage|bootstrap/cache)/.*[^/]$)`)
	emptyKey  = regexp.MustCompile(`(?m)^APP_KEY=$`)
)

// An app is the clean Laravel project. Only copies of it are changed or run.
type app struct {
	sources     files
	vendor, php string
}

func openApp(root, php string) (*app, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(root, phpunitBin)); err != nil {
		return nil, fmt.Errorf("run make shop: %w", err)
	}
	a := &app{vendor: filepath.Join(root, "vendor")}
	a.php, err = harness.FindProgram(php)
	if err != nil {
		return nil, fmt.Errorf("run make shop, or name PHP with -php: %w", err)
	}
	a.sources, err = readSources(root)
	return a, err
}

// readSources makes .env from .env.example and a fixed key, so that every checkout has the same faults and verdicts.
func readSources(root string) (files, error) {
	sources, err := readFiles(root, func(path string) bool { return notSource.MatchString(path) && filepath.Base(path) != ".gitignore" })
	if err != nil {
		return nil, err
	}
	key := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("k", 32)))
	sources[".env"] = emptyKey.ReplaceAllLiteralString(sources[".env.example"], "APP_KEY=base64:"+key)
	return sources, nil
}

// copyTo makes a new installed copy. It keeps vendor's times, as opcache skips new files.
func (a *app) copyTo(ctx context.Context, root string) error {
	if err := a.sources.writeTo(root); err != nil {
		return err
	}
	_, err := harness.Run(ctx, root, bareEnviron(), "cp", "-RLp", a.vendor, "vendor")
	return err
}

// fingerprint covers all that a plain verdict rests on but the fault: sources, packages and PHP.
func (a *app) fingerprint(ctx context.Context) (string, error) {
	// installed.php names the checkout's branch and commit.
	packages, err := readFiles(a.vendor, func(path string) bool { return path == "composer/installed.php" || path == ".installed" })
	if err != nil {
		return "", err
	}
	parts := []string{a.sources.digest(), packages.digest()}
	for _, flag := range []string{"--version", "--modules"} {
		output, err := harness.Run(ctx, a.vendor, bareEnviron(), a.php, flag)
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
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "XDG_RUNTIME_DIR"} {
		if value, set := os.LookupEnv(name); set {
			pairs = append(pairs, name+"="+value)
		}
	}
	return pairs
}
