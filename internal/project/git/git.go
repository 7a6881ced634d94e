package git

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os/exec"
	"strings"

	"probe/internal/base/environ"
)

type git struct {
	ctx          context.Context
	binary, root string
	env          environ.Env
}

// gitIn takes no lock that would get in the way of the user's own git, and lets no variable widen a diff.
func gitIn(ctx context.Context, root string, env environ.Env) git {
	return git{ctx: ctx, root: root, env: env.With("GIT_OPTIONAL_LOCKS=0", "GIT_DIFF_OPTS="), binary: env.LookPath("git", root)}
}

func (g git) run(args ...string) (string, error) { return g.feed(nil, args...) }

// feed runs git on that input. An error is the first line of git's complaint, if it made one.
func (g git) feed(input io.Reader, args ...string) (string, error) {
	cmd := exec.CommandContext(g.ctx, g.binary, args...)
	cmd.Dir, cmd.Env, cmd.Stdin = g.root, g.env, input
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if reason, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n"); err != nil && reason != "" {
		err = errors.New(reason)
	}
	return string(out), err
}

func (g git) ignoresProject() bool {
	_, err := g.run("check-ignore", "--quiet", "composer.json")
	return err == nil
}

// names splits what git prints under -z.
func names(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
}
