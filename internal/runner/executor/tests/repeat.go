package tests

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"probe/internal/protocol/phpunitargs"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor/fork"
	"probe/results"
)

// patternClass matches the class before each name of a test's pattern. The file says that already.
var patternClass = regexp.MustCompile(`(^/|\$\|)\^[^:]*::`)

// repeater writes the command with which Probe runs one test again. It is for the project's root.
type repeater struct {
	frames fork.Frames
	setup  task.Setup
	// flags are those of the call that decide whether a test runs.
	flags []string
}

func newRepeater(launcher fork.Launcher, setup task.Setup) repeater {
	r := repeater{frames: fork.Frames{Root: launcher.Project.Root}, setup: setup}
	if !launcher.Project.IsUsualFrameworkConfig(setup.Configuration) {
		r.flags = append(r.flags, "--configuration="+setup.Configuration)
	}
	for _, group := range setup.Groups {
		r.flags = append(r.flags, "--group="+group)
	}
	return r
}

// command runs the test. In a random order it runs the whole file, since the tests before it are part of the cause.
func (r repeater) command(test results.Test) string {
	words, args := []string{"probe", test.File}, r.setup.Args
	place := test.File + ":" + strconv.Itoa(test.Line)
	switch {
	case test.Seed != nil:
		args = append(phpunitargs.Without(args, "--random-order-seed"), "--random-order-seed="+strconv.FormatInt(*test.Seed, 10))
	case test.Pattern == "":
	// A line cannot name a data set, an inherited test, or those that a test depends on.
	case !strings.Contains(test.Pattern, "$|^") && strings.Contains(r.frames.Line(place), "function "+test.Name+"("):
		words[1] = place
	default:
		words = append(words, "--filter="+patternClass.ReplaceAllString(test.Pattern, "$1::"))
		args = phpunitargs.Without(args, "--filter")
	}
	words = append(words, r.flags...)
	if len(args) > 0 {
		words = slices.Concat(words, []string{"--"}, args)
	}
	return phpunitargs.Quote(words)
}
