// Package git asks git what it keeps of a project, and what differs from a merge base. It changes nothing there.
package git

import (
	"context"
	"slices"
	"strings"

	"probe/internal/base/environ"
	"probe/internal/base/fault"
)

// Unanswerable says why git cannot tell what changed. The safe answer is then "everything".
type Unanswerable string

func (u Unanswerable) Error() string { return string(u) }

// Since lists the files under root that differ between the working tree and its merge base with
// ref, untracked ones included, relative to root. A renamed file is listed under both names.
func Since(ctx context.Context, root, ref string, env environ.Env) ([]string, error) {
	g := gitIn(ctx, root, env)
	base, err := g.mergeBase(ref)
	if err != nil {
		return nil, err
	}
	changed, untracked, err := g.differing(base)
	return slices.Compact(slices.Sorted(slices.Values(append(changed, untracked...)))), err
}

func (g git) mergeBase(ref string) (string, error) {
	if g.binary == "" {
		return "", Unanswerable("git is not on PATH")
	}
	shallow, err := g.run("rev-parse", "--is-shallow-repository")
	if err != nil {
		return "", Unanswerable("git cannot read a repository here (" + err.Error() + ")")
	}
	if g.ignoresProject() {
		return "", Unanswerable("git ignores the project's folder")
	}
	commit, err := g.run("rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil && strings.TrimSpace(shallow) == "true" {
		return "", Unanswerable("this shallow clone does not have " + ref)
	}
	if err != nil {
		return "", fault.New(fault.Git, "git does not know %s. Check the name, or fetch it first.", ref)
	}
	base, err := g.run("merge-base", strings.TrimSpace(commit), "HEAD")
	if err != nil {
		return "", Unanswerable("git finds no merge base with " + ref + ", as in a shallow clone")
	}
	return strings.TrimSpace(base), nil
}

func (g git) differing(base string) (changed, untracked []string, err error) {
	edits, err := g.run("diff", "--name-only", "--no-renames", "--no-ext-diff", "--relative", "-z", base, "--")
	if err != nil {
		return nil, nil, Unanswerable("git diff failed (" + err.Error() + ")")
	}
	others, err := g.run("ls-files", "--others", "--exclude-standard", "-z")
	if err != nil {
		return nil, nil, Unanswerable("git ls-files failed (" + err.Error() + ")")
	}
	return names(edits), names(others), nil
}
