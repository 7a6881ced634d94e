package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"probe/bench/internal/harness"
)

// cleanTime is when a copy's clean files seem to have been written and read. Any other time shows that one has been since.
const cleanTime = 1_600_000_000

// A workCopy is an installed copy of the app.
type workCopy struct {
	app  *app
	root string
}

// install makes the copy. It keeps vendor's times, as opcache skips new files.
func (c workCopy) install(ctx context.Context) error {
	if err := os.MkdirAll(c.root, 0o755); err != nil {
		return err
	}
	if err := c.restore(); err != nil {
		return err
	}
	_, err := harness.Run(ctx, c.root, bareEnviron(), "cp", "-RLp", filepath.Join(c.app.root, "vendor"), "vendor")
	return err
}

// apply makes the change. Where a file spells out the app's path, as for a SQLite file, it gets the copy's.
func (c workCopy) apply(f fault) error {
	moved := files{}
	for name, content := range f.write {
		moved[name] = strings.ReplaceAll(content, c.app.root+"/", c.root+"/")
	}
	return errors.Join(removeFiles(c.root, f.remove), moved.writeTo(c.root))
}

// restore makes all but vendor the clean app again, so that no compiled view or other cache outlives the fault that it was made for.
func (c workCopy) restore() error {
	folders, intact := map[string]bool{".": true}, map[string]use{}
	for name := range c.app.sources {
		for folder := path.Dir(name); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	err := fs.WalkDir(os.DirFS(c.root), ".", func(name string, entry fs.DirEntry, err error) error {
		_, isSource := c.app.sources[name]
		switch {
		case err != nil || entry.IsDir() && folders[name]:
			return err
		case name == "vendor":
			return fs.SkipDir
		case isSource && entry.Type().IsRegular():
			if since := c.useOf(name); !since.written {
				intact[name] = since
				return nil
			}
		}
		if err := os.RemoveAll(filepath.Join(c.root, name)); err != nil || !entry.IsDir() {
			return err
		}
		return fs.SkipDir
	})
	if err != nil {
		return err
	}
	for name, content := range c.app.sources {
		since, isIntact := intact[name]
		if !isIntact {
			err = errors.Join(err, c.apply(fault{write: files{name: content}}))
		}
		if !isIntact || since.read {
			err = errors.Join(err, os.Chtimes(filepath.Join(c.root, name), time.Unix(cleanTime, 0), time.Unix(cleanTime, 0)))
		}
	}
	return err
}

// A use is what has been done to a file since the copy was restored.
type use struct{ read, written bool }

func (c workCopy) useOf(name string) use {
	var stat unix.Stat_t
	if unix.Lstat(filepath.Join(c.root, name), &stat) != nil {
		return use{written: true}
	}
	return use{read: stat.Atim.Sec != cleanTime, written: stat.Mtim.Sec != cleanTime}
}

// used lists the app's files that any process has read or written since the copy was restored. The kernel's
// access times tell that, so it owes nothing to Probe's recorder. Reading an empty file may leave no trace.
func (c workCopy) used() (names []string) {
	for name, content := range c.app.sources {
		if content == "" || c.useOf(name) != (use{}) {
			names = append(names, name)
		}
	}
	return names
}
