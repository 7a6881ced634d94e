package compiled

import (
	"path"
	"strings"

	"probe/internal/base/bounded"
	"probe/internal/project"
	"probe/internal/project/ignore"
)

// generated tells the files that are no source of a project. It reads only the .gitignore files above those that it is asked about.
type generated struct {
	project project.Project
	ignored ignore.Rules
	// read has the folders whose rules are in ignored, and answers what has been asked.
	read, answers map[string]bool
}

func newGenerated(p project.Project) *generated {
	return &generated{project: p, read: map[string]bool{}, answers: map[string]bool{}}
}

// has takes an absolute path. One outside the project is in a slot's folder.
func (g *generated) has(file string) bool {
	answer, known := g.answers[file]
	if known {
		return answer
	}
	name, isInside := strings.CutPrefix(file, g.project.Root+"/")
	answer = !isInside || project.Under(name, "storage") || project.Under(name, "bootstrap/cache")
	if !answer {
		g.readRules(path.Dir(name))
		answer = g.ignored.Match(name)
	}
	g.answers[file] = answer
	return answer
}

// readRules adds those of the folders above first, since later rules win.
func (g *generated) readRules(folder string) {
	if g.read[folder] {
		return
	}
	g.read[folder] = true
	g.readRules(path.Dir(folder))
	rules, _ := bounded.Written.ReadFile(g.project.Path(path.Join(folder, ".gitignore")))
	g.ignored.Add(folder, strings.Split(string(rules), "\n")...)
}
