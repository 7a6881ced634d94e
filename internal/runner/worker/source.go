package worker

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"probe/internal/project/tree"
)

//go:embed php
var source embed.FS

// SourceHash identifies the PHP side.
func SourceHash() tree.Hash {
	digest := tree.NewDigest()
	// Embedded files can always be read.
	_ = fs.WalkDir(source, "php", func(name string, _ fs.DirEntry, _ error) error {
		content, _ := source.ReadFile(name)
		digest.Add(name, string(content))
		return nil
	})
	return digest.Sum()
}

// sourceDir is where unpack puts the PHP side. It ends with a slash.
func sourceDir(dir string) string { return filepath.Join(dir, "php") + "/" }

// unpack writes the PHP side under dir and returns its entry script. The files are dated back,
// because the worker does not cache a script that was only just written.
func unpack(dir string) (string, error) {
	if err := os.MkdirAll(filepath.Join(dir, "hooks"), 0o700); err != nil {
		return "", err
	}
	past := time.Now().Add(-time.Minute)
	err := fs.WalkDir(source, "php", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		path := filepath.Join(dir, name)
		if entry.IsDir() {
			return os.MkdirAll(path, 0o700)
		}
		content, err := source.ReadFile(name)
		if err != nil {
			return err
		}
		if info, err := os.Stat(path); err == nil && info.Size() == int64(len(content)) {
			return nil
		}
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return err
		}
		return os.Chtimes(path, past, past)
	})
	return sourceDir(dir) + "main.php", err
}
