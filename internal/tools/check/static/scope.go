package static

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"probe/internal/base/fault"
	"probe/internal/tool"
	"probe/internal/tools/check"
)

const (
	scopeAffected = "affected"
	scopeChanged  = "changed"
	scopeAll      = "all"
)

// selection is the files to report on. Both lists are sorted.
type selection struct {
	scope, notice  string
	project, files []string
}

func isSource(file string) bool {
	return strings.HasSuffix(file, ".php") && !strings.HasSuffix(file, ".blade.php")
}

func (s *selection) has(file string) bool {
	_, found := slices.BinarySearch(s.files, file)
	return found
}

// choose has the changed files, before widen.
func choose(ctx context.Context, call *tool.Call, in Input, neon neon) (s *selection, err error) {
	s = &selection{scope: cmp.Or(strings.ToLower(in.Scope), scopeAffected)}
	if !slices.Contains([]string{scopeAffected, scopeChanged, scopeAll}, s.scope) {
		return nil, fault.New(fault.Usage, "--scope is %q. Give affected, changed or all.", in.Scope)
	}
	changed, err := check.Given(call, in.Paths)
	if err == nil && len(changed) == 0 && s.scope != scopeAll {
		changed, err = check.Uncommitted(ctx, call)
	}
	if err == nil {
		s.project, err = check.Files(call)
	}
	if err != nil {
		return nil, err
	}
	for _, file := range changed {
		_, exists := slices.BinarySearch(s.project, file)
		if s.scope == scopeAffected && (isSource(file) && !exists || strings.Contains(path.Base(file), ".neon") || strings.HasPrefix(file, "composer.")) {
			s.scope, s.notice = scopeAll, "Everything is reported, because the graph cannot tell what rests on "+file+"."
		}
	}
	s.files = slices.DeleteFunc(slices.Clone(s.project), func(file string) bool {
		return !isSource(file) || s.scope != scopeAll && !check.Within(file, changed)
	})
	if len(s.files) == 0 && (s.scope != scopeAll || !neon.mayListPaths()) {
		return nil, fault.New(fault.NothingChecked, "The change has no PHP file. Name some in --paths, or pass --scope=all.")
	}
	return s, nil
}

func (s *selection) widen(ctx context.Context, call *tool.Call) {
	if s.scope == scopeAffected {
		s.files = slices.DeleteFunc(check.ReferencesTo(ctx, call, s.project, s.files).ReferrersByType(s.files...), func(file string) bool { return !isSource(file) })
	}
}

// arguments names the files. A folder stands for them where it holds nothing else, since a command line is not endless.
func (s *selection) arguments() (arguments []string) {
	const maxFiles = 2000
	if len(s.files) <= maxFiles {
		return s.files
	}
	mixed := map[string]bool{".": true, "bootstrap": true}
	for _, file := range s.project {
		for dir := path.Dir(file); strings.HasSuffix(file, ".php") && !s.has(file) && !mixed[dir]; dir = path.Dir(dir) {
			mixed[dir] = true
		}
	}
	for _, file := range s.files {
		for !mixed[path.Dir(file)] {
			file = path.Dir(file)
		}
		arguments = append(arguments, file)
	}
	return slices.Compact(arguments)
}
