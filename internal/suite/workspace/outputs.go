package workspace

import (
	"os"
	"slices"
	"strings"

	"probe/internal/project"
	"probe/internal/suite/coverage"
	"probe/internal/suite/matrixfile"
)

// IsOutput reports whether Probe or the test framework writes the file, so that a change to it selects no test.
// noted are the outputs that the records list. A folder among them holds an HTML report of coverage.
func (w *Workspace) IsOutput(file string, noted []string) bool {
	if file == ".phpunit.result.cache" || file == w.Settings.Report || slices.Contains(noted, file) {
		return true
	}
	isInFolder := func(output string) bool { return strings.HasSuffix(output, "/") && strings.HasPrefix(file, output) }
	return (coverage.IsPage(file) && slices.ContainsFunc(noted, isInFolder)) || w.IsMatrixFile(file)
}

// IsMatrixFile knows a plan or a shard's result by its content, since a shard's runner cannot note its
// file in the records, and CI may put it anywhere.
func (w *Workspace) IsMatrixFile(file string) bool { return w.reader.isMatrixFile(file) }

func (r *Reader) isMatrixFile(file string) bool {
	if !strings.HasSuffix(file, matrixfile.Extension) {
		return false
	}
	absolute := r.project.Path(file)
	return r.matrixFiles.Get(absolute, func() bool { return matrixfile.IsOutput(absolute) })
}

// OutputsToNote lists those of the absolute paths that are in the project, and that their content does not give away.
func (r *Reader) OutputsToNote(paths ...string) []string {
	return slices.DeleteFunc(InProject(r.project, paths...), r.isMatrixFile)
}

// InProject makes absolute paths relative to the project, and drops those that are empty or outside it.
func InProject(p project.Project, paths ...string) (files []string) {
	for _, absolute := range paths {
		if file, err := p.Relative(absolute, p.Root); absolute != "" && err == nil {
			files = append(files, file)
		}
	}
	return files
}

// Exists reports whether anything is at a path of the project now, be it a broken link.
func Exists(p project.Project, name string) bool {
	_, err := os.Lstat(p.Path(name))
	return err == nil
}
