// Package project finds a PHP project and what Probe needs in it, and says what is wrong when it cannot.
package project

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/project/place"
)

// Project is a project's place on this machine.
type Project struct {
	// Root is absolute and free of symbolic links.
	Root string
	// Home holds Probe's state for the project. It too is absolute and free of links.
	Home string
}

// Find returns the project in dir if that is given, and else the nearest one above cwd.
func Find(dir, cwd string, env environ.Env) (Project, error) {
	root := place.FindRoot(dir, cwd)
	switch {
	case root == "" && dir != "":
		return Project{}, fault.New(fault.NoProject, "There is no composer.json in %s. Give --project the root of a PHP project.", dir)
	case root == "":
		return Project{}, fault.New(fault.NoProject, "There is no composer.json in %s or above it. Run this inside a PHP project, or pass --project DIR.", cwd)
	}
	found, err := place.At(root, env)
	if err != nil {
		return Project{}, fmt.Errorf("resolve the project's root: %w", err)
	}
	p := Project(found)
	if err := p.checkHome(); err != nil {
		return Project{}, err
	}
	return p, nil
}

// Absolute resolves a path against a folder.
func Absolute(path, dir string) string { return place.Absolute(path, dir) }

// Path returns the place on this machine of a path that is relative to the project.
func (p Project) Path(rel string) string { return Absolute(rel, p.Root) }

// Relative turns a path that a user gave into one relative to the root. A relative path is taken
// from cwd if it exists there, and else from the root. The file need not exist.
func (p Project) Relative(path, cwd string) (string, error) {
	candidates := []string{Absolute(path, cwd), p.Path(path)}
	inside := ""
	for _, candidate := range candidates {
		rel, ok := p.within(candidate)
		if _, err := os.Lstat(candidate); ok && err == nil {
			return rel, nil
		}
		if ok && inside == "" {
			inside = rel
		}
	}
	if inside == "" {
		return "", fault.New(fault.Usage, "%s is outside the project, %s. Give a path inside it, or pass --project.", path, p.Root)
	}
	return inside, nil
}

// within also sees through links that lead to the project, such as a linked home folder.
func (p Project) within(path string) (string, bool) {
	rest := ""
	for dir := path; dir != filepath.Dir(dir); dir, rest = filepath.Dir(dir), filepath.Join(filepath.Base(dir), rest) {
		resolved, err := filepath.EvalSymlinks(dir)
		if err != nil {
			continue
		}
		if rel, err := filepath.Rel(p.Root, filepath.Join(resolved, rest)); err == nil && filepath.IsLocal(rel) {
			return filepath.ToSlash(rel), true
		}
	}
	return "", false
}

// Under reports whether path is dir or lies in it. Both are relative, and "." is the root.
func Under(path, dir string) bool {
	return dir == "." || path == dir || (strings.HasPrefix(path, dir) && path[len(dir)] == '/')
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
