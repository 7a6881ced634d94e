package main

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"probe/bench/internal/harness"
	"probe/bench/internal/plain"
)

// findApp returns the real path of an installed app.
func findApp(folder string) (string, error) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	root, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return "", err
	}
	return root, plain.Project{Root: root}.CheckInstalled()
}

// commitOf is the app's own commit, or a dash if its folder is not the root of a repository.
func commitOf(ctx context.Context, root string) string {
	commit, err := harness.Git(ctx, root, "--git-dir=.git", "rev-parse", "--short=8", "HEAD")
	if err != nil {
		return "-"
	}
	return strings.TrimSpace(string(commit))
}

// copyApp makes a copy that has no settings or state of Probe's, and through which a test does not
// reach the original. It keeps the times, as opcache skips new files.
func copyApp(ctx context.Context, original, private string) error {
	if _, err := harness.Run(ctx, original, harness.Environ(), "cp", "-RPp", ".", private); err != nil {
		return err
	}
	if err := retargetLinks(original, private); err != nil {
		return err
	}
	for _, name := range []string{"probe.yaml", ".probe"} {
		if err := os.RemoveAll(filepath.Join(private, name)); err != nil {
			return err
		}
	}
	return retargetSettings(original, private)
}

// retargetLinks makes a link into the app, such as public/storage, lead into the copy. Any other leads where it did.
func retargetLinks(original, private string) error {
	return fs.WalkDir(os.DirFS(private), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != fs.ModeSymlink {
			return err
		}
		link := filepath.Join(private, name)
		target, err := os.Readlink(link)
		if err != nil || !filepath.IsAbs(target) && filepath.IsLocal(filepath.Join(filepath.Dir(name), target)) {
			return err
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(original, filepath.Dir(name), target)
		}
		if resolved, err := filepath.EvalSymlinks(target); err == nil {
			target = resolved
		}
		if inside, err := filepath.Rel(original, target); err == nil && filepath.IsLocal(inside) {
			target = filepath.Join(private, inside)
		}
		if err := os.Remove(link); err != nil {
			return err
		}
		return os.Symlink(target, link)
	})
}

// retargetSettings rewrites the original's path where an app spells it out, as for a SQLite file or in cached config.
func retargetSettings(original, private string) error {
	for _, pattern := range []string{".env*", "phpunit*.xml*", "bootstrap/cache/*.php"} {
		names, _ := fs.Glob(os.DirFS(private), pattern)
		for _, name := range names {
			path := filepath.Join(private, name)
			text, err := os.ReadFile(path)
			if err != nil || !bytes.Contains(text, []byte(original+"/")) {
				continue
			}
			// The file may be a link to one outside the copy, which must stay as it is.
			if err := os.Remove(path); err != nil {
				return err
			}
			if err := os.WriteFile(path, bytes.ReplaceAll(text, []byte(original+"/"), []byte(private+"/")), 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}
