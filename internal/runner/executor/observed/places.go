package observed

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"probe/internal/project/place"
	"probe/internal/runner/executor/fork"
)

// temporaryName is the end of a name from tempnam() or tmpfile().
var temporaryName = regexp.MustCompile(`[A-Za-z0-9]{6}$`)

// Places gives this machine's paths the names that they have in any checkout.
type Places struct {
	// root, vendor and views end in a slash.
	root, vendor, views string
	temporary           []string
	links               []link
}

// link is a folder outside the project that vendor/ or a package links to. Both paths end in a slash.
type link struct{ target, name string }

// PlacesOf looks at the links in the folder of the installed packages, which is relative to the project.
func PlacesOf(launcher fork.Launcher, vendor string) Places {
	p := Places{root: launcher.Project.Root + "/", vendor: launcher.Project.Path(vendor) + "/", views: place.WithoutLinks(launcher.ViewsDir()) + "/"}
	// A test may go back to the caller's folder, or name /tmp itself.
	shared, _ := filepath.EvalSymlinks(cmp.Or(launcher.Caller.Env.Get("TMPDIR"), "/tmp"))
	p.temporary = []string{launcher.Worker.Temporary(), shared}
	if target, err := filepath.EvalSymlinks(p.vendor); err == nil && target+"/" != p.vendor {
		p.vendor, p.links = target+"/", []link{{target: target + "/", name: vendor + "/"}}
	}
	makers, _ := os.ReadDir(p.vendor)
	for _, maker := range makers {
		packages, _ := os.ReadDir(p.vendor + maker.Name())
		for _, entry := range packages {
			if entry.Type()&os.ModeSymlink == 0 {
				continue
			}
			name := maker.Name() + "/" + entry.Name()
			if target, err := filepath.EvalSymlinks(p.vendor + name); err == nil {
				p.links = append(p.links, link{target: target + "/", name: vendor + "/" + name + "/"})
			}
		}
	}
	return p
}

func (p Places) inProject(path string) bool { return strings.HasPrefix(path, p.root) }

// inPackage is false for a linked package, which is the team's own code.
func (p Places) inPackage(path string) bool { return strings.HasPrefix(path, p.vendor) }

func (p Places) isCompiledView(path string) bool { return strings.HasPrefix(path, p.views) }

// Name is relative to the project, and absolute only for a path that the project does not lead to.
func (p Places) Name(path string) string {
	if rest, inside := strings.CutPrefix(path, p.root); inside {
		return rest
	}
	if path+"/" == p.root {
		return "."
	}
	for _, link := range p.links {
		if rest, inside := strings.CutPrefix(path+"/", link.target); inside {
			return strings.TrimSuffix(link.name+rest, "/")
		}
	}
	return path
}

// names adds, for a path beside the project, the way there from the project. Code may have spelled
// it either way, and in another checkout the two differ.
func (p Places) names(path string) []string {
	name := p.Name(path)
	if !filepath.IsAbs(name) {
		return []string{name}
	}
	top, _, _ := strings.Cut(p.root[1:], "/")
	if relative, err := filepath.Rel(p.root, path); err == nil && (strings.HasPrefix(path, "/"+top+"/") || strings.Count(p.root, "/") == 2) {
		return []string{name, relative}
	}
	return []string{name}
}

// isTemporary reports whether a file that changed under a fork was most likely the fork's own.
func (p Places) isTemporary(path string) bool {
	inTemporary := slices.ContainsFunc(p.temporary, func(folder string) bool { return strings.HasPrefix(path, folder) })
	return !p.inProject(path) && inTemporary && temporaryName.MatchString(filepath.Base(path))
}
