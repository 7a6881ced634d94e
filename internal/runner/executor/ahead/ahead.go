// Package ahead decides which of the packages' classes the standby and the fork server may declare ahead of a job.
//
// A class is unsafe if a package's script may compute its name, or if a script or data has the name in another case (see
// package spelling). It is left to the autoloader, as in a plain run. A run that shows a declared class to be unsafe is in doubt.
package ahead

import (
	"context"
	"maps"
	"slices"
	"strings"

	"probe/internal/base/bounded"
	"probe/internal/base/charset"
	"probe/internal/base/environ"
	"probe/internal/base/sets"
	"probe/internal/project/tree"
	"probe/internal/runner/executor/event"
	"probe/internal/runner/executor/spelling"
)

// Sources are where a class's name may come from, apart from the project's code.
type Sources struct {
	// Packages has the paths of packages' scripts, and Data those of files that are not PHP.
	Packages, Data []string
	Env            environ.Env
}

// Guard keeps what it has read of each file while that is unchanged. The zero value is ready for use.
type Guard struct {
	packages, data, own tree.Cache[spelling.Names]
	folders             tree.Cache[folder]
	// unsafe has the classes that have put a run in doubt.
	unsafe map[string]bool
}

// Safe returns the classes that neither the sources nor their own files make unsafe, and that need none which is.
// It returns none once ctx has ended.
func (g *Guard) Safe(ctx context.Context, classes map[string]event.PackageClass, sources Sources) map[string]event.PackageClass {
	if len(classes) == 0 {
		return nil
	}
	scripts, neededBy := sets.Of(sources.Packages), map[string][]string{}
	for name, class := range classes {
		scripts[class.File] = true
		for _, need := range class.Needs {
			neededBy[need] = append(neededBy[need], name)
		}
	}
	sources.Packages = slices.Collect(maps.Keys(scripts))
	// A script that cannot be read cannot be loaded either.
	atRisk, _ := g.atRisk(ctx, spelling.Declared(maps.Keys(classes)), sources)
	if ctx.Err() != nil {
		return nil
	}
	unsafe := sets.Of(atRisk)
	maps.Copy(unsafe, g.unsafe)
	sets.Grow(unsafe, neededBy)
	safe := maps.Clone(classes)
	maps.DeleteFunc(safe, func(name string, _ event.PackageClass) bool { return unsafe[name] })
	return safe
}

// Doubts reports whether a run with those sources may have misspelt a declared class. Safe leaves such a class out from then on.
func (g *Guard) Doubts(declared spelling.Classes, sources Sources) bool {
	atRisk, isComplete := g.atRisk(context.Background(), declared, sources)
	if g.unsafe == nil {
		g.unsafe = map[string]bool{}
	}
	maps.Copy(g.unsafe, sets.Of(atRisk))
	return len(atRisk) > 0 || !isComplete
}

// ProjectMayMisspell reports whether one of the project's scripts or views may misspell a declared class, or cannot be read.
func (g *Guard) ProjectMayMisspell(declared spelling.Classes, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		names, err := g.own.Load(path, func() (spelling.Names, error) {
			text, err := bounded.Source.ReadFile(path)
			return spelling.In(string(text)), err
		})
		return err != nil || declared.MayBeMisspeltBy(names)
	})
}

// atRisk lists the classes that the sources may misspell. isComplete means that it has read all the scripts.
func (g *Guard) atRisk(ctx context.Context, classes spelling.Classes, sources Sources) (atRisk []string, isComplete bool) {
	atRisk, isComplete = classes.AtRiskFrom(spelling.InData(strings.Join(sources.Env, "\n"))), true
	for _, path := range sources.Packages {
		if ctx.Err() != nil {
			return nil, false
		}
		names, err := g.packages.Load(path, func() (spelling.Names, error) {
			text, err := bounded.Source.ReadFile(path)
			return spelling.InPackage(text), err
		})
		atRisk, isComplete = append(atRisk, classes.AtRiskFrom(names)...), isComplete && err == nil
	}
	for _, path := range sources.Data {
		if ctx.Err() != nil {
			return nil, false
		}
		names := g.data.Get(path, func() spelling.Names {
			// A file that is gone was most likely the test's own. One that is too large is passed over.
			text, _ := bounded.Written.ReadFile(path)
			return spelling.InData(string(charset.ToUTF8(text)))
		})
		atRisk = append(atRisk, classes.AtRiskFrom(names)...)
	}
	return atRisk, isComplete
}
