package snippet

import (
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"probe/internal/base/environ"
	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/protocol/task"
	"probe/internal/record/input"
	"probe/internal/runner/executor/event"
	"probe/internal/runner/executor/fork"
)

// bootedApp is what a slot knows of the app that its snippets fork from. The app is good only while
// all that it, or any snippet since, has read is as it was.
type bootedApp struct {
	settings task.App
	// env is the boot's, and fitting is the last one that was found to differ from it in nothing that matters.
	env, fitting environ.Env
	// variables names those that the boot asked for.
	variables []string

	files *fileSet
	// folders has those of which it matters only that they are there.
	folders []string
	// unsettled means that a file may have been written while it was being read.
	unsettled bool

	// served counts the snippets that were forked from it.
	served       int
	migrateError string
	// toShare has the packages' scripts that a snippet had to load. The app loads them, so that the next need not.
	toShare []string
}

// watch notes a file that was read no earlier than began.
func (a *bootedApp) watch(path string, began time.Time) {
	if !a.files.has(path) {
		signature := tree.Stat(path)
		a.files.add(path, signature)
		a.unsettled = a.unsettled || !signature.Predates(began)
	}
}

// watchBoot notes all that the boot read.
func (a *bootedApp) watchBoot(p project.Project, inputs *event.Inputs, began time.Time) {
	a.variables, a.files = inputs.Variables, newFileSet(p.Root)
	// What the boot wrote itself is newer than the boot, and unsettles nothing.
	written := map[string]tree.Signature{}
	for _, path := range inputs.Changed {
		written[path], written[filepath.Dir(path)] = tree.Stat(path), tree.Stat(filepath.Dir(path))
	}

	vendor := p.Path(a.settings.Vendor)
	read := slices.Concat(inputs.Included, slices.Collect(maps.Keys(inputs.Listings)), []string{p.Path("composer.lock"), project.PackageList(vendor)})
	for path, use := range inputs.Paths {
		if use.Kind() == event.Folder {
			a.folders = append(a.folders, path)
			continue
		}
		read = append(read, path)
		if _, own := written[path]; use.Kind() == event.Absent && !own {
			a.unsettled = a.unsettled || tree.Stat(path) != tree.Signature{}
		}
	}
	for _, script := range inputs.Included {
		// PHP's own glob() cannot be observed, and what it finds is most often beside a script that was loaded.
		if folder := filepath.Dir(script); strings.HasPrefix(folder, p.Root+"/") && !project.Under(folder, vendor) {
			read = append(read, folder)
		}
	}

	for _, path := range read {
		if signature, own := written[path]; own {
			a.files.add(path, signature)
		} else {
			a.watch(path, began)
		}
	}
}

// watchLoaded makes the scripts that a snippet loaded a part of the app.
func (a *bootedApp) watchLoaded(p project.Project, snippet *fork.Transcript) {
	loaded, _ := fork.Last[event.Loaded](snippet)
	vendor := p.Path(a.settings.Vendor)
	for _, script := range loaded.Scripts {
		inPackage := project.Under(script, vendor)
		if inPackage {
			a.toShare = append(a.toShare, script)
		}
		if inPackage || (strings.HasPrefix(script, p.Root+"/") && !project.Under(script, p.Path("storage"))) {
			a.watch(script, snippet.Began)
		}
	}
}

// outdated reports whether the app must boot anew for this snippet, and names the change if there is one.
func (a *bootedApp) outdated(p project.Project, job task.Snippet, env environ.Env) (change string, outdated bool) {
	if a.files == nil {
		return "", true
	}
	changed := a.files.changed()
	for _, folder := range a.folders {
		if tree.Stat(folder) == (tree.Signature{}) {
			changed = append(changed, folder)
		}
	}
	if len(changed) > 0 {
		// A file says more than the folder that it is in.
		longest := slices.MaxFunc(changed, func(a, b string) int { return len(a) - len(b) })
		return strings.TrimPrefix(longest, p.Root+"/"), true
	}
	if !reflect.DeepEqual(a.settings, job.App) {
		return "settings", true
	}
	if name := a.changedVariable(env); name != "" {
		return "$" + name, true
	}
	return "", a.unsettled || (job.RecycleAfter > 0 && a.served >= job.RecycleAfter)
}

// changedVariable names one that may matter to the app and has another value in env, if any does.
func (a *bootedApp) changedVariable(env environ.Env) string {
	if slices.Equal(env, a.env) || (a.fitting != nil && slices.Equal(env, a.fitting)) {
		return ""
	}
	was, is := input.HashVariables(a.env), input.HashVariables(env)
	for _, name := range slices.Concat(a.variables, input.NewEnvironment(was, a.settings.Incidental).Counted, input.NewEnvironment(is, a.settings.Incidental).Counted) {
		if was[name] != is[name] {
			return name
		}
	}
	a.fitting = env
	return ""
}
