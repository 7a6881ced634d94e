package transfer

import (
	"context"
	"os"
	"strings"

	"probe/internal/project"
	"probe/internal/project/git"
	"probe/internal/project/tree"
	"probe/internal/record/input"
)

// Origin tells apart projects that have kept their template's name, so that one does not run with the other's .env.
// The zero value may be any project's.
type Origin struct {
	// Commit is the repository's first, and Packages identifies composer.json and composer.lock.
	Commit   string `json:"commit"`
	Packages string `json:"packages"`
}

// OriginOf is the zero value for a project with a name of its own, or whose history is not known.
func OriginOf(ctx context.Context, p project.Project, name string) Origin {
	if name != "" && !strings.HasPrefix(name, "laravel/") {
		return Origin{}
	}
	commit := git.FirstCommit(ctx, p.Root, os.Environ())
	if commit == "" || !IsCheckout(p) {
		return Origin{}
	}
	packages := tree.Sum(string(tree.HashFile(p.Path("composer.json"))), string(tree.HashFile(p.Path("composer.lock"))))
	return Origin{Commit: input.Short(commit), Packages: input.Short(packages)}
}

// IsForeign reports whether the two are known to be different projects.
func (o Origin) IsForeign(other Origin) bool {
	return o.Commit != "" && other.Commit != "" && o.Commit != other.Commit && o.Packages != other.Packages
}
