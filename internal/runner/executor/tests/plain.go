package tests

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"probe/internal/protocol/phpunitargs"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor/fork"
)

// plainRun writes commands that do without Probe what a fork did. They are for the project's root.
type plainRun struct {
	program []string
	setup   task.Setup
	units   []task.Unit
	// major is PHPUnit's major version.
	major int
}

func newPlainRun(launcher fork.Launcher, setup task.Setup, units []task.Unit, version string) plainRun {
	p := plainRun{program: []string{setup.Framework}, setup: setup, units: units}
	major, _, _ := strings.Cut(version, ".")
	p.major, _ = strconv.Atoi(major)
	info, err := os.Stat(launcher.Project.Path(setup.Framework))
	if launcher.Caller.Env.LookPath("php", launcher.Project.Root) != launcher.Caller.PHP {
		p.program = []string{launcher.Caller.PHP, setup.Framework}
	} else if err != nil || info.Mode()&0o111 == 0 || !strings.Contains(setup.Framework, "/") {
		p.program = []string{"php", setup.Framework}
	}
	return p
}

// command runs the tests of a file that match the pattern, or without one those that the call chose.
func (p plainRun) command(file, pattern string, seed *int64) string {
	words := slices.Clone(p.program)
	if p.setup.Configuration != "phpunit.xml" {
		words = append(words, "--configuration", p.setup.Configuration)
	}
	words = append(words, p.groups("--group", p.setup.Groups)...)
	words = append(words, p.groups("--exclude-group", p.setup.ExcludeGroups)...)
	args := p.setup.Args
	if seed != nil {
		args = append(phpunitargs.Without(args, "--random-order-seed"), "--random-order-seed="+strconv.FormatInt(*seed, 10))
	}
	if pattern != "" {
		args = append(phpunitargs.Without(args, "--filter"), "--filter", pattern)
	} else if p.setup.Filter != "" {
		args = append(slices.Clone(args), "--filter="+p.setup.Filter)
	}
	return phpunitargs.Quote(slices.Concat(words, args, p.paths(file)))
}

func (p plainRun) groups(flag string, names []string) (words []string) {
	if p.major < 11 && len(names) > 0 {
		names = []string{strings.Join(names, ",")}
	}
	for _, name := range names {
		words = append(words, flag+"="+name)
	}
	return words
}

// paths has the file and those that were loaded with it. None stands for the whole suite.
func (p plainRun) paths(file string) []string {
	at := slices.IndexFunc(p.units, func(unit task.Unit) bool { return slices.Contains(unit.Paths(), file) })
	if at < 0 {
		return slices.DeleteFunc([]string{file}, func(path string) bool { return path == "" })
	}
	paths := p.units[at].Paths()
	for _, need := range p.units[at].Needs {
		switch {
		case slices.Contains(paths, need.Path):
		case p.setup.Pest:
			// A file that comes later does not change this one's random order.
			paths = append(paths, need.Path)
		default:
			// PHPUnit refuses a path without a test class, and a class may be needed as the file loads.
			return nil
		}
	}
	if len(paths) > 1 && p.major < 10 {
		return nil
	}
	return paths
}
