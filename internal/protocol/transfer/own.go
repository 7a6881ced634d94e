package transfer

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"

	"probe/internal/base/environ"
	"probe/internal/project"
	"probe/internal/protocol/filetree"
)

// OwnFiles finds the files that a runner adds to each workspace from its folder. It is safe for concurrent use.
type OwnFiles struct {
	project project.Project
	env     environ.Env
	scanner *filetree.Scanner
}

// NewOwnFiles is for a runner's checkout, or for its folder that holds no project.
func NewOwnFiles(p project.Project, env environ.Env) *OwnFiles {
	return &OwnFiles{project: p, env: env, scanner: filetree.NewScanner(p.Root)}
}

// Scan reads them as they are now.
func (o *OwnFiles) Scan(ctx context.Context) (filetree.Entry, error) {
	packages, err := o.project.Packages(o.env)
	if err != nil {
		packages = project.Packages{Vendor: "vendor", Laravel: exists(o.project.Path("bootstrap/app.php"))}
	}
	root, err := o.scanner.Scan(owning{newRules(ctx, o.project, packages, nil), IsCheckout(o.project)})
	err = cmp.Or(err, ctx.Err(), filetree.Check(root))
	if err != nil {
		return filetree.Entry{}, fmt.Errorf("its own files in %s cannot be used: %w", o.project.Root, err)
	}
	return root, nil
}

// IsCheckout reports whether a runner's folder holds a project.
func IsCheckout(p project.Project) bool { return exists(p.Path("composer.json")) }

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// owning is the filter for a runner's own files.
type owning struct {
	*rules
	isCheckout bool
}

// Takes enters each folder that may hold one.
func (o owning) Takes(name string, isFolder bool) bool {
	if isFolder {
		return !project.Under(name, o.packages.Vendor) && o.classify(name, true) != scratch
	}
	return o.isOwn(name, false)
}

// isOwn holds for what would not travel from here. It also does for untracked data, such as a key that a step of CI has made.
func (o owning) isOwn(name string, isFolder bool) bool {
	if project.Under(name, o.packages.Vendor) {
		return false
	}
	if c := o.classify(name, isFolder); c != shared {
		return c == private
	}
	tracked := o.git().tracked
	isUntracked := !o.isCheckout || (tracked != nil && !tracked[name])
	return isUntracked && path.Ext(name) != ".php"
}

// Link copies what lies outside, such as a mounted secret, so that no test writes there.
func (o owning) Link(name string) (target string, follow bool) {
	switch d := o.resolve(name); {
	case !o.isOwn(name, d.isFolder):
		return "", false
	case d.inside != "":
		return d.target, false
	default:
		return o.follow(name, d)
	}
}

func (o owning) TakesEmpty(dir string) bool { return o.isOwn(dir, true) }
func (owning) IsWorkedOn(string) bool       { return false }
func (owning) Unreadable(string)            {}
