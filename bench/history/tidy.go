package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"probe/bench/internal/harness"
)

// dropLaravelCaches removes what a test that runs `artisan optimize` leaves behind. Laravel would go on using that,
// so a later plain run would not test the commit's own config, routes and listeners.
func dropLaravelCaches(root string) (err error) {
	for _, name := range []string{"config.php", "events.php", "routes-v7.php"} {
		err = errors.Join(err, os.RemoveAll(filepath.Join(root, "bootstrap", "cache", name)))
	}
	return err
}

// restoreIgnored puts back the original's ignored files that have gone, such as built assets that a test has deleted.
// Without them, every later commit would be red.
func (c clone) restoreIgnored(ctx context.Context) error {
	listed, err := git(ctx, c.original, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return err
	}
	for name := range strings.SplitSeq(listed, "\x00") {
		own := filepath.Join(c.root, name)
		if _, err := os.Lstat(own); !errors.Is(err, fs.ErrNotExist) || filepath.Base(name) == ".probe" {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(own), 0o755); err != nil {
			return err
		}
		if _, err := harness.Run(ctx, c.root, harness.Environ(), "cp", "-RPp", filepath.Join(c.original, name), own); err != nil {
			return err
		}
	}
	return nil
}
