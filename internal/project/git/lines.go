package git

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"probe/internal/base/environ"
)

var hunk = regexp.MustCompile(`(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@`)

// Lines is runs of lines, each its first and its last.
type Lines [][2]int

// Touch reports whether any line from first to last is among them.
func (l Lines) Touch(first, last int) bool {
	return slices.ContainsFunc(l, func(run [2]int) bool { return first <= run[1] && last >= run[0] })
}

// Base is the merge base of HEAD and a ref.
type Base struct {
	git    git
	commit string
}

// BaseOf fails as Since does.
func BaseOf(ctx context.Context, root, ref string, env environ.Env) (Base, error) {
	g := gitIn(ctx, root, env)
	commit, err := g.mergeBase(ref)
	return Base{g, commit}, err
}

// Lines gives the lines that are now new or edited in each of the files that Since lists and wanted accepts.
// A file that git knows to be renamed is compared with its former self.
func (b Base) Lines(wanted func(file string) bool) (map[string]Lines, error) {
	g, base := b.git, b.commit
	changed, untracked, err := g.differing(base)
	if err != nil {
		return nil, err
	}
	former, err := g.formerNames(base)
	if err != nil {
		return nil, err
	}
	lines := map[string]Lines{}
	for _, file := range slices.DeleteFunc(changed, func(file string) bool { return !wanted(file) }) {
		diff, err := g.run("diff", "--unified=0", "--inter-hunk-context=0", "--no-color", "--no-ext-diff", "--no-textconv", "--text", "--find-renames",
			base, "--", ":(literal)"+file, ":(literal)"+cmp.Or(former[file], file))
		if err != nil {
			return nil, Unanswerable("git diff failed (" + err.Error() + ")")
		}
		for _, match := range hunk.FindAllStringSubmatch(diff, -1) {
			first, _ := strconv.Atoi(match[1])
			if count, err := strconv.Atoi(match[2]); err != nil || count > 0 {
				lines[file] = append(lines[file], [2]int{first, first + max(count, 1) - 1})
			}
		}
	}
	for _, file := range untracked {
		if wanted(file) {
			lines[file] = Lines{{1, math.MaxInt}}
		}
	}
	return lines, nil
}

// formerNames has the name in base of each renamed file.
func (g git) formerNames(base string) (map[string]string, error) {
	listed, err := g.run("diff", "--name-status", "--find-renames", "--diff-filter=R", "--no-ext-diff", "--relative", "-z", base, "--")
	if err != nil {
		return nil, Unanswerable("git diff failed (" + err.Error() + ")")
	}
	former := map[string]string{}
	for fields := strings.Split(listed, "\x00"); len(fields) >= 3; fields = fields[3:] {
		former[fields[2]] = fields[1]
	}
	return former, nil
}
