package main

import (
	"io/fs"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	notSource  = regexp.MustCompile(`(^|/)(\.[^/]+|vendor|node_modules)$|^(storage|public|tests|stubs)$`)
	readme     = regexp.MustCompile(`(?i)^readme(\.\w+)?$`)
	frontEnd   = regexp.MustCompile(`(^|/)resources/.*\.(js|jsx|ts|tsx|vue|svelte|css|scss|less)$`)
	controller = regexp.MustCompile(`\wController\.php$`)
	appCode    = regexp.MustCompile(`^app/.*\.php$`)
	routesFile = regexp.MustCompile(`(^|/)routes/.*\.php$`)

	concreteClass = regexp.MustCompile(`(?m)^(final |readonly )*class `)
	// namesView captures the name in view('a.b'), View::make('a.b') or Route::view('/uri', 'a.b'), without any package's prefix.
	namesView = regexp.MustCompile(`(?:Route::view\(\s*['"][^'"]*['"]\s*,|\bview\(|View::make\()\s*['"](?:[\w-]+::)?([\w./-]+)['"]`)
	// walksSource matches the text of a test that has architecture rules, or that lists files.
	walksSource = regexp.MustCompile(`\barch\(|expect\(\[?['"]App\b|\b(allFiles|glob|scandir)\(|\bFinder\b|DirectoryIterator`)
)

// sources is the files of an app that are worth editing, by kind. They are found without Probe's help.
type sources struct {
	readmes, frontEnd, controllers []string
	// pages is the Blade views that a controller or a routes file names, and so no layout, partial or component.
	pages []string
	// methods is those of the classes in app/.
	methods []method
}

func findSources(app fs.FS) (sources, error) {
	var found sources
	err := fs.WalkDir(app, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && notSource.MatchString(name):
			return fs.SkipDir
		case !entry.Type().IsRegular():
		case readme.MatchString(name):
			found.readmes = append(found.readmes, name)
		case frontEnd.MatchString(name):
			found.frontEnd = append(found.frontEnd, name)
		case controller.MatchString(name) || routesFile.MatchString(name):
			err = found.addCode(app, name)
		}
		if err == nil && entry.Type().IsRegular() && appCode.MatchString(name) {
			var methods []method
			methods, err = methodsIn(app, name)
			found.methods = append(found.methods, methods...)
		}
		return err
	})
	slices.Sort(found.pages)
	found.pages = slices.Compact(found.pages)
	return found, err
}

func (s *sources) addCode(app fs.FS, name string) error {
	code, err := fs.ReadFile(app, name)
	if controller.MatchString(name) && concreteClass.Match(code) {
		s.controllers = append(s.controllers, name)
	}
	for _, call := range namesView.FindAllSubmatch(code, -1) {
		view := path.Join("resources/views", strings.ReplaceAll(string(call[1]), ".", "/")+".blade.php")
		if info, err := fs.Lstat(app, view); err == nil && info.Mode().IsRegular() {
			s.pages = append(s.pages, view)
		}
	}
	return err
}

// draw returns up to count of the items. The same seed and items give the same ones.
func draw[T any](items []T, count int, seed uint64) []T {
	drawn := slices.Clone(items)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(drawn), func(i, j int) { drawn[i], drawn[j] = drawn[j], drawn[i] })
	return drawn[:min(count, len(drawn))]
}
