package executor

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// temporaryName is the end of a name from tempnam() or tmpfile().
var temporaryName = regexp.MustCompile(`[A-Za-z0-9]{6}$`)

// places gives this machine's paths the names that they have in any checkout.
type places struct {
	root, vendor string
	temporary    []string
	// linked has the folders outside the project that vendor/ or a package links to, each with the link.
	linked [][2]string
}

func (j job) placesOf(vendor string) places {
	p := places{root: j.project.Root + "/", vendor: j.project.Path(vendor) + "/"}
	// A test may go back to the caller's folder, or name /tmp itself.
	shared, _ := filepath.EvalSymlinks(cmp.Or(j.caller.Env.Get("TMPDIR"), "/tmp"))
	p.temporary = []string{j.worker.Temporary(), shared}
	if real, err := filepath.EvalSymlinks(p.vendor); err == nil && real+"/" != p.vendor {
		p.vendor, p.linked = real+"/", [][2]string{{real + "/", vendor + "/"}}
	}
	makers, _ := os.ReadDir(p.vendor)
	for _, maker := range makers {
		packages, _ := os.ReadDir(p.vendor + maker.Name())
		for _, entry := range packages {
			if name := maker.Name() + "/" + entry.Name(); entry.Type()&os.ModeSymlink != 0 {
				if real, err := filepath.EvalSymlinks(p.vendor + name); err == nil {
					p.linked = append(p.linked, [2]string{real + "/", vendor + "/" + name + "/"})
				}
			}
		}
	}
	return p
}

func (p places) inProject(path string) bool { return strings.HasPrefix(path, p.root) }

// inPackage is false for a linked package, which is the team's own code.
func (p places) inPackage(path string) bool { return strings.HasPrefix(path, p.vendor) }

// name is relative to the project, and absolute only for a path that the project does not lead to.
func (p places) name(path string) string {
	if rest, inside := strings.CutPrefix(path, p.root); inside {
		return rest
	}
	if path+"/" == p.root {
		return "."
	}
	for _, link := range p.linked {
		if rest, inside := strings.CutPrefix(path+"/", link[0]); inside {
			return strings.TrimSuffix(link[1]+rest, "/")
		}
	}
	return path
}

// names adds, for a path beside the project, the way there from the project. Code may have spelled
// it either way, and in another checkout the two differ.
func (p places) names(path string) []string {
	name := p.name(path)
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
func (p places) isTemporary(path string) bool {
	inTemporary := slices.ContainsFunc(p.temporary, func(folder string) bool { return strings.HasPrefix(path, folder) })
	return !p.inProject(path) && inTemporary && temporaryName.MatchString(filepath.Base(path))
}
