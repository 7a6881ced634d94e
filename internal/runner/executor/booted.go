package executor

import (
	"maps"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"probe/internal/base/environ"
	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/protocol/task"
	"probe/internal/record/input"
)

// booted is what a slot knows of the app that its snippets fork from. The app is good only while all
// that it, or any snippet since, took in is as it was.
type booted struct {
	app task.App
	env environ.Env
	// read names the variables that the boot asked for.
	read []string

	files map[string]tree.Signature
	// folders has those of which it matters only that they are there.
	folders []string
	// unsettled means that a file may have been written while it was being read.
	unsettled bool

	served       int
	migrateError string
	// unshared has the packages' scripts that a snippet had to load, and that the next need not.
	unshared []string
}

// watch notes files that were read no earlier than began.
func (b *booted) watch(began time.Time, paths ...string) {
	for _, path := range paths {
		if _, known := b.files[path]; !known {
			signature := tree.Stat(path)
			b.files[path], b.unsettled = signature, b.unsettled || !signature.Predates(began)
		}
	}
}

// watchBoot notes all that a boot took in.
func (b *booted) watchBoot(p project.Project, trail *rawTrail, began time.Time) {
	for _, path := range trail.Changed {
		b.files[path], b.files[filepath.Dir(path)] = tree.Stat(path), tree.Stat(filepath.Dir(path))
	}
	written := maps.Clone(b.files)
	clear(b.files)
	read := slices.Concat(trail.Included, slices.Collect(maps.Keys(trail.Listings)))
	for path, seen := range trail.Paths {
		if _, own := written[path]; seen[0] == 'd' {
			b.folders = append(b.folders, path)
		} else if read = append(read, path); seen[0] == 'a' && !own {
			b.unsettled = b.unsettled || tree.Stat(path) != tree.Signature{}
		}
	}
	vendor := p.Path(b.app.Vendor)
	for _, script := range trail.Included {
		// PHP's own glob() cannot be observed, and what it finds is most often beside a script that was loaded.
		if folder := filepath.Dir(script); strings.HasPrefix(folder, p.Root+"/") && !project.Under(folder, vendor) {
			read = append(read, folder)
		}
	}
	for _, path := range append(read, p.Path("composer.lock"), project.PackageList(vendor)) {
		if signature, own := written[path]; own {
			b.files[path] = signature
		}
		b.watch(began, path)
	}
}

// outdated reports whether the app must boot anew for this snippet, and names the change if there is one.
func (b *booted) outdated(p project.Project, request task.Snippet, env environ.Env) (change string, outdated bool) {
	if b.files == nil {
		return "", true
	}
	changed := changedAmong(b.files)
	for _, folder := range b.folders {
		if tree.Stat(folder) == (tree.Signature{}) {
			changed = append(changed, folder)
		}
	}
	if len(changed) > 0 {
		// A file says more than the folder that it is in.
		longest := slices.MaxFunc(changed, func(a, b string) int { return len(a) - len(b) })
		return strings.TrimPrefix(longest, p.Root+"/"), true
	}
	if !reflect.DeepEqual(b.app, request.App) {
		return "settings", true
	}
	if name := b.changedVariable(env); name != "" {
		return "$" + name, true
	}
	return "", b.unsettled || (request.RecycleAfter > 0 && b.served >= request.RecycleAfter)
}

// changedAmong spreads its looks over a few CPUs, since every snippet waits for them.
func changedAmong(files map[string]tree.Signature) []string {
	const mostParts = 4
	paths := slices.AppendSeq(make([]string, 0, len(files)), maps.Keys(files))
	parts := slices.Collect(slices.Chunk(paths, len(paths)/min(runtime.GOMAXPROCS(0), mostParts)+1))
	var looking sync.WaitGroup
	for i := range parts {
		looking.Go(func() {
			parts[i] = slices.DeleteFunc(parts[i], func(path string) bool { return tree.Stat(path) == files[path] })
		})
	}
	looking.Wait()
	return slices.Concat(parts...)
}

func (b *booted) changedVariable(env environ.Env) string {
	if slices.Equal(env, b.env) {
		return ""
	}
	was, is := input.HashVariables(b.env), input.HashVariables(env)
	for _, name := range slices.Concat(b.read, input.NewEnvironment(was, b.app.Incidental).Counted, input.NewEnvironment(is, b.app.Incidental).Counted) {
		if was[name] != is[name] {
			return name
		}
	}
	return ""
}
