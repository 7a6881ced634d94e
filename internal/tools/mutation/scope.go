package mutation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"probe/internal/base/fault"
	"probe/internal/project/git"
	"probe/internal/project/tree"
	"probe/internal/tool"
	"probe/internal/tools/mutation/mutant"
)

// scope is what a survey is to mutate.
type scope struct {
	paths []string
	// base is nil for whole files.
	base *git.Base
}

func (in SurveyInput) scope(ctx context.Context, call *tool.Call) (s scope, err error) {
	s.paths, err = in.paths(call)
	if err != nil || (len(s.paths) > 0 && in.Base == "") {
		return s, err
	}
	if len(s.paths) == 0 {
		s.paths = []string{"."}
	}
	base, err := git.BaseOf(ctx, call.Project.Root, cmp.Or(in.Base, "HEAD"), call.Env)
	s.base = &base
	return s, gitFault(err)
}

// lines has those that differ from the base now. It is nil for whole files.
func (s scope) lines() (map[string]git.Lines, error) {
	if s.base == nil {
		return nil, nil
	}
	lines, err := s.base.Lines(func(file string) bool { return strings.HasSuffix(file, ".php") })
	return lines, gitFault(err)
}

func gitFault(err error) error {
	if unanswerable := git.Unanswerable(""); errors.As(err, &unanswerable) {
		return fault.New(fault.Git, "survey cannot tell what changed, because %s. Fetch the history, or name the files in --paths.", unanswerable)
	}
	return err
}

// targets leaves out what mutate.exclude names, unless that is just what was asked for.
func (s scope) targets(c *campaign) ([]*target, error) {
	lines, err := s.lines()
	if err != nil {
		return nil, err
	}
	isExcluded := func(path string) bool {
		return slices.ContainsFunc(c.call.Config.Mutate.Exclude, func(pattern string) bool {
			return doublestar.MatchUnvalidated(strings.Trim(strings.TrimPrefix(pattern, "./"), "/")+"{,/**}", path)
		})
	}
	named := map[string]bool{}
	for _, path := range s.paths {
		if info, err := os.Stat(c.call.Project.Path(path)); err == nil && !info.IsDir() {
			named[path] = true
			continue
		}
		sources := slices.DeleteFunc(c.suite.sourcesUnder(path), func(file string) bool { return isExcluded(file) && !isExcluded(path) })
		if len(sources) == 0 && lines == nil {
			return nil, fault.New(fault.Usage, "%s holds no PHP source file. Name a folder that does.", path)
		}
		for _, file := range sources {
			if !named[file] {
				named[file] = false
			}
		}
	}
	var targets []*target
	for _, path := range slices.Sorted(maps.Keys(named)) {
		if lines != nil && lines[path] == nil {
			continue
		}
		if err := maxFileSize.Check(tree.Stat(c.call.Project.Path(path)).Size); err != nil && !named[path] {
			c.leftOut = append(c.leftOut, fmt.Sprintf("%s is not mutated, because %v.", path, err))
			continue
		}
		file, err := load(c.call.Project, path)
		if err != nil {
			return nil, err
		}
		mutants := slices.DeleteFunc(slices.Clone(file.Mutants), func(m mutant.Mutant) bool { return lines != nil && !lines[path].Touch(m.Line, m.LastLine) })
		if len(mutants) > 0 || named[path] {
			targets = append(targets, &target{File: file, mutants: mutants, named: named[path]})
		}
	}
	return targets, nil
}
