package transfer

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"probe/internal/base/bounded"
	"probe/internal/project"
	"probe/internal/project/git"
	"probe/internal/project/ignore"
	"probe/internal/project/place"
	"probe/internal/protocol/filetree"
)

// class says whose a path is.
type class int

const (
	// shared is the project's, and travels.
	shared class = iota
	// private is one machine's own, such as .env.
	private
	// scratch is made anew wherever it is needed.
	scratch
)

// These patterns, in the syntax of .gitignore, hold for untracked files whatever the project's own rules say.
const (
	scratchPatterns        = `.git .probe .phpunit.cache .phpunit.result.cache .DS_Store .idea/ .vscode/ *.sw[nop] *~`
	privatePatterns        = `.env .env.* !.env.example !.env.dist !.env.testing node_modules/`
	laravelScratchPatterns = `/storage/framework/* /storage/logs/*`
	laravelPrivatePatterns = `/storage/* !/storage/app`
	// laravelFolders must be there for the app to boot, even if git ignores them.
	laravelFolders = `bootstrap/cache storage storage/app storage/app/public storage/logs storage/framework storage/framework/cache
		storage/framework/cache/data storage/framework/sessions storage/framework/testing storage/framework/views`
)

// rules classifies the paths of one folder during one scan. It is safe for concurrent use.
type rules struct {
	ctx      context.Context
	project  project.Project
	packages project.Packages
	// home is the folder of Probe's state, from the root.
	home string
	// named has the patterns of what is shared in any case.
	named []string
	// worktrees are the repository's others that lie in this one.
	worktrees []string
	// git waits for what git knows.
	git func() gitView

	mu                        sync.Mutex
	scratch, private, ignored ignore.Rules
	// composerFolders has the folders with a composer.json.
	composerFolders map[string]bool
	// mounts has the links that are being followed, by their paths.
	mounts map[string]*mount
}

// gitView has no tracked files until git tracks the project's composer.json.
type gitView struct {
	// tracked also has the folders above the tracked files.
	tracked, ignored map[string]bool
}

// mount is a folder elsewhere whose content stands in for a link to it.
type mount struct {
	name, real string
	// ignored has the rules of its own .gitignore files. git is what its repository says of a linked package, by paths within it.
	ignored ignore.Rules
	git     gitView
}

func newRules(ctx context.Context, p project.Project, packages project.Packages, named []string) *rules {
	r := &rules{ctx: ctx, project: p, packages: packages, home: p.HomeInside(), worktrees: git.NestedWorktrees(p.Root), composerFolders: map[string]bool{}, mounts: map[string]*mount{}}
	for _, pattern := range named {
		r.named = append(r.named, strings.Trim(path.Clean(pattern), "/"))
	}
	r.scratch.Add(".", strings.Fields(scratchPatterns)...)
	r.private.Add(".", strings.Fields(privatePatterns)...)
	if packages.Laravel {
		r.scratch.Add(".", strings.Fields(laravelScratchPatterns)...)
		r.private.Add(".", strings.Fields(laravelPrivatePatterns)...)
	}
	r.git = sync.OnceValue(func() gitView { return askGit(ctx, p.Root) })
	return r
}

func askGit(ctx context.Context, root string) (view gitView) {
	var asking sync.WaitGroup
	asking.Go(func() { view.ignored = git.Ignored(ctx, root, os.Environ()) })
	files := git.Tracked(ctx, root, os.Environ())
	asking.Wait()
	switch {
	case files == nil && view.ignored["composer.json"]:
		// The repository is another's, such as that of a home folder, and ignores the whole project.
		return gitView{}
	case files == nil:
		return view
	}
	view.tracked = make(map[string]bool, len(files))
	for file := range files {
		for name := file; !view.tracked[name]; name = path.Dir(name) {
			view.tracked[name] = true
		}
	}
	return view
}

// ignores reports whether git ignores the path, or a folder above it.
func (g gitView) ignores(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if g.ignored[name] {
			return true
		}
	}
	return false
}

// Enter implements filetree.Filter.
func (r *rules) Enter(dir string, names []string) {
	_, hasComposer := slices.BinarySearch(names, "composer.json")
	_, hasIgnore := slices.BinarySearch(names, ".gitignore")
	if !hasComposer && !hasIgnore {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.composerFolders[dir] = hasComposer
	if !hasIgnore || r.isInstalled(dir) {
		return
	}
	text, _ := bounded.Written.ReadFile(r.project.Path(dir + "/.gitignore"))
	ignored := &r.ignored
	if linked := r.linkedPackage(dir); linked != nil {
		ignored = &linked.ignored
	}
	ignored.Add(dir, strings.Split(string(text), "\n")...)
}

// mountOf returns the innermost mount that holds the path, or nil. It, like the next two, is called with the lock held.
func (r *rules) mountOf(name string) *mount {
	for ; len(r.mounts) > 0 && name != "."; name = path.Dir(name) {
		if m := r.mounts[name]; m != nil {
			return m
		}
	}
	return nil
}

// linkedPackage returns the path repository that holds the path, or nil. It is someone's working tree, with ignored files of its own.
func (r *rules) linkedPackage(name string) *mount {
	if m := r.mountOf(name); m != nil && m.name != r.packages.Vendor && project.Under(m.name, r.packages.Vendor) {
		return m
	}
	return nil
}

// isInstalled reports whether the path is among the packages that Composer has copied.
func (r *rules) isInstalled(name string) bool {
	return project.Under(name, r.packages.Vendor) && r.linkedPackage(name) == nil
}

// classify says whose a path is. A folder is shared if anything in it may be.
func (r *rules) classify(name string, isFolder bool) class {
	base := path.Base(name)
	switch {
	case project.Under(name, r.home) || slices.Contains(r.worktrees, name):
		return scratch
	case r.isNamed(name):
		return shared
	case base == ".git":
		return scratch
	case project.Under(name, r.packages.Vendor):
		return r.classifyInPackages(name, isFolder)
	case isFolder && (project.Under(r.packages.Vendor, name) || r.leadsToNamed(name)):
		return shared
	case r.packages.Laravel && isLaravelSkeleton(name, isFolder):
		return shared
	case r.packages.Laravel && project.Under(name, "bootstrap/cache"):
		// A cached config spells out all of .env.
		return scratch
	case name == ".env" || name == "auth.json":
		return private
	}
	view := r.git()
	if view.tracked[name] {
		return shared
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if c := r.classifyUntracked(name, isFolder, &r.ignored); c != shared || !view.ignores(name) {
		return c
	}
	return private
}

func (r *rules) classifyInPackages(name string, isFolder bool) class {
	r.mu.Lock()
	defer r.mu.Unlock()
	if linked := r.linkedPackage(name); linked != nil {
		if c := r.classifyUntracked(name, isFolder, &linked.ignored); c != shared || !linked.git.ignores(path.Join(".", name[len(linked.name):])) {
			return c
		}
		return private
	}
	switch {
	case project.Under(path.Dir(name), r.packages.Vendor+"/pestphp/pest/.temp"):
		return scratch
	case r.isCredential(name):
		return private
	}
	return shared
}

// classifyUntracked and isCredential are called with the lock held.
func (r *rules) classifyUntracked(name string, isFolder bool, ignored *ignore.Rules) class {
	matches := (*ignore.Rules).Match
	if isFolder {
		matches = (*ignore.Rules).MatchFolder
	}
	switch {
	case matches(&r.scratch, name):
		return scratch
	case matches(&r.private, name) || matches(ignored, name) || r.isCredential(name):
		return private
	}
	return shared
}

// isCredential goes by the folder too, since auth.json is also a usual name for translations.
func (r *rules) isCredential(name string) bool {
	base := path.Base(name)
	return (base == ".env" || base == "auth.json") && r.composerFolders[path.Dir(name)]
}

// isLaravelSkeleton reports whether the path is one of laravelFolders, or the file by which git keeps one.
func isLaravelSkeleton(name string, isFolder bool) bool {
	if base := path.Base(name); !isFolder && (base == ".gitignore" || base == ".gitkeep") {
		name, isFolder = path.Dir(name), true
	}
	return isFolder && (project.Under(name, "storage") || project.Under(name, "bootstrap")) && slices.Contains(strings.Fields(laravelFolders), name)
}

// isNamed reports whether a pattern fits the path, or a folder above it.
func (r *rules) isNamed(name string) bool {
	return slices.ContainsFunc(r.named, func(pattern string) bool {
		if !strings.ContainsAny(pattern, `*?[{\`) {
			return project.Under(name, pattern)
		}
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
	})
}

// leadsToNamed reports whether a pattern could fit something in the folder.
func (r *rules) leadsToNamed(dir string) bool {
	return slices.ContainsFunc(r.named, func(pattern string) bool {
		steps := strings.Split(pattern, "/")
		for i, step := range strings.Split(dir, "/") {
			if steps[i] == "**" {
				return true
			}
			if i == len(steps)-1 || !doublestar.MatchUnvalidated(steps[i], step) {
				return false
			}
		}
		return true
	})
}

// destination is where a link leads.
type destination struct {
	// real is absolute, and free of links.
	real     string
	isFolder bool
	// inside is the path in the tree, and target the way there from the link. Both are empty if the link leads out.
	inside, target string
}

// resolve keeps a link's text where that means the same in a copy of the tree.
func (r *rules) resolve(name string) destination {
	link := r.project.Path(name)
	text, _ := os.Readlink(link)
	d := destination{real: place.WithoutLinks(link)}
	if info, err := os.Stat(link); err == nil {
		d.isFolder = info.IsDir()
	} else {
		d.real = place.WithoutLinks(place.Absolute(text, filepath.Dir(d.real)))
	}
	if spelled := path.Join(path.Dir(name), text); filetree.StaysInside(name, path.Clean(text)) && place.WithoutLinks(r.project.Path(spelled)) == d.real {
		d.inside, d.target = spelled, path.Clean(text)
		return d
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, m := range []*mount{{name: ".", real: r.project.Root}, r.mountOf(name)} {
		if m != nil && project.Under(d.real, m.real) {
			d.inside = path.Join(m.name, strings.TrimPrefix(d.real, m.real))
			// Both are relative to the root.
			d.target, _ = filepath.Rel(path.Dir(name), d.inside)
			break
		}
	}
	return d
}

// follow notes that a link's place in the tree is taken by what it leads to.
func (r *rules) follow(name string, d destination) (target string, follow bool) {
	m := &mount{name: name, real: d.real}
	if d.isFolder && strings.HasPrefix(name, r.packages.Vendor+"/") {
		m.git.ignored = git.Ignored(r.ctx, d.real, os.Environ())
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.mounts[name] = m
	return "", true
}
