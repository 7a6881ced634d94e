package harness

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
)

// NewScratch makes a temporary folder. It resolves links, as PHPUnit does in the paths that it reports.
func NewScratch(prefix string) (string, error) {
	dir, err := os.MkdirTemp("", prefix)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// CopyApp makes a copy that has no settings or state of Probe's, and through which a test does not
// reach the original. It keeps the times, as opcache skips new files.
func CopyApp(ctx context.Context, original, private string) error {
	if _, err := Run(ctx, original, Environ(), "cp", "-RPp", ".", private); err != nil {
		return err
	}
	// A repository's folder has what its worktrees share. In a linked worktree .git is a file, and this does nothing.
	_ = os.RemoveAll(filepath.Join(private, ".git", "probe"))
	return Detach(original, private)
}

// Detach is the part of CopyApp that a checkout in the copy can undo.
func Detach(original, private string) error {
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
